"""The contract of a combiner."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from corpora.text.arrays import Floats
from ensemble.combiners.panel import HeldOut, Panel
from ensemble.combiners.weights import Estimator


@dataclass(frozen=True)
class Lessons:
    """What is known of the members, from instances other than those being answered."""

    weights: Mapping[str, Floats] = field(default_factory=dict)
    """(K,) by the name of each estimator that the combiner asked for."""
    held_out: HeldOut | None = None
    """This word's held-out answers, if the combiner asked for them."""
    tie_break: bool = True


class Combiner(ABC):
    name: ClassVar[str]
    label: ClassVar[str]
    position: ClassVar[int] = 1000
    """Its place in lists."""
    needs_distributions: ClassVar[bool] = False
    """It reads more of a member's answer than the best sense."""
    estimators: ClassVar[tuple[Estimator, ...]] = ()
    """The weights that it wants, fitted at every level on held-out answers."""
    reads_held_out: ClassVar[bool] = False
    """It wants the word's held-out answers themselves."""
    only_calibrates: ClassVar[bool] = False
    """What it learns sets its confidence and not its answer, so it does without labels where there are none."""

    @property
    def learns(self) -> bool:
        return bool(self.estimators) or self.reads_held_out

    @property
    def needs_labels(self) -> bool:
        return self.learns and not self.only_calibrates

    @property
    def reads_inventory(self) -> bool:
        return any(estimator.reads_inventory for estimator in self.estimators)

    @abstractmethod
    def combine(self, panel: Panel, lessons: Lessons) -> Floats:
        """(m, S) distributions; zeros where every member abstains."""


class WeightedCombiner(Combiner):
    """A combiner with one weight for each member: those of its one estimator, or else uniform."""

    def weights(self, panel: Panel, lessons: Lessons) -> Floats:
        return lessons.weights[self.estimators[0].name] if self.estimators else np.ones(len(panel.members))
