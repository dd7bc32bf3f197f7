from dataclasses import replace

import numpy as np
import pytest

from ensemble.learning.config import make_config
from ensemble.learning.pipeline import MemoryCache, combine_word, fit_shared, train_word
from ensemble.learning.predictor import Predictor
from tests.toy_words import word_of

GLOSSES = {"shore": ("land beside a river", ()), "firm": ("a bank that lends money", ("money for land",))}
UNTRAINED = replace(
    word_of([("the <bank> lent money", ""), ("rivers have a <bank>", ""), ("a <bank> that we saw", "")]),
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
    assert all((each.best == -1).all() for name, each in found.items() if name != "consensus")
    # Each shared word is in one gloss of two. "Lent" and "money" are 1 and 2 words away, and "rivers" is 3.
    odds = np.exp(3 * np.log(3) * np.array([1 + 1 / 2, -1 / 3, 0])) / 2**0.3
    assert found["consensus"].distribution[:, UNTRAINED.senses.index("firm")] == pytest.approx(
        odds / (1 + odds) / 2 + 1 / 4
    )


def test_new_text_gets_the_stored_guess():
    found, shared = answers(UNTRAINED)
    tagged = Predictor(UNTRAINED, make_config("paper"), shared, MemoryCache()).predict(UNTRAINED.contexts)
    assert np.array_equal(tagged["consensus"].distribution, found["consensus"].distribution)


def test_it_abstains_if_asked_to_or_with_no_definitions():
    undefined = replace(UNTRAINED, glosses={}, inventory=tuple(GLOSSES))
    for found, _ in (answers(UNTRAINED, lesk=False), answers(undefined)):
        assert (found["consensus"].best == -1).all()


def test_a_lone_training_instance_is_not_guessed_as_the_order_of_senses_would_give_its_label_away():
    found, _ = answers(replace(UNTRAINED, gold=(("shore",), (), ())))
    assert found["consensus"].best[0] == -1
