"""The annotator's screen. It is blind: its cards are built from the instance's text alone."""

from collections.abc import Collection, Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import Http404

from accounts.models import User
from adjudication.answers import names_of, senses_in
from adjudication.campaigns.choices import Choice, blind_choices
from adjudication.judging import judgements, leases
from adjudication.judging.progress import MOST_COUNTED, running_tally
from adjudication.models import Campaign, Judgement, Lease
from corpora.access import Role, includes, role_in
from corpora.models import Instance, Lexelt
from corpora.prepared import prepared
from frontend.screens.base import IN_HAND, Card, Deal, Screen


@prepared
def _with_text(instances: list[int]) -> QuerySet[Instance]:
    shown = Instance.objects.filter(pk__in=instances).select_related("lexelt", "passage")
    return shown.defer("passage__tags", "passage__parse")


class JudgingScreen(Screen):
    templates = ("blind_card", "judging_end")

    def __init__(self, user: User, campaign: Campaign) -> None:
        super().__init__(user, campaign.corpus)
        self.campaign = campaign

    def act(self, action: str, given: Mapping[str, Any]) -> dict[str, Any]:
        who, item = (self.campaign, self.user), given["card"]
        try:
            if action == "answer":
                replaces = given["seen"] or 0  # only a card that shows an earlier answer may change it
                judgement = judgements.judge(*who, item, given["senses"], given["token"], given["seconds"], replaces)
                late = judgement.status == Judgement.Status.LATE
                return {"receipt": judgement.pk, "notice": judgements.LATE_NOTICE if late else ""}
            if action == "undo" and given["receipt"]:  # an answer that was refused has no receipt
                judgements.undo(*who, given["receipt"])
            elif action == "skip":
                leases.skip(*who, item)
            elif action == "unskip":
                leases.unskip(*who, item or None)
            elif action == "flag":
                judgements.flag(*who, item, given["comment"])
        except Http404 as missing:
            raise ValidationError("That instance is not one of yours.") from missing
        return {}

    def take(self, count: int, dealt: Collection[int]) -> list[Lease]:
        return leases.take(self.campaign, self.user, count, dealt)

    def deal(self, held: list[int], passed: list[int]) -> Deal:
        taken = self.take(min(IN_HAND + len(passed), leases.MOST_HELD), [*held, *passed])
        fresh = [lease for lease in taken if lease.item_id not in (*held, *passed)]
        instances = {each.pk: each for each in _with_text([lease.item.instance_id for lease in fresh])} if fresh else {}
        cards = [
            Card(lease.item_id, instances[lease.item.instance_id], {"suggestion": leases.suggestion_for(lease)})
            for lease in fresh
        ]
        return self._with_tally(cards, [lease.item_id for lease in taken])

    def _with_tally(self, cards: list[Card], valid: list[int] | None = None) -> Deal:
        tally = running_tally(self.campaign, self.user)
        ending = {"campaign": self.campaign, "tally": tally, "has_dashboard": self._has_dashboard}
        return Deal(cards, tally.judged, tally.left, ending, valid, more=tally.left == MOST_COUNTED)

    def _has_dashboard(self) -> bool:
        """Someone who is only an annotator has none. The ending calls this, so that other replies cost no query."""
        return includes(role_in(self.user, self.corpus), Role.VIEWER)

    def choices(self, lexelt: Lexelt) -> list[Choice]:
        return blind_choices(self.campaign, lexelt)

    def lexelts(self) -> QuerySet[Lexelt]:
        return Lexelt.objects.filter(pk__in=self.campaign.items.values("lexelt"))


class RevisingScreen(JudgingScreen):
    """Shows one item again, with the answer that the person gave."""

    templates = ("blind_card", "revising_end")

    def __init__(self, user: User, campaign: Campaign, item: int) -> None:
        super().__init__(user, campaign)
        self.item, self._acted = leases.lease_on(campaign, user, item).item, False

    def act(self, action: str, given: Mapping[str, Any]) -> dict[str, Any]:
        self._acted = True
        return super().act(action, given)

    def deal(self, held: list[int], passed: list[int]) -> Deal:
        own = self.item.judgements.filter(user=self.user, status__in=judgements.STANDING).first()
        details = {"own": names_of(own.answer, senses_in([own.answer])) if own else [], "seen": own.pk if own else 0}
        cards = [] if self._acted or held or passed else [Card(self.item.pk, self.item.instance, details)]
        return self._with_tally(cards)
