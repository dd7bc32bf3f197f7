"""The judgements that a report counts, as arrays."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np
from django.urls import get_script_prefix
from django.utils import timezone

from adjudication.answers import NOT_THIS_WORD
from adjudication.models import Campaign, Judgement, Origin
from corpora.formats.parts.names import key_spelling
from corpora.gold.history import sense_maps
from corpora.models import SHARED_SENSES, Lexelt, Sense
from ensemble.evaluation.agreement import NO_ANSWER
from ensemble.evaluation.annotators import AnnotatorAgreement, Ratings, measure_agreement
from ensemble.evaluation.dawid_skene import Truth, dawid_skene
from ensemble.reports.tables import query_string

Answer = tuple[str, ...]
"""The names of its senses, in order."""

GRAINS = {"fine": "Fine", "coarse": "Coarse: by topmost parent"}
COUNTED = {
    "first": "First, blind judgements",
    "random": "First, blind judgements of randomly drawn instances",
    "current": "Current judgements, changed or prompted ones too",
}
_GLOSS_LENGTH = 48
_FILTERS: dict[str, dict[str, Any]] = {
    "first": {"first": True, "suggested": False},
    "random": {"first": True, "suggested": False, "item__origin": Origin.RANDOM},
    "current": {"status": Judgement.Status.CURRENT},
}


@dataclass(frozen=True)
class WordJudgements:
    lexelt: Lexelt
    items: list[int]
    answers: list[Answer]
    ratings: Ratings


class CountedJudgements:
    """The judgements of a campaign that a report rests on, by item and by word, and the measures made of them."""

    def __init__(
        self,
        campaign: Campaign,
        counted: str = "first",
        word: str = "",
        grain: str = "fine",
        checks: bool = False,
        until: datetime | None = None,
        among: Container[int] | None = None,
    ) -> None:
        """A release gives its time, and the instances that it has as `among`, whatever has been excluded since."""
        self.campaign, self.counted, self.word, self.grain = campaign, counted, word, grain
        self.senses = Sense.objects.filter(lexelt__in=campaign.items.values("lexelt")).defer("examples").in_bulk()
        self._names = {key: sense.name for key, sense in self.senses.items()}
        if grain == "coarse":
            maps = sense_maps(campaign.corpus, self.senses.values())
            self._names = {key: maps[s.lexelt_id].top(key_spelling(s.name)) for key, s in self.senses.items()}
        found = Judgement.objects.filter(item__campaign=campaign, **_FILTERS[counted]).order_by("item", "id")
        if counted != "current":
            found = found.exclude(set_aside_at__lte=until) if until else found.filter(set_aside_at=None)
        if among is None:
            found = found.filter(item__instance__excluded=False)
        if word:
            found = found.filter(item__lexelt__name=word)
        if until:
            found = found.filter(created_at__lte=until)
        if not checks:
            found = found.exclude(item__origin=Origin.CHECK)
        self.until = until
        self.answers: dict[int, dict[str, Answer]] = defaultdict(dict)
        """By item and annotator."""
        self.instances: dict[int, int] = {}
        self._lexelts: dict[int, list[int]] = defaultdict(list)
        self.origins: Counter[str] = Counter()
        fields = ("item", "item__instance", "item__lexelt", "item__origin", "annotator", "answer")
        for item, instance, lexelt, origin, annotator, answer in found.values_list(*fields):
            if among is not None and instance not in among:
                continue
            if item not in self.answers:
                self.instances[item] = instance
                self._lexelts[lexelt].append(item)
                self.origins[origin] += 1
            self.answers[item][annotator] = self.answer(answer)
        self.annotators = sorted({name for own in self.answers.values() for name in own})

    @cached_property
    def set_aside(self) -> set[str]:
        """The people whose judgements are left out, as a manager has set them aside."""
        own = Judgement.objects.filter(item__campaign=self.campaign, set_aside_at__lte=self.until or timezone.now())
        return set(own.order_by().values_list("annotator", flat=True).distinct())

    @cached_property
    def words(self) -> list[WordJudgements]:
        words = []
        for lexelt in Lexelt.objects.filter(pk__in=self._lexelts):
            items = self._lexelts[lexelt.pk]
            answers = sorted({answer for item in items for answer in self.answers[item].values()})
            places: dict[Answer | None, int] = {None: NO_ANSWER} | {answer: n for n, answer in enumerate(answers)}
            chosen = np.array([[places[self.answers[item].get(name)] for item in items] for name in self.annotators])
            sets: list[frozenset[object]] = [frozenset(answer) for answer in answers]
            words.append(WordJudgements(lexelt, items, answers, Ratings(chosen, sets)))
        return words

    @cached_property
    def truth(self) -> Truth:
        """Each word's columns are its `answers`, and then the senses that nobody chose."""
        offered = defaultdict(set)
        for key, sense in self.senses.items():
            if not (sense.retired or sense.name in SHARED_SENSES or sense.origin == Sense.Origin.OUTSIDE):
                offered[sense.lexelt_id].add(self.answer([key]))
        sizes = [len(offered[word.lexelt.pk].union(word.answers)) for word in self.words]
        return dawid_skene([word.ratings.chosen for word in self.words], sizes)

    @cached_property
    def agreement(self) -> AnnotatorAgreement:
        return measure_agreement([word.ratings for word in self.words])

    def answer(self, senses: Iterable[int]) -> Answer:
        return tuple(sorted({self._names[key] for key in senses})) or (NOT_THIS_WORD,)

    @staticmethod
    def name(answer: Answer) -> str:
        return " + ".join(answer)

    def describe(self, word: Lexelt, answer: Answer) -> str:
        """An answer's name, with the start of its definitions."""
        if answer == (NOT_THIS_WORD,):
            return "Not this word"
        text = " + ".join(filter(None, (self._glosses.get((word.pk, name)) for name in answer)))
        if len(text) > _GLOSS_LENGTH:
            text = text[:_GLOSS_LENGTH] + "…"
        return f"{self.name(answer)} ({text})" if text else self.name(answer)

    @cached_property
    def _glosses(self) -> dict[tuple[int, str], str]:
        return {(sense.lexelt_id, sense.name): sense.gloss for sense in self.senses.values()}

    def items_where(
        self, annotator: str = "", other: str = "", relation: str = "", answer: str = "", versus: str = ""
    ) -> list[int]:
        """The items that the named people judged, whose answers `differ` or are `shared`, and include those named."""
        people, wanted = {annotator, other} - {""}, {answer, versus} - {""}

        def fits(own: dict[str, Answer]) -> bool:
            given = [own[name] for name in own if not other or name in people]
            related = {"": True, "shared": len(given) > 1, "differ": len(set(given)) > 1}[relation]
            return people <= own.keys() and related and (not wanted or wanted <= set(map(self.name, given)))

        return [item for item, own in self.answers.items() if fits(own)]

    def link(self, **filters: str) -> str:
        """The address of the page that lists these judgements, narrowed by `filters`."""
        grain = "" if self.grain == "fine" else self.grain
        chosen = {"counted": self.counted, "word": self.word, "grain": grain} | filters
        return f"{get_script_prefix()}campaigns/{self.campaign.pk}/judgements/?{query_string(chosen)}"
