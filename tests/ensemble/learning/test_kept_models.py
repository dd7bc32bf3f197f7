"""A run's models are restored, not fitted again, to tag text and to explain."""

import numpy as np
import pytest

from corpora.models import Instance
from ensemble.classifiers import CLASSIFIERS
from ensemble.learning.config import PRESETS
from ensemble.learning.explain import explain
from ensemble.learning.members import per_word
from ensemble.learning.output import WordOutput
from ensemble.learning.pipeline import combine_word, fit_shared
from ensemble.learning.predictor import Predictor
from ensemble.learning.reading import MemoryCache
from ensemble.predictions.results import Results
from ensemble.runs import outputs
from ensemble.runs.explanations import reasons_for
from ensemble.runs.tagging import tag_text
from tests.support import train
from tests.toy_words import config_of, noisy_word, train_word


def forbid_searching(monkeypatch):
    for name in ("tbl", "mmvc", "svm", "ridge"):
        monkeypatch.setattr(CLASSIFIERS[name], "fit", None)
    monkeypatch.setattr(per_word, "_better_without", None)


@pytest.mark.parametrize("preset", PRESETS)
def test_restored_models_give_the_stored_answers_and_the_same_reasons(preset, request, monkeypatch):
    word, config, cache = noisy_word(0), config_of(preset, request), MemoryCache()
    kept = WordOutput.from_bytes(train_word(word, config, cache).to_bytes())
    shared = fit_shared([kept], config)
    stored = combine_word(kept, shared, config)
    reasons = [explain(word, config, index, cache) for index in (0, 1, 47)]

    forbid_searching(monkeypatch)
    assert [explain(word, config, index, cache, kept) for index in (0, 1, 47)] == reasons
    for system, answers in Predictor(word, config, shared, cache, kept).predict(word.contexts[40:]).items():
        np.testing.assert_allclose(answers.distribution, stored[system].distribution[40:], atol=1e-6, err_msg=system)


def test_a_stored_run_tags_and_explains_without_fitting_unless_the_learner_has_changed(sample, user, monkeypatch):
    run = train(sample, user, members=["tbl", "svm"], combiners=["tag_pair"])
    case = Instance.objects.filter(split="train").first()
    with monkeypatch.context() as patch:
        forbid_searching(patch)
        assert tag_text(run, "The bank raised the rate on its loans.").tags[0].sense.name == "bank.finance"
        reasons = reasons_for(Results(run), case).members
    monkeypatch.setattr(outputs, "code_digest", lambda: "another")
    assert outputs.with_models(run, [case.lexelt_id]) == {}
    assert reasons_for(Results(run), case).members == reasons
