"""The instances that a report is about."""

from collections.abc import Iterable
from copy import copy
from typing import Any, TypeVar

import numpy as np
from django.core.exceptions import ValidationError
from django.core.paginator import Page, Paginator
from django.urls import get_script_prefix

from corpora.formats.parts.errors import first_few
from corpora.models import Lexelt
from ensemble.models import Run, System
from ensemble.predictions import reach
from ensemble.predictions.arrays import NONE, Mask
from ensemble.predictions.filters import PARTS_OF_SPEECH, Filters
from ensemble.predictions.results import SPLIT_TITLES, Results
from ensemble.reports.tables import WORDS_A_PAGE, query_string

T = TypeVar("T")


class NothingToShow(ValidationError):
    """Not a mistake in the request: the message says what would give the report something to show."""


def note_on_mapping(run: Run) -> str:
    """Says that a run's figures owe something to labels from outside the corpus. It goes wherever a table is copied."""
    return f" Run {run.pk} used a mapping learnt on SemCor." if run.analysis.get("shipped_mapping") else ""


class Scope:
    """The rows of a report: those that the run could answer, in one split, so that two splits' scores never mix."""

    def __init__(self, results: Results, filters: Filters, most: int | None = None) -> None:
        """A page gives the `most` senses or systems along a matrix's side. A download has them all."""
        self.results, self.filters, self.most = results, filters, most
        self.split = filters.split or results.default_split
        self._wanted = results.scope(self.split, filters.word, filters.pos, filters.field)
        self.rows = self._wanted & results.asked
        self._left_out = self._note_on(f"Run {results.run.pk}", self._wanted & results.predated)
        if (self._wanted & results.learnt_on).any():
            self._left_out += f" The combiner learnt on {results.run.config['learn_on']}, which is left out."
        grain = "" if results.grain == "fine" else results.grain
        self._shared = {"split": self.split, "revision": results.revision_parameter, "grain": grain}
        self._narrowing = {"word": filters.word, "pos": filters.pos, "field": filters.field}

    def shared_with(self, system: System) -> "Scope":
        """This scope without the instances that the system predates."""
        asked = self.results.asked_of(system)
        name = f"Run {system.run_id}" if system.run_id else system.label
        narrowed = copy(self)
        narrowed.rows = self.rows & asked
        learnt_on = reach.learnt_on(self.results.corpus, system.run) if system.run else np.zeros_like(asked)
        narrowed._left_out = self._left_out + self._note_on(name, self.rows & ~asked & ~learnt_on)
        if (self.rows & learnt_on).any():
            narrowed._left_out += f" The set that {name} learnt on is left out."
        return narrowed

    def _note_on(self, name: str, late: Mask) -> str:
        count = int(late.sum())
        return f" {name} predates {count:,} of the {self.split} instances, which are left out." if count else ""

    @property
    def scored(self) -> Mask:
        """The rows that have gold. With none, it raises `NothingToShow` with the reason."""
        rows = self.rows & self.results.labelled
        if not rows.any():
            raise NothingToShow(self._why_unscored())
        return rows

    def _why_unscored(self) -> str:
        results = self.results
        if not results.run.shows_scores(self.split):
            return "This corpus hides test scores until a run is marked final."
        if (self._wanted & results.labelled).any():
            return f"There is nothing to score.{self._left_out}"
        if (results.gold_at(results.corpus.revision).set_of[self.rows] != NONE).any():
            return f"These {self.split} instances were labelled after revision {results.revision}. Choose later gold."
        return f"None of these {self.split} instances has gold, so there is nothing to score."

    @property
    def one_word(self) -> Lexelt:
        """The word that was asked for, or else the first."""
        return self.results.lexelts[int(self.results.rows.lexelts[self.scored][0])]

    @property
    def subject(self) -> str:
        """What the report is about, such as "Test set, verbs"."""
        parts = [SPLIT_TITLES.get(self.split, "Unlabelled instances"), self.filters.word]
        return ", ".join(filter(None, [*parts, PARTS_OF_SPEECH.get(self.filters.pos, "").lower(), self.filters.field]))

    @property
    def basis(self) -> str:
        """The sentence that every score carries."""
        results = self.results
        if results.revision <= results.corpus.imported:
            gold = "as imported"
        elif changed := int((results.changed_since_import & self.rows).sum()):
            gold = f"{changed:,} of them relabelled since the import"
        else:
            gold = "none of them relabelled since the import"
        return (
            f"{self.subject}: {int(self.scored.sum()):,} instances of {results.corpus.name}, "
            f"{results.grain}-grained, against {results.describe_gold(self.rows)} ({gold}).{self._left_out}"
            f"{self.note_on_optimism(results.run)}{note_on_mapping(results.run)}"
        )

    def note_on_optimism(self, run: Run) -> str:
        """A warning for a run whose cross-validation may be too high. It goes wherever the table is copied."""
        if self.split != "train" or not run.optimistic:
            return ""
        return f" Run {run.pk} comes from an earlier version, whose cross-validation may be too high."

    @property
    def basis_with_guesses(self) -> str:
        """The `basis` for a table that sets the consensus against its members."""
        return f"{self.basis} {self.results.note_on_guesses(self.scored)}".rstrip()

    def note_on_older(self, systems: Iterable[System]) -> str:
        """A note naming the systems that are scored on fewer instances than the run, if there are any."""
        scored = self.scored
        older = [system.label for system in systems if not self.results.asked_of(system)[scored].all()]
        return f"Scored only on the instances that they do not predate: {first_few(older)}." if older else ""

    def page_of(self, words: list[T]) -> Page[T]:
        """The words that a table has rows for. A download has them all, unless it asks for a page."""
        is_paged = self.most or self.filters.page
        return Paginator(words, WORDS_A_PAGE if is_paged else max(1, len(words))).get_page(self.filters.page)

    def note_on_cut(self, size: int, kept: str) -> str:
        """For a matrix of `size` that the page shows in part. `kept` says which, such as "best systems"."""
        if self.most is None or size <= self.most:
            return ""
        return f" These are the {self.most} {kept} of {size:,}. The CSV has them all."

    def link(self, page: str = "instances/", /, **filters: Any) -> str:
        """The address of one of the run's pages for this scope, narrowed by `filters`."""
        query = query_string(self._shared | self._narrowing | filters)
        return f"{get_script_prefix()}runs/{self.results.run.pk}/{page}?{query}"
