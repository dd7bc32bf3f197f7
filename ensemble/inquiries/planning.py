"""Which of a run's instances a language model is asked about, and in what words."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import Count

from corpora.models import Sense
from corpora.text.arrays import Ints
from ensemble.evaluation.folds import NO_FOLD
from ensemble.inquiries.terms import Terms
from ensemble.language_models import routing
from ensemble.language_models.prompts import Prompt, Prompter
from ensemble.learning.splitting import in_folds
from ensemble.models import Run
from ensemble.predictions.arrays import Mask
from ensemble.predictions.blocks import FOLD, KEY
from ensemble.predictions.results import Results
from ensemble.runs.words import load_instances

MAX_QUESTIONS = 100_000
TRIAL_SIZE = 10
_LOADED_AT_ONCE = 1000
_EXAMPLES_SEARCHED = 1000
"""Of one word's labelled instances."""


@dataclass(frozen=True)
class Route:
    """Rows of the run, each list in the order of asking."""

    routed: Ints
    sample: Ints

    @property
    def rows(self) -> Ints:
        return routing.interleaved(self.routed, self.sample)


class Planner:
    """A finished training run, as a source of questions."""

    def __init__(self, base: Run, terms: Terms) -> None:
        self.results, self._terms = Results(base), terms
        self._chance = routing.chance_of(self.results.rows.instances)

    @cached_property
    def folds(self) -> Ints:
        """By row. NO_FOLD where the run did not train on the instance."""
        stored = list(self.results.run.words.values_list("instances", "folds"))
        keys = np.frombuffer(b"".join(instances for instances, _ in stored), KEY)
        folds = np.full(len(self._chance), NO_FOLD)
        folds[self.results.rows.of(keys)] = np.frombuffer(b"".join(own for _, own in stored), FOLD)
        return folds

    @cached_property
    def teaching(self) -> Mask:
        """The rows whose gold may be shown as an example or set a weight: those in the training folds."""
        return np.asarray((self.folds != NO_FOLD) & self.results.labelled)

    def route(self) -> Route:
        results, terms = self.results, self._terms
        doubt = routing.doubt_from(results.column(results.consensus).confidence)
        askable = self._askable()
        splits = [results.in_split(split) for split in self._splits(askable)]
        routed = routing.interleaved(
            *(routing.least_sure(rows, askable, doubt, self._chance, terms.share) for rows in splits)
        )
        if not len(routed):
            raise ValidationError("There is nothing to ask: none of these instances has two senses to choose from.")
        if len(routed) > MAX_QUESTIONS:
            raise ValidationError(
                f"That is {len(routed):,} instances, and at most {MAX_QUESTIONS:,} are asked at once."
            )
        sample = routing.labelled_sample(self.teaching & askable, routed, doubt, self._chance, terms.sample)
        return Route(routed, sample)

    def trial(self) -> Route:
        """A few of the route's rows, with gold to judge the answers by where there is any."""
        rows = self.route().rows
        chosen = rows[np.lexsort((self._chance[rows], ~self.teaching[rows]))][:TRIAL_SIZE]
        return Route(chosen, chosen[:0])

    def _askable(self) -> Mask:
        senses = Sense.objects.filter(lexelt__corpus=self.results.corpus, retired=False)
        counts = senses.exclude(origin=Sense.Origin.OUTSIDE).order_by().values("lexelt").annotate(size=Count("id"))
        with_choice = list(counts.filter(size__gt=1).values_list("lexelt", flat=True))
        rows = self.results.rows
        return np.asarray(np.isin(rows.lexelts, with_choice) & self.results.asked & ~rows.excluded)

    def _splits(self, askable: Mask) -> list[str]:
        if self._terms.split == "all":
            return ["test", "unlabelled", "train"]
        if self._terms.split:
            return [self._terms.split]
        outside = [split for split in ("test", "unlabelled") if (self.results.in_split(split) & askable).any()]
        return outside or ["train"]

    def prompts(self, rows: Ints) -> Iterator[tuple[int, Prompt]]:
        """Each row's instance key and prompt, by word. One with fewer than two senses on offer is left out."""
        keys, lexelts = self.results.rows.instances, self.results.rows.lexelts
        for part in self._parts(rows):
            asked = set(keys[part].tolist())
            needed = np.union1d(part, self._labelled_beside(np.unique(lexelts[part]).tolist()))
            for loaded in load_instances(self.results.run, keys[needed].tolist()):
                own = self.results.rows.of(loaded.instances)
                word = in_folds(loaded.word, np.where(self.teaching[own], self.folds[own], NO_FOLD).tolist())
                prompter = Prompter(word, self._terms.wording)
                for place, key in enumerate(loaded.instances.tolist()):
                    if key in asked and len((prompt := prompter.prompt(place)).senses) > 1:
                        yield key, prompt

    def _parts(self, rows: Ints) -> Iterator[Ints]:
        """The rows by word, in parts that are small enough to load with their examples."""
        lexelts = self.results.rows.lexelts
        part: list[int] = []
        size = 0
        for row in rows[np.argsort(lexelts[rows], kind="stable")].tolist():
            if self._terms.examples and (not part or lexelts[part[-1]] != lexelts[row]):
                size += min(len(self._teaching_by_word[lexelts[row]]), _EXAMPLES_SEARCHED)
            part.append(row)
            size += 1
            if size >= _LOADED_AT_ONCE + _EXAMPLES_SEARCHED:
                yield np.array(part)
                part, size = [], 0
        if part:
            yield np.array(part)

    @cached_property
    def _teaching_by_word(self) -> dict[int, list[int]]:
        rows = np.flatnonzero(self.teaching)
        rows = rows[np.argsort(self._chance[rows])]
        by_word = defaultdict(list)
        for row, lexelt in zip(rows.tolist(), self.results.rows.lexelts[rows].tolist(), strict=True):
            by_word[lexelt].append(row)
        return by_word

    def _labelled_beside(self, lexelts: list[int]) -> Ints:
        """The rows that these words' prompts read: examples, and in each fold one for each unlisted sense."""
        unlisted = Sense.objects.filter(lexelt__in=lexelts).exclude(origin=Sense.Origin.INVENTORY)
        only_in_labels = set(unlisted.values_list("id", flat=True))
        examples: list[int] = []
        witnesses: dict[tuple[int, int], int] = {}
        for lexelt in lexelts:
            own = self._teaching_by_word[lexelt]
            if self._terms.examples:
                examples += own[:_EXAMPLES_SEARCHED]
            for row in own:
                for sense in only_in_labels.intersection(self.results.gold.senses(row)):
                    witnesses.setdefault((sense, self.folds[row]), row)
        return np.array([*examples, *witnesses.values()], int)
