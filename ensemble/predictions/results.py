"""A finished run, seen at one gold revision and grain. Every score and list comes from here."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import Q

from corpora.gold.revisions import resolve_revision
from corpora.models import Lexelt, Sense
from corpora.split_policy import EARLY_SCORES
from corpora.vocabulary import senses_at, vocabulary_of, word_named
from ensemble.evaluation.scorer import Score
from ensemble.models import CONSENSUS, Ingredient, Run, System
from ensemble.predictions import arrays, blocks, cache, fields, reach, variants
from ensemble.predictions.arrays import NONE, Column, Floats, Gold, Mask
from ensemble.predictions.blocks import Keys

GROUPS = {"members": "The run's members", "uploaded": "Uploaded systems", "both": "Members and uploaded", "all": "All"}
SPLIT_TITLES = {"train": "Cross-validation", "test": "Test set"}


@dataclass(frozen=True)
class Credit:
    """What a system earned and attempted on each row, which is 0 where there is no gold."""

    earned: Floats
    attempted: Floats
    asked: Mask
    """A score leaves out the other rows, which the system predates."""

    @property
    def right(self) -> Mask:
        """The rows that it got right. An answer that spreads its weight must earn more than half."""
        return self.earned > 0.5

    def earned_on(self, rows: Mask | Keys) -> Floats:
        return self.earned[rows][self.asked[rows]]

    def score(self, rows: Mask | Keys) -> Score:
        asked = np.flatnonzero(rows & self.asked) if rows.dtype == bool else rows[self.asked[rows]]
        earned, attempted = self.earned[asked], self.attempted[asked]
        return Score(float(earned.sum()), float(attempted.sum()), len(earned))


@dataclass(frozen=True)
class Votes:
    """By row: how many of a group of systems gave the consensus's answer, and how many another."""

    agreeing: Keys
    dissenters: Keys

    @classmethod
    def of(cls, chosen: Keys, final: Keys) -> Self:
        """From the group's (systems, rows) senses and the consensus's."""
        answered = chosen != NONE
        return cls((answered & (chosen == final)).sum(axis=0), (answered & (chosen != final)).sum(axis=0))

    @property
    def silent(self) -> Mask:
        return np.asarray(self.agreeing + self.dissenters == 0)

    @property
    def share(self) -> Floats:
        return np.asarray(self.agreeing / np.maximum(self.agreeing + self.dissenters, 1))


def require_finished(run: Run) -> None:
    if not run.job.finished:
        standing = {"failed": "has failed", "cancelled": "was cancelled"}.get(run.job.state, f"is {run.job.state}")
        raise ValidationError(f"Run {run.pk} has no results: it {standing}.", code="conflict")


def has_training_labels(run: Run) -> bool:
    """At the gold revision that it learnt from."""
    results = Results(run)
    return bool((results.in_split("train") & results.labelled).any())


class Results:
    """What a run's systems answered, and what that earns against one gold.

    A test key often comes after the run, as in a shared task. The run's own gold and the `imported` gold take it in.
    A revision that is named by its number or its release is exactly that revision.
    """

    def __init__(self, run: Run, revision: str | int | None = None, grain: str = "fine") -> None:
        self.run, self.corpus, self.grain = run, run.corpus, grain
        self.revision = resolve_revision(run.corpus, revision, default=run.revision)
        self._gold_name = str(revision or "").strip().lower()
        self._columns: dict[int, Column] = {}
        self._credits: dict[int, Credit] = {}
        self._asked: dict[int, Mask] = {}
        if grain != "fine" and not self.has_sense_map:
            raise ValidationError(f"{self.corpus.name} has no sense map, so it has no {grain}-grained score.")

    @cached_property
    def rows(self) -> arrays.Rows:
        """The instances with the splits that the run learned from, whichever gold it is scored against."""
        return arrays.rows_at(self.corpus, self.run.revision)

    @cached_property
    def systems(self) -> dict[str, System]:
        """The run's own, those it combines and the corpus's uploaded ones. Another run's is called `name@run`."""
        found = self.corpus.systems.filter(Q(run=self.run) | Q(run=None) | Q(pk__in=self._sources))
        named: dict[str, System] = {}
        for system in sorted(found, key=lambda system: (system.run_id != self.run.pk, system.pk)):
            if system.run_id not in (None, self.run.pk):
                system.label += f" (run {system.run_id})"
                named[f"{system.name}@{system.run_id}"] = system
            else:
                named[f"{system.name}@uploaded" if system.name in named else system.name] = system
        return named

    @cached_property
    def _sources(self) -> set[int]:
        return set(Ingredient.objects.filter(run=self.run).values_list("system", flat=True))

    def system(self, name: str) -> System:
        if name in self.systems:
            return self.systems[name]
        own_name, _, run = name.rpartition("@")
        if run.isascii() and run.isdigit() and len(run) < 18:
            finished = self.corpus.systems.filter(run__job__state="finished").select_related("run__corpus")
            if (system := finished.filter(run=int(run), name=own_name).first()) and system.run:
                if system.run.hides_test and not self.run.hides_test:
                    raise ValidationError(f"Run {run} is not final, so it cannot be set beside one that is.")
                system.label += f" (run {run})"
                return system
        raise ValidationError(f"Run {self.run.pk} has no system “{name}”. It has: {', '.join(self.systems)}.")

    def system_or_variant(self, name: str) -> System:
        """A system, or a study's variant of the run, of which only the chosen senses are kept."""
        if name in self.systems or (found := variants.find(self.run, name)) is None:
            return self.system(name)
        variant, column = found
        self._columns[variant.pk] = column
        return variant

    def group(self, name: str = "members") -> dict[str, System]:
        """The systems in one of `GROUPS`, by name."""

        def belongs(system: System) -> bool:
            member = system.pk in self._sources or (system.run_id == self.run.pk and system.votes)
            uploaded = system.run_id is None
            return {"members": member, "uploaded": uploaded, "both": member or uploaded, "all": True}[name]

        return {key: system for key, system in self.systems.items() if belongs(system)}

    def role_of(self, system: System) -> str:
        """What it is to this run. Whatever a combination combines is its member."""
        return System.Role.MEMBER.value if system.pk in self._sources else system.role

    def answering(self, systems: dict[str, System], rows: Mask) -> dict[str, System]:
        """The systems less any from elsewhere that say nothing of these rows, such as test answers in training."""
        return {
            key: system
            for key, system in systems.items()
            if system.run_id == self.run.pk or self.answered(system)[rows].any()
        }

    @property
    def consensus(self) -> System:
        return self.systems[CONSENSUS]

    @property
    def lexelts(self) -> dict[int, Lexelt]:
        return vocabulary_of(self.corpus).by_key

    def lexelt(self, name: str) -> Lexelt:
        return word_named(self.corpus, name)

    @cached_property
    def senses(self) -> dict[int, Sense]:
        return senses_at(self.corpus, self.revision)

    @cached_property
    def has_sense_map(self) -> bool:
        """Whether any sense is linked to another. Otherwise every grain is the fine one."""
        names = Sense.objects.filter(lexelt__corpus=self.corpus).values("name")
        is_linked = self.corpus.sense_links.filter(Q(child__in=names) | Q(parent__in=names)).exists()
        return is_linked or any(sense.parent for sense in self.senses.values())

    @cached_property
    def gold(self) -> Gold:
        return self._as_shown(self._with_later_key(arrays.gold_at(self.corpus, self.revision)))

    @cached_property
    def as_imported(self) -> Gold:
        """What `gold` would be if nothing but imports had changed it."""
        return self._as_shown(self._with_later_key(arrays.imported_gold(self.corpus, 0, self.revision)))

    def gold_at(self, revision: int) -> Gold:
        return self._as_shown(arrays.gold_at(self.corpus, revision))

    def _as_shown(self, gold: Gold) -> Gold:
        """Without the test key while the corpus hides it from this run."""
        return gold.without(~EARLY_SCORES.mask(self.rows.splits)) if self.run.hides_test else gold

    @cached_property
    def later_key(self) -> Gold | None:
        """The test labels that were imported after this revision, if there are any and this gold takes them in."""
        if self._gold_name not in ("", "imported") or self.revision >= self.corpus.revision:
            return None
        key = arrays.imported_gold(self.corpus, self.revision, self.corpus.revision).without(self.rows.splits != "test")
        return key if (key.set_of != NONE).any() else None

    def _with_later_key(self, gold: Gold) -> Gold:
        return gold.filled_from(self.later_key, self.rows.splits == "test") if self.later_key else gold

    @property
    def revision_parameter(self) -> str:
        """The `revision` with which a link asks for this same gold."""
        return self._gold_name if self.later_key else str(self.revision)

    def describe_gold(self, rows: Mask) -> str:
        """Such as "gold revision 3", for a score on these rows."""
        has_later_key = self.later_key and (self.later_key.set_of[rows] != NONE).any()
        return f"gold revision {self.revision}" + (" with the key that was added later" if has_later_key else "")

    @cached_property
    def labelled(self) -> Mask:
        return np.asarray(self.gold.set_of != NONE)

    @cached_property
    def changed_since_import(self) -> Mask:
        return self.gold.differs_from(self.as_imported)

    @cached_property
    def test_relabelled(self) -> Mask:
        """Where this gold departs from an imported test key, so that a score against it is not the official one."""
        had_key = (self.as_imported.set_of != NONE) & (self.rows.splits == "test")
        return np.asarray(self.changed_since_import & had_key & self.asked)

    @cached_property
    def _included(self) -> Mask:
        """Excluding an instance clears its gold, so one that has gold here was excluded at a later revision."""
        return np.asarray(~self.rows.excluded | self.labelled)

    @cached_property
    def asked(self) -> Mask:
        """The rows that the run could answer. It predates the others, or learnt on them."""
        return reach.asked_of_run(self.corpus, self.run)

    @cached_property
    def learnt_on(self) -> Mask:
        """The set that a combiner learnt its weights on. The run neither answers it nor is scored on it."""
        return reach.learnt_on(self.corpus, self.run)

    @property
    def predated(self) -> Mask:
        """The rows that came too late for the run."""
        late = ~self.asked & ~self.learnt_on
        if self.run.analysis.get("skips_training"):
            late &= ~self._whole_split("train") | (self.rows.added > self.run.revision)
        return late

    def asked_of(self, system: System) -> Mask:
        if system.run_id == self.run.pk:
            return self.asked
        if system.pk not in self._asked:
            self._asked[system.pk] = reach.asked_of_system(self.corpus, system)
        return self._asked[system.pk]

    def in_split(self, split: str) -> Mask:
        """The split's rows that the run could answer."""
        return self._whole_split(split) & self.asked

    def _whole_split(self, split: str) -> Mask:
        """An unlabelled instance joins training when it gets gold."""
        joined: Mask = (self.rows.splits == "unlabelled") & self.labelled
        own: Mask = (self.rows.splits == split) & self._included
        return own | joined if split == "train" else own & ~joined

    def scope(self, split: str = "", word: str = "", pos: str = "", field: str = "") -> Mask:
        """The rows that match, even those that the run predates."""
        rows = self._whole_split(split) if split else self._included
        if word:
            rows = rows & (self.rows.lexelts == self.lexelt(word).pk)
        if field:
            rows = rows & fields.matching(self.corpus, field)
        if pos:
            rows = rows & np.isin(self.rows.lexelts, vocabulary_of(self.corpus).keys_by_pos.get(pos, []))
        return rows

    @cached_property
    def default_split(self) -> str:
        """The test set, unless only training can be scored. With neither, the unlabelled instances."""
        test, has_training = self.in_split("test"), self.in_split("train").any()
        if (test & self.labelled).any() or (test.any() and not has_training):
            return "test"
        return "unlabelled" if not has_training and self.in_split("unlabelled").any() else "train"

    def column(self, system: System) -> Column:
        if system.pk not in self._columns:
            self._columns |= arrays.columns_of(self.corpus, [system, *self.systems.values()])
        return self._columns[system.pk]

    def answered(self, system: System) -> Mask:
        return np.asarray(self.column(system).best != NONE)

    def choices(self, systems: Iterable[System]) -> Keys:
        """(systems, rows): the key of the sense that each chose."""
        chosen = [self.column(system).best for system in systems]
        return np.array(chosen, dtype=np.int64).reshape(len(chosen), len(self.labelled))

    @cached_property
    def _credit_table(self) -> arrays.Credits:
        return arrays.credits_against(self.corpus, self.gold, self.grain, lambda: self.senses)

    def credit(self, system: System) -> Credit:
        if system.pk not in self._credits:
            column, size = self.column(system), len(self.labelled)
            earned = column.weights * self._credit_table.of(self.gold.set_of[column.rows], column.senses)
            earned = np.bincount(column.rows, earned, size).clip(max=1.0) * self.labelled
            attempted = np.bincount(column.rows, column.weights, size).clip(max=1.0) * self.labelled
            self._credits[system.pk] = Credit(earned, attempted, self.asked_of(system))
        return self._credits[system.pk]

    def oracle(self, systems: Iterable[System]) -> Credit:
        """Takes the best of their answers on each instance."""
        none, credits = np.zeros(len(self.labelled)), [*map(self.credit, systems)]
        earned = [credit.earned for credit in credits]
        attempted = [credit.attempted for credit in credits]
        return Credit(np.max([none, *earned], axis=0), np.max([none, *attempted], axis=0), self.asked)

    def votes(self, group: str = "members") -> Votes:
        return Votes.of(self.choices(self.group(group).values()), self.column(self.consensus).best)

    @cached_property
    def guessed(self) -> Mask:
        """Where the consensus answers and no member does: a word with definitions and no training data."""
        return np.asarray(self.votes().silent & (self.column(self.consensus).best != NONE))

    @cached_property
    def learned(self) -> Mask:
        """Where the consensus has an answer that is no guess."""
        return np.asarray((self.column(self.consensus).best != NONE) & ~self.guessed)

    def note_on_guesses(self, rows: Mask) -> str:
        count = int((self.guessed & rows).sum())
        note = "of the consensus's answers are guesses from the sense list, where no classifier had training data."
        return f"{count:,} {note}" if count else ""

    def gold_probabilities(self, systems: list[System]) -> dict[int, Floats]:
        """By system key and row: the probability that it gave to the gold senses."""
        state = (self.gold.version, self.run.revision, self.run.hides_test, self.corpus.edition)
        keys = {system.pk: ("gold probability", system.pk, system.updated_at, state) for system in systems}
        found = {system: cache.recall(key) for system, key in keys.items()}
        fresh = {system: np.zeros(len(self.labelled)) for system, known in found.items() if known is None}
        table = arrays.credits_against(self.corpus, self.gold, "fine", lambda: self.senses)
        for system, cells in blocks.cells(fresh):
            rows = self.rows.of(cells.instances)
            is_gold = table.of(self.gold.set_of[rows], cells.senses)
            fresh[system] += np.bincount(rows, cells.probabilities * is_gold, len(self.labelled))
        return found | {system: cache.keep(keys[system], values) for system, values in fresh.items()}
