"""The public corpora as the learner sees them, with their test keys kept apart."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks.public_data import load
from ensemble.learning.word import Word


@dataclass(frozen=True)
class KeyedWord(Word):
    key: tuple[tuple[str, ...], ...] = ()
    """The senses of each test instance, where the key is public. The learner never reads this."""


def load_words(folder: str) -> list[KeyedWord]:
    corpus = load(folder)
    return [
        KeyedWord(
            lexelt.name,
            lexelt.lemma,
            lexelt.pos,
            corpus.language,
            ids=tuple(f"{instance.split}:{instance.id}" for instance in lexelt.instances),
            contexts=tuple(instance.context for instance in lexelt.instances),
            gold=tuple(instance.senses if instance.split == "train" else () for instance in lexelt.instances),
            inventory=tuple(lexelt.senses),
            glosses={s.id: (s.definition, s.examples) for s in lexelt.senses.values() if s.definition or s.examples},
            key=tuple(instance.senses if instance.split == "test" else () for instance in lexelt.instances),
        )
        for lexelt in corpus.lexelts
    ]


def count_right(senses: Sequence[str], best: Sequence[int], gold: Sequence[tuple[str, ...]]) -> int:
    return sum(answer >= 0 and senses[answer] in right for answer, right in zip(best, gold, strict=True))
