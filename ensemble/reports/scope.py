"""The instances that a report is about."""

from functools import cached_property
from typing import Any

from django.core.exceptions import ValidationError

from corpora.models import Lexelt
from ensemble.arrays import Mask
from ensemble.query import PARTS_OF_SPEECH, Query
from ensemble.reports.tables import query_string
from ensemble.results import SPLIT_TITLES, Results


class NothingToShow(ValidationError):
    """Not a mistake in the request: the message says what would give the report something to show."""


class Scope:
    """Always one split, so that cross-validated and test scores never mix."""

    def __init__(self, results: Results, query: Query) -> None:
        self.results, self.query = results, query
        self.split = query.split or results.default_split
        self.rows = results.scope(self.split, query.word, query.pos)
        grain = "" if results.grain == "fine" else results.grain
        self._shared = {"split": self.split, "revision": results.revision, "grain": grain}
        self._narrowing = {"word": query.word, "pos": query.pos}

    @cached_property
    def scored(self) -> Mask:
        rows = self.rows & self.results.labelled
        if not rows.any():
            hidden = self.split == "test" and self.results.run.hides_test
            raise NothingToShow(
                "This corpus hides test scores until a run is marked final."
                if hidden
                else f"None of these {self.split} instances has gold, so there is nothing to score."
            )
        return rows

    @property
    def one_word(self) -> Lexelt:
        """The word that was asked for, or else the first."""
        return self.results.lexelts[int(self.results.rows.lexelts[self.scored][0])]

    @property
    def subject(self) -> str:
        """Such as "Test set, verbs"."""
        parts = [SPLIT_TITLES.get(self.split, "Unlabelled instances"), self.query.word]
        return ", ".join(filter(None, [*parts, PARTS_OF_SPEECH.get(self.query.pos, "").lower()]))

    @property
    def basis(self) -> str:
        """The sentence that every score carries."""
        results = self.results
        changed = int((results.changed_since_import & self.rows).sum())
        gold = f"{changed:,} of them relabelled since the import" if changed else "as imported"
        return (
            f"{self.subject}: {int(self.scored.sum()):,} instances of {results.corpus.name}, "
            f"{results.grain}-grained, against gold revision {results.revision} ({gold})."
        )

    @property
    def basis_with_guesses(self) -> str:
        """For a table that sets the consensus against its members."""
        return f"{self.basis} {self.results.note_on_guesses(self.scored)}".rstrip()

    def link(self, page: str = "instances/", /, **filters: Any) -> str:
        return f"/runs/{self.results.run.pk}/{page}?{query_string(self._shared | self._narrowing | filters)}"
