"""Florian and Yarowsky's Table 2, Table 4 and Figure 4, by cross-validation on the training split.

Each study is a job of the same shape: `run_words` for every batch, in any process, then `summarise` over the results.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from typing import ClassVar

import numpy as np

from corpora.text.arrays import Bools, Ints, pack, unpack
from ensemble.combiners import COMBINERS
from ensemble.combiners.panel import one_hot
from ensemble.evaluation.calibration import PROBABILITY_FLOOR
from ensemble.evaluation.folds import FOLDS
from ensemble.features.catalogue import FEATURE_CLASSES, in_classes
from ensemble.learning.answering import answer_word
from ensemble.learning.config import MEMBER_LABELS, Config
from ensemble.learning.dataset import Dataset, WordTargets
from ensemble.learning.output import Answers, WordOutput
from ensemble.learning.pipeline import cross_validate
from ensemble.learning.weighing import Recipe, share_weights, weigh_word


@dataclass(frozen=True)
class Cell:
    """One figure of a table, compared with the first row of its column. `dataclasses.asdict` makes it JSON-safe."""

    row: str
    column: str
    instances: int
    right: int
    gained: int
    """Instances that are right here and wrong in the first row. With `lost`, all that McNemar's test needs."""
    lost: int
    surprise: float
    """The sum of -log2 P(gold)."""

    @property
    def accuracy(self) -> float:
        return self.right / (self.instances or 1)

    @property
    def change(self) -> float:
        """This accuracy less the first row's."""
        return (self.gained - self.lost) / (self.instances or 1)

    @property
    def cross_entropy(self) -> float:
        """In bits an instance."""
        return self.surprise / (self.instances or 1)


Scored = tuple[Cell, Ints]
"""A figure and the answers behind it: for each instance, a column of its word's senses, or -1."""


class Study(ABC):
    @abstractmethod
    def run_words(self, dataset: Dataset, config: Config) -> list[bytes]:
        """Each word's part. Instances outside training are ignored."""

    @abstractmethod
    def summarise(self, parts: Sequence[bytes], config: Config) -> dict[Cell, Ints]:
        """The table in display order, each cell with its answers for the parts' instances, end to end."""


class FeatureAblation(Study):
    """Table 2. Rows: "All features", then only and without each class that the corpus has. Columns: the members."""

    def run_words(self, dataset: Dataset, config: Config) -> list[bytes]:
        return [self._run_word(dataset.only([name]), config) for name in dataset.words]

    def _run_word(self, dataset: Dataset, config: Config) -> bytes:
        [word] = dataset.words.values()
        reading = word.targets.reading
        members_alone = Recipe(config.members, ())

        def answers(classes: Sequence[str]) -> dict[str, Answers]:
            targets = WordTargets(reading.with_only(classes), word.targets.rows)
            narrowed = replace(dataset, words={word.entry.name: replace(word, targets=targets)})
            [output] = cross_validate(narrowed, config, inner=False)
            return answer_word(output, share_weights([], members_alone), members_alone)

        rows = {"All features": answers(config.features)}
        for name in config.features:
            rows[self._rows(name)[0]] = answers([name])
        for name in config.features:
            rows[self._rows(name)[1]] = answers([other for other in config.features if other != name])
        gold = word.gold[np.argsort(word.targets.rows)]
        scored = [
            _score(row, MEMBER_LABELS[member], by_member[member], rows["All features"][member], gold)
            for row, by_member in rows.items()
            for member in config.members
        ]
        present = [name for name in config.features if in_classes([name])[reading.features.templates].any()]
        header = {"cells": [astuple(cell) for cell, _ in scored], "present": present}
        return pack(header, {"best": np.array([best for _, best in scored])})

    def summarise(self, parts: Sequence[bytes], config: Config) -> dict[Cell, Ints]:
        words = list(map(unpack, parts))
        absent = set(config.features).difference(*(header["present"] for header, _ in words))
        idle = {row for name in absent for row in self._rows(name)}
        return _sum(
            (Cell(*cell), best)
            for header, arrays in words
            for cell, best in zip(header["cells"], arrays["best"], strict=True)
            if cell[0] not in idle
        )

    @staticmethod
    def _rows(feature_class: str) -> tuple[str, str]:
        return f"Only {FEATURE_CLASSES[feature_class].lower()}", f"Without {FEATURE_CLASSES[feature_class].lower()}"


class WeightLevels(Study):
    """Table 4. Rows: the levels, interpolated first. Columns: interpolation with EM, MSE and performance weights."""

    ROWS: ClassVar = {"interpolated": "Interpolated", "word": "Word", "pos": "Part of speech", "all": "All"}

    def run_words(self, dataset: Dataset, config: Config) -> list[bytes]:
        outputs = cross_validate(dataset, config, inner=True)
        return [replace(weigh_word(output, self._recipe(config)), inner_scores=None).to_bytes() for output in outputs]

    def summarise(self, parts: Sequence[bytes], config: Config) -> dict[Cell, Ints]:
        recipe = self._recipe(config)
        shared = share_weights(map(WordOutput.from_bytes, parts), recipe)

        def cells(output: WordOutput) -> Iterator[Scored]:
            rows = {level: answer_word(output, shared, replace(recipe, level=level)) for level in self.ROWS}
            for level, by_combiner in rows.items():
                for name in recipe.combiners:
                    reference = rows["interpolated"][name]
                    yield _score(self.ROWS[level], COMBINERS[name].label, by_combiner[name], reference, output.gold)

        return _sum(cell for part in parts for cell in cells(WordOutput.from_bytes(part)))

    @staticmethod
    def _recipe(config: Config) -> Recipe:
        return Recipe(config.combined, ("em", "mse", "pb"))


class MemberContribution(Study):
    """Figure 4. Rows: "All members", then the consensus without each. Columns: the share of the training split that
    the members learn from, "10%" to "80%". The last is ordinary cross-validation, and so is Figure 4a.

    Every member is combined here, also those that the run keeps out of its combiners.
    """

    PERCENTAGES = (10, 20, 40, 60, 80)

    def run_words(self, dataset: Dataset, config: Config) -> list[bytes]:
        inner = COMBINERS[config.consensus].learns
        parts: list[dict[str, Ints]] = [{} for _ in dataset.words]
        for percent in self.PERCENTAGES:
            sample = self._sample(dataset, percent / 100 * FOLDS / (FOLDS - 1), config.seed)
            for part, output in zip(parts, cross_validate(dataset, config, inner, sample), strict=True):
                part[str(percent)] = np.frombuffer(output.to_bytes(), np.uint8)
        return [pack({}, part) for part in parts]

    @staticmethod
    def _sample(dataset: Dataset, share: float, seed: int) -> Dataset:
        """Taken from one shuffle of each word's instances, so that every sample contains the smaller ones."""
        sampled = {}
        for name, word in dataset.words.items():
            places = np.random.default_rng(seed).permutation(len(word.folds))
            sampled[name] = word.take(places < share * len(places))
        return replace(dataset, words=sampled)

    def summarise(self, parts: Sequence[bytes], config: Config) -> dict[Cell, Ints]:
        rows = {"All members": config.members}
        for name in config.members if len(config.members) > 1 else ():
            rows[f"Without {MEMBER_LABELS[name]}"] = tuple(other for other in config.members if other != name)
        cells: list[Scored] = []
        for percent in self.PERCENTAGES:
            outputs = [WordOutput.from_bytes(unpack(part)[1][str(percent)].tobytes()) for part in parts]
            reference: list[Answers] = []
            for row, members in rows.items():
                recipe = replace(Recipe.of(config), members=members, combiners=(config.consensus,))
                weighed = [weigh_word(output, recipe) for output in outputs]
                shared = share_weights(weighed, recipe)
                answers = [answer_word(output, shared, recipe)[config.consensus] for output in weighed]
                reference = reference or answers
                for answer, first, output in zip(answers, reference, outputs, strict=True):
                    cells.append(_score(row, f"{percent}%", answer, first, output.gold))
        return _sum(cells)


STUDIES: dict[str, Study] = {"ablation": FeatureAblation(), "levels": WeightLevels(), "members": MemberContribution()}


def _score(row: str, column: str, answers: Answers, reference: Answers, gold: Bools) -> Scored:
    labelled = gold.any(axis=1)
    right, first = ((one_hot(each.best, gold.shape[1]) * gold).any(axis=1) for each in (answers, reference))
    surprise = -np.log2(np.maximum((answers.distribution * gold).sum(axis=1)[labelled], PROBABILITY_FLOOR)).sum()
    instances, correct, gained, lost = (int(flags.sum()) for flags in (labelled, right, right & ~first, first & ~right))
    return Cell(row, column, instances, correct, gained, lost, float(surprise)), answers.best.astype(np.int16)


def _sum(words: Iterable[Scored]) -> dict[Cell, Ints]:
    by_place: dict[tuple[str, str], list[Scored]] = defaultdict(list)
    for cell, best in words:
        by_place[cell.row, cell.column].append((cell, best))
    table = {}
    for place, scored in by_place.items():
        totals = map(sum, zip(*(astuple(cell)[2:] for cell, _ in scored), strict=True))
        table[Cell(*place, *totals)] = np.concatenate([best for _, best in scored])
    return table
