"""A finished run's models, word by word, loaded when they are first needed and kept by this process."""

import threading
from collections.abc import Collection, Hashable, Mapping, Sequence

from cachetools import LRUCache, cached
from django.core.exceptions import ValidationError

from corpora import files
from corpora.text.context import Context
from ensemble.encoders import EncoderError
from ensemble.learning.config import Config
from ensemble.learning.fingerprint import has_changed
from ensemble.learning.output import Answers, WordOutput
from ensemble.learning.predictor import Predictor
from ensemble.learning.reading import Cache, MemoryCache, encode_contexts
from ensemble.learning.splitting import without_twins
from ensemble.learning.weighing import Shared
from ensemble.learning.word import Word
from ensemble.models import Run
from ensemble.predictions.results import require_finished
from ensemble.runs import outputs
from ensemble.runs.stored_cache import StoredCache
from ensemble.runs.words import load_trained

KEPT_INSTANCES = 12_000
"""The training instances of all the words that are kept, which is what their memory goes by."""

_KEPT: LRUCache[tuple[Hashable, int], Predictor] = LRUCache(
    KEPT_INSTANCES, getsizeof=lambda predictor: min(predictor.size + 10, KEPT_INSTANCES * 3 // 4)
)
_LOCK = threading.Lock()


def require_models(run: Run) -> None:
    require_finished(run)
    if run.kind != Run.Kind.TRAINING:
        raise ValidationError(f"Run {run.pk} only combines stored answers, so it cannot read new text.")


def identity(run: Run) -> Hashable:
    """A retry changes the path."""
    return run.pk, run.created_at, run.shared_path


def encode_together(run: Run, contexts: Sequence[Context]) -> Cache:
    """For `predict`: the vectors of those contexts, of any words, that share their sentences."""
    encoded = MemoryCache()
    try:
        encode_contexts([each for each in contexts if each.shared], Config.from_dict(run.config), encoded)
    except EncoderError as error:
        raise ValidationError(str(error)) from error
    return encoded


def predict(
    run: Run,
    contexts: Mapping[int, Sequence[Context]],
    tested: Mapping[int, Sequence[Context]] | None = None,
    encoded: Cache | None = None,
) -> dict[int, tuple[tuple[str, ...], dict[str, Answers]]]:
    """By lexelt, as the contexts are: the word's senses, and each system's answers with those as columns.

    `tested` are those of the contexts that will be scored. Models that were trained on their twins don't answer.
    `encoded` may have their vectors already.
    """
    predicted = {}
    try:
        for lexelt, predictor in _predictors(run, contexts).items():
            unseen = without_twins(predictor.word, tested[lexelt]) if tested else predictor.word
            answering = predictor if unseen == predictor.word else _predictor(run, unseen)
            predicted[lexelt] = answering.senses, answering.predict(contexts[lexelt], encoded)
    except EncoderError as error:
        raise ValidationError(str(error)) from error
    return predicted


def _predictors(run: Run, lexelts: Collection[int]) -> dict[int, Predictor]:
    """Those that this process doesn't have yet are loaded together."""
    key = identity(run)
    with _LOCK:
        found = {lexelt: _KEPT[key, lexelt] for lexelt in lexelts if (key, lexelt) in _KEPT}
    if missing := set(lexelts).difference(found):
        kept = outputs.with_models(run, missing)
        for each in load_trained(run, missing):
            found[each.lexelt] = _predictor(run, each.word, kept.get(each.lexelt))
            with _LOCK:
                _KEPT[key, each.lexelt] = found[each.lexelt]
    return found


def _predictor(run: Run, word: Word, kept: WordOutput | None = None) -> Predictor:
    for name in Config.from_dict(run.config).encoders:
        if name in run.versions and has_changed(name, run.versions[name]):
            raise ValidationError(f"The encoder “{name}” has changed since run {run.pk}. Train again.", "conflict")
    return Predictor(word, Config.from_dict(run.config), _shared_weights(run), StoredCache(run.corpus), kept)


@cached(LRUCache(4), key=identity, lock=threading.Lock())
def _shared_weights(run: Run) -> Shared:
    return Shared.from_bytes(files.load(run.shared_path))
