import pytest

from ensemble.learning.config import PRESETS, make_config
from ensemble.learning.explain import explain
from ensemble.learning.pipeline import run_in_memory
from ensemble.learning.reading import MemoryCache
from tests.toy_words import config_of, noisy_word, train_word, word_of

PAPER = make_config("paper")


@pytest.mark.parametrize("preset", PRESETS)
def test_explanations_are_of_the_stored_answers_and_never_cite_the_instances_own_fold(preset, request):
    word, config, cache = noisy_word(0), config_of(preset, request), MemoryCache()
    stored, folds = run_in_memory([word], config, cache)[word.name], train_word(word, make_config(), cache).folds
    for index in range(0, 48, 5):
        explanation = explain(word, config, index, cache)
        assert {name: reason.sense for name, reason in explanation.members.items()} == {
            name: (*word.senses, None)[stored[name].best[index]] for name in config.members
        }
        assert all(reason.evidence or reason.note for reason in explanation.members.values())
        assert all(folds[other] not in (-1, folds[index]) for other, _ in explanation.similar)


def test_the_evidence_is_marked_in_the_sentence():
    training = [("we saw the <bank> with money", "firm")] * 12 + [("we saw the <bank> with reeds", "shore")] * 8
    word = word_of([*training, ("[p] 🙂 we saw the <bank> with reeds", "")])
    explanation = explain(word, PAPER, 20, MemoryCache())
    for name, reason in explanation.members.items():
        assert (reason.sense, reason.by_rule) == ("shore", name in ("decision_list", "tbl"))
        assert "reeds" in [word.contexts[20].text[start:end] for start, end in reason.evidence[0].spans]
    assert [word.gold[index] for index, _ in explanation.similar] == [("shore",)] * 5


def test_a_deciding_phrase_is_named():
    word = word_of([("a <bank>", "firm"), ("a <bank> holiday", "")], inventory=("bank_holiday",))
    assert "“bank holiday”" in explain(word, PAPER, 1, MemoryCache()).members["tbl"].note


def test_an_abstention_is_explained():
    explanation = explain(word_of([("a <bank>", "")]), PAPER, 0, MemoryCache())
    assert {(reason.sense, "no training" in reason.note) for reason in explanation.members.values()} == {(None, True)}
    assert explanation.similar == ()
