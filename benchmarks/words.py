"""The public corpora as the learner sees them, with their test keys kept apart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from benchmarks.public_data import load
from corpora.formats.records import LexeltRecord, order_in_list
from ensemble.evaluation.folds import deal, document_folds
from ensemble.learning.config import PRESETS, Config
from ensemble.learning.splitting import with_folds
from ensemble.learning.word import Entry, Word


@dataclass(frozen=True)
class KeyedWord(Word):
    key: tuple[tuple[str, ...], ...] = ()
    """The senses of each test instance, where the key is public. The learner never reads this."""
    documents: tuple[str, ...] = ()


def load_words(folder: str) -> list[KeyedWord]:
    """They have no folds until they are given to `split`."""
    corpus = load(folder)
    return [
        KeyedWord(
            _entry(lexelt, corpus.language),
            ids=tuple(f"{instance.split}:{instance.id}" for instance in lexelt.instances),
            contexts=tuple(instance.context for instance in lexelt.instances),
            gold=tuple(instance.senses if instance.split == "train" else () for instance in lexelt.instances),
            key=tuple(instance.senses if instance.split == "test" else () for instance in lexelt.instances),
            documents=tuple(instance.document for instance in lexelt.instances),
        )
        for lexelt in corpus.lexelts
    ]


def _entry(lexelt: LexeltRecord, language: str) -> Entry:
    inventory = tuple(order_in_list(lexelt.senses.values()))
    glosses = {s.id: (s.definition, s.examples) for s in lexelt.senses.values() if s.definition or s.examples}
    return Entry(lexelt.name, lexelt.lemma, lexelt.pos, language, inventory, glosses)


def split(words: Sequence[KeyedWord], config: Config) -> list[KeyedWord]:
    """The words with the folds that a run would draw, and without the labels that it would leave out."""
    training = [
        {name: document for name, document in zip(word.ids, word.documents, strict=True) if name.startswith("train:")}
        for word in words
    ]
    sizes = Counter((place, document) for place, own in enumerate(training) for document in own.values())
    by_document = document_folds(sizes, config.seed) if PRESETS[config.preset].folds_by_document else {}
    divided = []
    for word, own in zip(words, training, strict=True):
        given = deal(own, config.seed) | {name: by_document[own[name]] for name in own if own[name] in by_document}
        drawn = with_folds(word, config.seed, given)
        divided.append(replace(word, gold=drawn.gold, folds=drawn.folds))
    return divided


def count_right(senses: Sequence[str], best: Sequence[int], gold: Sequence[tuple[str, ...]]) -> int:
    return sum(answer >= 0 and senses[answer] in right for answer, right in zip(best, gold, strict=True))
