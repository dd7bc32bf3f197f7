"""Who may see and use the test split.

A test score means something only if no model has learned from the key, no model has swayed the people who made it,
and nobody has tuned on it. Each rule here bars one such use, and the code that would make that use asks its rule.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.db.models import Exists, OuterRef, Q, QuerySet

from corpora.models import SHARED_SENSES, Instance, Label, Sense

if TYPE_CHECKING:  # models import this, and most commands need no NumPy
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Rule:
    """A use that is open to every split but one. It can be asked of a split, of an array or in a query."""

    barred: str

    def allows(self, split: str) -> bool:
        return split != self.barred

    def mask(self, splits: "NDArray[np.str_]") -> "NDArray[np.bool_]":
        allowed: NDArray[np.bool_] = splits != self.barred
        return allowed

    def where(self, field: str = "instance__split") -> Q:
        return ~Q(**{field: self.barred})


LEARNING = Rule(barred=Instance.Split.TEST)
"""A model learns from the instance's gold."""

MODEL_ADVICE = Rule(barred=Instance.Split.TEST)
"""A model chooses the instance for judgement, or its answer is shown to those who judge it."""

SHOWING_GOLD = Rule(barred=Instance.Split.TEST)
"""Annotators see the instance's gold: as a sense's example, as a check's answer, or as a sense on their list."""

FIELDS_WITHOUT_GOLD = Rule(barred=Instance.Split.TEST)
"""A file that lacks the instance's gold has its fields, any of which may hint at that gold."""

BULK_LABELS = Rule(barred=Instance.Split.TEST)
"""The instance is labelled together with others, without being judged by itself."""

EARLY_SCORES = Rule(barred=Instance.Split.TEST)
"""In a corpus that hides test scores, a run that is not yet final is scored against the instance's gold."""


def only_in_test_key(senses: QuerySet[Sense]) -> QuerySet[Sense]:
    """The senses that nothing but the test key names. To show one to an annotator would give an answer away."""
    labels = Label.objects.filter(sense=OuterRef("pk"))
    unlisted = senses.filter(origin=Sense.Origin.GOLD, definition="").exclude(name__in=SHARED_SENSES)
    return unlisted.filter(Exists(labels), ~Exists(labels.filter(SHOWING_GOLD.where())))
