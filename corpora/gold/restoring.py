"""Earlier gold, as it should read if it is given back today. Merges may have been made or undone since."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from django.db.models import QuerySet

from corpora.gold.history import after_merges, merged_as_of
from corpora.models import Amendment, Label, Revision, Sense
from corpora.prepared import prepared

_BATCH = 2000
_AMENDING = (Revision.Source.SENSES, Revision.Source.INSTANCES)
_CARRYING = (*_AMENDING, Revision.Source.UNDO)


@dataclass(frozen=True)
class Entry:
    """An instance's gold after one revision."""

    number: int
    revision: int
    cause: str
    """The revision's source."""
    source: str
    """The label's: how it was first reached."""
    senses: list[int]

    @property
    def is_label(self) -> bool:
        """Whether the instance had a label. “Not this word” is one too, though it has no senses."""
        return bool(self.senses) or self.source != Revision.Source.IMPORT

    @property
    def is_carried(self) -> bool:
        """Whether its revision only renamed, repeated, cleared or brought back an earlier label."""
        return self.cause in _CARRYING


NO_GOLD = Entry(0, 0, Revision.Source.IMPORT, Revision.Source.IMPORT, [])

History = list[Entry]
"""Oldest first, and starting with `NO_GOLD`."""


def histories_of(instance_keys: Iterable[int]) -> dict[int, History]:
    histories = {key: [NO_GOLD] for key in instance_keys}
    keys = list(histories)
    for start in range(0, len(keys), _BATCH):
        for instance, sense, number, revision, cause, source in _labels_of(keys[start : start + _BATCH]):
            history = histories[instance]
            if history[-1].number != number:
                history.append(Entry(number, revision, cause, source, []))
            if sense:
                history[-1].senses.append(sense)
    return histories


@prepared
def _labels_of(instances: list[int]) -> QuerySet[Label, tuple[int, int | None, int, int, str, str]]:
    labels = Label.objects.filter(instance__in=instances).order_by("number", "id")
    return labels.values_list("instance", "sense", "number", "revision", "revision__source", "source")


def until(history: History, number: int) -> History:
    return [entry for entry in history if entry.number <= number]


def until_lost(history: History) -> History:
    """The history up to the label that an exclusion or a retirement took away, if none has been given back since."""
    end = len(history)
    if history[-1].is_label:
        return history
    for place, entry in enumerate(history):
        if entry.cause in _AMENDING and entry.is_label:
            end = len(history)
        elif entry.cause in _AMENDING and history[place - 1].is_label:
            end = place
    return history[:end]


class Restorer:
    """Gives labels back to instances of some words, by today's `merged` senses."""

    def __init__(self, corpus_id: int, lexelts: Collection[int], merged: Mapping[int, int]) -> None:
        self._corpus_id, self._lexelts, self._merged = corpus_id, lexelts, merged
        self._merged_at = cache(self._undoable_merges)

    def senses(self, history: History) -> list[int]:
        """The senses of the history's last entry, as they read today."""
        return after_merges(self._as_given(history), self._merged)

    def _undoable_merges(self, number: int) -> dict[int, int]:
        """Those that stood at a revision, less any that ended with a new parent alone, as stored ones may have."""
        senses = Sense.objects.filter(lexelt__in=self._lexelts)
        ended = Amendment.objects.filter(sense__in=senses, revision__number__gt=number, before__merged=True)
        for_good = set(ended.exclude(before__has_key="retired").values_list("sense", flat=True))
        merged = merged_as_of(senses, self._corpus_id, number)
        return {key: into for key, into in merged.items() if key not in for_good}

    def _as_given(self, history: History) -> list[int]:
        """The last entry's senses as they were imported or chosen, before any merge renamed them."""
        last = history[-1]
        if not (last.is_carried and last.senses):
            return last.senses
        merged_then = self._merged_at(last.number)
        for entry, following in zip(history[-2::-1], history[::-1], strict=False):
            if entry.is_carried or entry.source != last.source or following.cause == Revision.Source.UNDO:
                continue
            if set(after_merges(entry.senses, merged_then)) == set(last.senses):
                return entry.senses
        return last.senses
