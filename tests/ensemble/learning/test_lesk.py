import numpy as np
import pytest

from ensemble.learning.config import make_config
from ensemble.learning.pipeline import combine_word, fit_shared
from ensemble.learning.predictor import Predictor
from ensemble.learning.reading import MemoryCache
from tests.toy_words import train_word, with_entry, with_gold, word_of

GLOSSES = {"shore": ("land beside a river", ()), "firm": ("a bank that lends money", ("money for land",))}
UNTRAINED = word_of(
    [("the <bank> lent money", ""), ("rivers have a <bank>", ""), ("a <bank> that we saw", "")],
    glosses=GLOSSES,
)


def answers(word, **options):
    config = make_config("paper", **options)
    output = train_word(word, config, MemoryCache())
    shared = fit_shared([output], config)
    return combine_word(type(output).from_bytes(output.to_bytes()), shared, config), shared


def test_an_untrained_word_gets_the_sense_whose_gloss_is_in_the_context_or_else_the_first():
    found, _ = answers(UNTRAINED)
    assert [UNTRAINED.senses[best] for best in found["consensus"].best] == ["firm", "shore", "shore"]
    assert all((found[name].best == -1).all() for name in make_config("paper").members)
    assert all(np.array_equal(found[name].best, found["consensus"].best) for name in ("lesk", "vote", "average"))
    # Each shared word is in one gloss of two. "Lent" and "money" are 1 and 2 words away, and "rivers" is 3.
    odds = np.exp(3 * np.log(3) * np.array([1 + 1 / 2, -1 / 3, 0])) / 2**0.3
    assert found["consensus"].distribution[:, UNTRAINED.senses.index("firm")] == pytest.approx(
        odds / (1 + odds) / 2 + 1 / 4
    )


def test_new_text_gets_the_stored_guess():
    found, shared = answers(UNTRAINED)
    tagged = Predictor(UNTRAINED, make_config("paper"), shared, MemoryCache()).predict(UNTRAINED.contexts)
    assert np.array_equal(tagged["consensus"].distribution, found["consensus"].distribution)


def test_it_abstains_if_asked_to_or_with_no_inventory():
    unlisted = with_entry(UNTRAINED, glosses={}, inventory=())
    for found, _ in (answers(UNTRAINED, lesk=False), answers(unlisted)):
        assert (found["consensus"].best == -1).all()


def test_with_no_definitions_the_first_sense_that_is_no_phrase_answers():
    word = with_entry(UNTRAINED, glosses={}, inventory=("bank_holiday", "shore", "firm"))
    found, _ = answers(word)
    for name in ("first_sense", "most_frequent", "vote", "consensus"):
        assert found[name].distribution[0] == pytest.approx([0, 2 / 3, 1 / 3])


def test_a_lone_training_instance_is_guessed_whatever_its_label():
    for label in ("shore", "firm"):
        found, _ = answers(with_gold(UNTRAINED, ((label,), (), ())))
        assert UNTRAINED.senses[found["consensus"].best[0]] == "firm"


def test_named_as_a_member_it_is_combined_like_any_other():
    word = word_of([("a <bank>", "shore"), ("the <bank> lent money", "")], glosses=GLOSSES)
    found, _ = answers(word, members=["cosine", "lesk", "first_sense"], combiners=["vote"])
    assert found["consensus"].distribution[1] == pytest.approx([2 / 3, 1 / 3])
