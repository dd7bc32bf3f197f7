"""Each study's figures against ordinary runs with the matching options."""

import pytest

from ensemble.learning.config import make_config
from ensemble.learning.dataset import Dataset
from ensemble.learning.pipeline import run_in_memory
from ensemble.learning.reading import MemoryCache
from ensemble.learning.studies import STUDIES
from tests.toy_words import noisy_word, word_of

WORDS = [noisy_word(0), noisy_word(1, name="bank.v"), word_of([("an unlabelled <shore>", "")], "shore.n")]


def table(study, config):
    parts = STUDIES[study].run_words(Dataset.of(WORDS, config, MemoryCache()), config)
    return {(cell.row, cell.column): cell for cell in STUDIES[study].summarise(parts, config)}


def accuracy(system, **options):
    results = run_in_memory(WORDS[:2], make_config(**options))
    pairs = [
        (word, *pair) for word in WORDS[:2] for pair in zip(results[word.name][system].best, word.gold, strict=True)
    ]
    return sum(word.senses[best] in gold for word, best, gold in pairs) / 80


def test_feature_ablation():
    cells = table("ablation", make_config())
    assert len(cells) == 7 * 7  # the corpus has no topics, so they get no rows
    assert cells["Only local n-grams", "Cosine"].accuracy == accuracy("cosine", features=["local"])
    without = cells["Without bag of words", "Naive Bayes"]
    assert without.accuracy == accuracy("naive_bayes", features=["local", "syntactic"])
    assert without.change == pytest.approx(without.accuracy - accuracy("naive_bayes"))
    assert without.change < 0


def test_weight_levels():
    cells = table("levels", make_config())
    assert cells["Word", "EM interpolation"].accuracy == accuracy("consensus", combiners=["em"], weight_level="word")
    assert len({cells[row, "EM interpolation"].cross_entropy for row in ("Word", "All", "Interpolated")}) == 3


def test_member_contribution():
    cells = table("members", make_config(consensus="stacking"))
    assert cells["All members", "80%"].accuracy == accuracy("consensus", consensus="stacking")
    assert cells["Without Cosine", "80%"].accuracy == accuracy("consensus", consensus="stacking", uncombined=["cosine"])
    assert cells["All members", "10%"].accuracy < cells["All members", "80%"].accuracy
