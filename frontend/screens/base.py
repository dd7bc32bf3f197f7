"""The exchange between screen.js and the server: each request may carry one act, and each reply deals more cards."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from django.core.exceptions import ValidationError
from django.db.models import Exists, Max, QuerySet
from django.http import HttpRequest, JsonResponse
from django.template.loader import render_to_string
from rest_framework import serializers

from accounts.models import User
from adjudication.campaigns.choices import Choice
from corpora.api.base import KeyField
from corpora.models import Amendment, Corpus, Instance, Lexelt
from corpora.prepared import prepared
from frontend.direction import direction_of

IN_HAND = 3
"""The card on the screen, and those loaded behind it."""


class _Message(serializers.Serializer[Any]):
    action = serializers.ChoiceField(
        ["", "answer", "undo", "skip", "unskip", "flag", "send back", "call off", "go on"], default=""
    )
    card = KeyField(default=0)
    senses = serializers.ListField(child=serializers.CharField(), default=list, max_length=100)
    comment = serializers.CharField(default="", allow_blank=True)
    token = serializers.CharField(default="", max_length=64)
    seconds = serializers.FloatField(default=None, min_value=0, max_value=10**6)
    seen = KeyField(default=None)
    receipt = KeyField(default=0)
    held = serializers.ListField(child=KeyField(), default=list, max_length=1000)
    passed = serializers.ListField(child=KeyField(), default=list, max_length=10_000)
    words = serializers.ListField(child=KeyField(), default=list, max_length=10_000)
    amended = KeyField(default=0)


_MESSAGE = _Message()
"""One serves all requests, as making it takes longer than checking a message."""


@dataclass(frozen=True)
class Card:
    key: int
    instance: Instance
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Deal:
    cards: list[Card]
    """Those that the screen lacks."""
    done: int
    left: int
    ending: dict[str, Any]
    """For the template that shows when the cards run out."""
    valid: list[int] | None = None
    """If given, the screen drops any others that it holds."""
    more: bool = False
    """Whether more may be left than were counted."""


class Screen(ABC):
    templates: ClassVar[tuple[str, str]]
    """Of a card and of the ending."""

    def __init__(self, user: User, corpus: Corpus) -> None:
        self.user, self.corpus = user, corpus

    @abstractmethod
    def act(self, action: str, given: Mapping[str, Any]) -> dict[str, Any]:
        """Carry out an act, and give what the reply adds: a `receipt` to undo it by, or a `notice`."""

    @abstractmethod
    def deal(self, held: list[int], passed: list[int]) -> Deal:
        """The next cards.

        `held` cards are on the screen or behind it. `passed` ones are skipped there, or have answers on the way.
        """

    @abstractmethod
    def choices(self, lexelt: Lexelt) -> list[Choice]: ...

    def lexelts(self) -> QuerySet[Lexelt]:
        """The words whose senses it may show."""
        return self.corpus.lexelts.all()

    def reply(self, request: HttpRequest) -> JsonResponse:
        """Answer one request of screen.js: do its act, if it has one, and deal."""
        try:
            given = _MESSAGE.run_validation(json.loads(request.body))
        except (ValueError, serializers.ValidationError):
            return JsonResponse({"error": "The server could not read that request."}, status=400)
        try:
            outcome = self.act(given["action"], given) if given["action"] else {}
        except ValidationError as refusal:
            outcome = {"error": " ".join(refusal.messages)}
        deal = self.deal(given["held"], given["passed"])
        amended, words = self._changed(given["words"], given["amended"])
        for card in deal.cards:
            if card.instance.lexelt_id not in given["words"]:
                words[card.instance.lexelt_id] = card.instance.lexelt
        running_out = len(deal.cards) + len(given["held"]) < IN_HAND
        dealt = {
            "cards": [self._card(card) for card in deal.cards],
            "words": {key: self._word(lexelt) for key, lexelt in words.items()},
            "amended": amended,
            "valid": deal.valid,
            "done": deal.done,
            "left": deal.left,
            "more": deal.more,
            "ending": _render(self.templates[1], deal.ending) if running_out else "",
        }
        return JsonResponse(outcome | dealt)

    def _changed(self, shown: list[int], since: int) -> tuple[int, dict[int, Lexelt]]:
        """The last amendment to a sense, and the words that the screen has from before theirs.

        A revision's number would do as well, but would tell an annotator when answers become gold.
        """
        last = dict(_last_amendments(self.corpus.pk, since))
        outdated = last.keys() & set(shown)
        return max(last.values(), default=since), self.lexelts().in_bulk(outdated) if outdated else {}

    def _card(self, card: Card) -> dict[str, Any]:
        writing = {"language": self.corpus.language, "direction": direction_of(card.instance)}
        html = _render(self.templates[0], {"instance": card.instance, **writing, **card.details})
        return {"key": card.key, "word": card.instance.lexelt_id, "seen": card.details.get("seen"), "html": html}

    def _word(self, lexelt: Lexelt) -> str:
        return _render("senses", {"lexelt": lexelt, "choices": self.choices(lexelt)})


@prepared
def _last_amendments(corpus: int, since: int) -> QuerySet[Amendment, tuple[int, int]]:
    later = Amendment.objects.filter(pk__gt=since)
    # Usually there are none, which is then seen without going through the corpus's senses.
    own = later.filter(Exists(later), sense__lexelt__corpus=corpus)
    return own.values_list("sense__lexelt").annotate(Max("id"))


def _render(template: str, context: dict[str, Any]) -> str:
    return render_to_string(f"frontend/screen/{template}.html", context)
