import numpy as np
import pytest

from corpora.models import Instance
from corpora.text.context import Context
from ensemble.encoders.onnx_backend import OnnxBackend
from ensemble.encoders.windows import window_of, window_to_encode
from ensemble.learning.config import Config, make_config
from ensemble.learning.reading import MemoryCache, encode
from ensemble.runs.stored_cache import StoredCache
from ensemble.runs.tagging import tag_text
from tests.support import all_words, corpus_of, train, upload

SENTENCES = [f"On day {number} the [bank] of the [river] fell in the [flood] ." for number in range(12)]
NEW_TEXT = "A flood took the bank of the river. The river left its bank."


@pytest.fixture
def passes(small_encoder, monkeypatch):
    """The texts that have gone through the model."""
    encode([window_of(Context("loaded", ((0, 6),)))], make_config(encoders=[small_encoder]), MemoryCache())
    real, texts = OnnxBackend.states, []
    monkeypatch.setattr(OnnxBackend, "states", lambda self, given: texts.extend(given) or real(self, given))
    return texts


@pytest.fixture
def dense_run(user, passes):
    return train(corpus_of(user, **all_words(SENTENCES)), user, "standard", members=["ridge"])


def test_a_sentence_is_encoded_once_in_training_in_tagging_and_when_added(api, dense_run, passes):
    assert (dense_run.by_sentence, len(passes)) == (True, len(SENTENCES))
    passes.clear()
    tags = tag_text(dense_run, NEW_TEXT).tags
    assert ([bool(tag.votes) for tag in tags], len(passes)) == ([True] * 5, 2)
    passes.clear()
    upload(api, {"new.txt": NEW_TEXT}, dense_run.corpus, run=dense_run.pk)
    answered = api.get(f"/api/v1/runs/{dense_run.pk}/predictions/?split=unlabelled").json()["results"]
    assert (len(answered), len(passes)) == (5, 2)


def test_a_target_s_vector_is_the_same_whatever_is_encoded_with_it(dense_run, passes):
    config = Config.from_dict(dense_run.config)
    windows = [window_to_encode(dense_run.context_of(each)) for each in Instance.objects.filter(name__contains="s003")]
    [together] = encode(windows, config, StoredCache(dense_run.corpus))
    assert len(passes) == len(SENTENCES)
    assert np.array_equal(together, [encode([window], config, MemoryCache())[0][0] for window in windows])
    assert len({vector[0].tobytes() for vector in together}) == 3


def test_a_run_from_before_passages_reads_each_target_by_itself(dense_run, passes):
    dense_run.by_sentence = False
    for each in Instance.objects.all():
        assert window_to_encode(dense_run.context_of(each)) == window_of(each.context)
    assert all(tag.votes for tag in tag_text(dense_run, NEW_TEXT).tags)


def test_a_lexical_sample_is_not_read_by_sentence(run):
    assert not run.by_sentence
