"""Makes the files of a shipped mapping, from a corpus that holds SemCor."""

from collections import Counter
from collections.abc import Iterable, Sequence
from operator import attrgetter
from pathlib import Path

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from corpora.models import Corpus, Instance, Lexelt
from ensemble.encoders.windows import window_to_encode
from ensemble.evaluation.folds import shuffled_place
from ensemble.learning.config import make_config
from ensemble.learning.dataset import Dataset
from ensemble.learning.mapping import examples, parts, shipped
from ensemble.learning.mapping.training import learn_part, merged
from ensemble.learning.reading import encode
from ensemble.learning.splitting import with_folds
from ensemble.learning.word import Word
from ensemble.models import Run
from ensemble.runs.stored_cache import StoredCache
from ensemble.runs.words import load_instances

_LEARNT_DIMENSIONS = 384
"""More help the words that were learnt from, and hardly any others."""
_KEPT_DIMENSIONS = 256
_AT_ONCE = 900
"""Instances in a query, and words or windows in memory."""


def sample_words(
    corpus: Corpus, encoder: str, left_out: Iterable[Lexelt], documents: int, fewest_labels: int
) -> list[Word]:
    """The words that have a choice of definitions, with their labels in so many documents, or in all."""
    config = make_config(encoders=[encoder])
    run = Run(corpus=corpus, config=config.to_dict(), revision=corpus.revision, by_sentence=True)
    unwanted = {(word.lemma, word.pos) for word in left_out}
    found = list(_training(corpus).values_list("id", "lexelt", "document"))
    names = sorted({document for *_, document in found}, key=lambda name: shuffled_place(name, 0))
    chosen = set(names[: documents or None])
    sizes = Counter(lexelt for _, lexelt, document in found if document in chosen)
    batches: list[list[int]] = [[]]
    last = None
    for key, lexelt, document in sorted(found, key=lambda row: row[1]):
        if document in chosen and sizes[lexelt] >= fewest_labels:
            if lexelt != last and len(batches[-1]) > _AT_ONCE:
                batches.append([])
            batches[-1].append(key)
            last = lexelt
    words = (each.word for keys in batches for each in load_instances(run, keys))
    return [
        with_folds(word, seed=0)
        for word in words
        if (word.entry.lemma, word.entry.pos) not in unwanted and len(examples.defined_senses(word.entry)) > 1
    ]


def _training(corpus: Corpus) -> QuerySet[Instance]:
    return Instance.objects.filter(lexelt__corpus=corpus, split=Instance.Split.TRAIN)


def write_mapping(corpus: Corpus, encoder: str, words: Sequence[Word], folder: Path) -> list[Path]:
    """Writes the encoder's mapping, and the digests of the corpus's sentences."""
    config, cache = make_config(encoders=[encoder]), StoredCache(corpus)
    # In order of text, a sentence is encoded once for all its targets.
    windows = sorted((window_to_encode(each) for word in words for each in word.contexts), key=attrgetter("text"))
    for start in range(0, len(windows), _AT_ONCE):
        encode(windows[start : start + _AT_ONCE], config, cache)
    by_fold: examples.Examples = {}
    for start in range(0, len(words), _AT_ONCE):
        dataset = Dataset.of(words[start : start + _AT_ONCE], config, cache)
        for key, found in examples.collect(dataset.words.values()).items():
            by_fold.setdefault(key, []).extend(found)
    if not by_fold:
        raise ValidationError(f"{corpus.name} has no labelled word with a choice of definitions.")
    part = merged([learn_part(found, None, _LEARNT_DIMENSIONS) for found in by_fold.values()], _KEPT_DIMENSIONS)

    instances = _training(corpus).prefetch_related("passage").iterator(_AT_ONCE)
    digests = np.unique(shipped.sentence_digests(instance.context for instance in instances))
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / shipped.file_name(encoder), folder / shipped.SENTENCES]
    paths[0].write_bytes(parts.to_bytes({0: part}))
    np.save(paths[1], digests)
    return paths
