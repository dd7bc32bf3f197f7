"""A finished run's models, word by word, loaded when they are first needed and kept by this process."""

import threading
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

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
from ensemble.runs.mappings import mapping_of
from ensemble.runs.stored_cache import StoredCache
from ensemble.runs.words import listed_entries, load_trained

KEPT_BYTES = 1_000_000_000
"""About as much as a process keeps of words' models."""

ListedWord = tuple[str, str]
"""A lemma and its part of speech."""
Predicted = tuple[tuple[str, ...], dict[str, Answers]]
"""A word's senses, and each system's answers with those as columns."""
Key = TypeVar("Key", int, ListedWord)

_LOADED_AT_ONCE = 200
_KEPT: LRUCache[tuple[Hashable, int | ListedWord], Predictor] = LRUCache(
    KEPT_BYTES, getsizeof=lambda predictor: min(predictor.memory, KEPT_BYTES * 3 // 4)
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
    with _encoder_errors():
        encode_contexts([each for each in contexts if each.shared], Config.from_dict(run.config), encoded)
    return encoded


def predict(
    run: Run,
    contexts: Mapping[int, Sequence[Context]],
    tested: Mapping[int, Sequence[Context]] | None = None,
    encoded: Cache | None = None,
) -> dict[int, Predicted]:
    """By lexelt, as the contexts are.

    `tested` are those of the contexts that will be scored. Models that were trained on their twins don't answer.
    `encoded` may have their vectors already.
    """
    predicted = {}
    with _encoder_errors():
        for lexelt, predictor in _predictors(run, contexts, _load_trained):
            unseen = without_twins(predictor.word, tested[lexelt]) if tested else predictor.word
            answering = predictor if unseen == predictor.word else _loader(run)(unseen, None)
            predicted[lexelt] = answering.senses, answering.predict(contexts[lexelt], encoded)
    return predicted


def predict_listed(
    run: Run, contexts: Mapping[ListedWord, Sequence[Context]], encoded: Cache | None = None
) -> dict[ListedWord, Predicted]:
    """As `predict`, for words of the corpus's wordnets that the run did not train. Any other word is left out."""
    with _encoder_errors():
        return {
            word: (predictor.senses, predictor.predict(contexts[word], encoded))
            for word, predictor in _predictors(run, contexts, _load_listed)
        }


@contextmanager
def _encoder_errors() -> Iterator[None]:
    try:
        yield
    except EncoderError as error:
        raise ValidationError(str(error)) from error


def _predictors(
    run: Run, words: Collection[Key], load: Callable[[Run, list[Key]], Iterator[tuple[Key, Predictor]]]
) -> Iterator[tuple[Key, Predictor]]:
    """Those that this process has come first. The rest are loaded a few at a time, so that memory stays bounded."""
    key = identity(run)
    with _LOCK:
        found = {word: _KEPT[key, word] for word in words if (key, word) in _KEPT}
    missing = sorted(set(words).difference(found))
    while found:
        yield found.popitem()
    for start in range(0, len(missing), _LOADED_AT_ONCE):
        for word, predictor in load(run, missing[start : start + _LOADED_AT_ONCE]):
            with _LOCK:
                _KEPT[key, word] = predictor
            yield word, predictor


def _load_trained(run: Run, lexelts: list[int]) -> Iterator[tuple[int, Predictor]]:
    kept, load = outputs.with_models(run, lexelts), _loader(run)
    for each in load_trained(run, lexelts):
        yield each.lexelt, load(each.word, kept.get(each.lexelt))


def _load_listed(run: Run, words: list[ListedWord]) -> Iterator[tuple[ListedWord, Predictor]]:
    load = _loader(run)
    for word, entry in listed_entries(run, words).items():
        yield word, load(Word(entry, ids=(), contexts=(), gold=()), None)


def _loader(run: Run) -> Callable[[Word, WordOutput | None], Predictor]:
    """Makes the predictor of a word, from the run's output for it if there is any."""
    config = Config.from_dict(run.config)
    for name in config.encoders:
        if name in run.versions and has_changed(name, run.versions[name]):
            raise ValidationError(f"The encoder “{name}” has changed since run {run.pk}. Train again.", "conflict")
    shared, cache, mapping = _shared_weights(run), StoredCache(run.corpus), mapping_of(run)
    return lambda word, kept: Predictor(word, config, shared, cache, kept, mapping)


@cached(LRUCache(4), key=identity, lock=threading.Lock())
def _shared_weights(run: Run) -> Shared:
    return Shared.from_bytes(files.load(run.shared_path))
