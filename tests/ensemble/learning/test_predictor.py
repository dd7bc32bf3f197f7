from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from ensemble.learning.config import PRESETS
from ensemble.learning.pipeline import combine_word, fit_shared
from ensemble.learning.predictor import Predictor
from ensemble.learning.reading import MemoryCache
from tests.toy_words import config_of, context, noisy_word, train_word, with_entry, word_of


def trained(word, config):
    cache = MemoryCache()
    outputs = [train_word(each, config, cache) for each in (word, noisy_word(1, name="bank.v"))]
    shared = fit_shared(outputs, config)
    return Predictor(word, config, shared, cache), combine_word(outputs[0], shared, config), cache


@pytest.mark.parametrize("preset", PRESETS)
def test_a_stored_test_instance_gets_its_stored_prediction_alone_in_a_batch_and_from_threads(preset, request):
    word = with_entry(noisy_word(0, test=24), inventory=("tilt",), glosses={"tilt": ("the tilt of an aircraft", ())})
    predictor, stored, _ = trained(word, config_of(preset, request))
    batches = [slice(40, 64), *(slice(row, row + 1) for row in range(40, 64))]
    with ThreadPoolExecutor(4) as pool:
        predicted = list(pool.map(predictor.predict, [word.contexts[rows] for rows in batches]))
    assert word.senses.index("bank_holiday") in stored["consensus"].best[40:]
    for rows, by_system in zip(batches, predicted, strict=True):
        assert list(by_system) == list(stored)
        for system, answers in by_system.items():
            assert np.array_equal(answers.best, stored[system].best[rows]), system
            assert np.allclose(answers.distribution, stored[system].distribution[rows], rtol=0, atol=1e-6), system


def test_new_text_is_answered_and_leaves_nothing_in_the_cache(request):
    word = noisy_word(0)
    predictor, _, cache = trained(word, config_of("best", request))
    before = dict(cache)
    answers = predictor.predict([context("🙂 Fish swam in the water by the muddy <bank>."), context("<banks>")])
    assert word.senses[answers["consensus"].best[0]] == "river"
    assert cache == before
    assert predictor.predict([])["consensus"].distribution.shape == (0, len(word.senses))


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(("inventory", "expected"), [((), -1), (("two", "one"), 0)])
def test_a_word_without_training_gets_its_first_sense_or_no_answer(preset, inventory, expected, request):
    predictor, _, _ = trained(word_of([("a <bank>", "")], inventory=inventory), config_of(preset, request))
    answers = predictor.predict([context("the <bank>")])
    assert answers["consensus"].best[0] == answers["most_frequent"].best[0] == expected
