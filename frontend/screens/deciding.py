"""The adjudicator's screens: a campaign's conflicts, and a run's quick queue. A card's key is its instance's."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from accounts.models import User
from adjudication.campaigns.choices import Choice, choices_for
from adjudication.campaigns.sending_back import send_back, undo_send_back
from adjudication.judging import decisions
from adjudication.judging.item_records import claim_conflicts, conflicts, item_records
from adjudication.judging.queue import waiting
from adjudication.models import Campaign, Decision
from corpora.gold.revisions import gold_of
from corpora.models import Corpus, Instance, Lexelt
from ensemble.models import Run
from ensemble.predictions.disagreements import describe
from ensemble.predictions.filters import Filters
from ensemble.reports.catalogue import results_of
from frontend.screens.base import IN_HAND, Card, Deal, Screen


class _DecidingScreen(Screen):
    def __init__(self, user: User, corpus: Corpus, run: Run | None) -> None:
        super().__init__(user, corpus)
        self.run = run

    def act(self, action: str, given: Mapping[str, Any]) -> dict[str, Any]:
        found = Instance.objects.filter(lexelt__corpus=self.corpus, pk=given["card"]).select_related("lexelt").first()
        if found is None:
            raise ValidationError(f"That instance is not in {self.corpus.name}.")
        if action == "answer":
            made = decisions.decide(self.user, found, given["senses"], given["comment"], self.run, given["seen"])
            return {"receipt": made.pk}
        if action == "undo" and (decision := self.own().filter(pk=given["receipt"]).first()):
            decisions.undo(self.user, decision)
        return {}

    def own(self) -> QuerySet[Decision]:
        return decisions.standing(self.corpus).filter(revision__author=self.user)

    def choices(self, lexelt: Lexelt) -> list[Choice]:
        return choices_for(lexelt, self.corpus.revision)


class ConflictScreen(_DecidingScreen):
    templates = ("open_card", "conflicts_end")

    def __init__(self, user: User, campaign: Campaign) -> None:
        super().__init__(user, campaign.corpus, None)
        self.campaign = campaign

    def act(self, action: str, given: Mapping[str, Any]) -> dict[str, Any]:
        if action == "call off":
            undo_send_back(self.user, self.campaign, given["card"])
        elif action != "send back":
            return super().act(action, given)
        elif conflicts(self.campaign).filter(instance=given["card"]).exists():  # a repeated request finds it gone
            send_back(self.user, self.corpus, [given["card"]], self.campaign.name, remark=given["comment"])
        return {}

    def deal(self, held: list[int], passed: list[int]) -> Deal:
        campaign = self.campaign
        items = claim_conflicts(campaign, self.user, max(IN_HAND - len(held), 0), [*held, *passed])
        shared = {"seen": campaign.corpus.revision, "corpus": self.corpus, "run": campaign.run}
        cards = [Card(each.instance.pk, each.instance, vars(each) | shared) for each in item_records(campaign, items)]
        valid = list(conflicts(campaign).filter(instance__in=held).values_list("instance", flat=True))
        done = self.own().filter(revision__in=campaign.items.values("revision"))
        left = conflicts(campaign).count()
        return Deal(cards, done.count(), left, {"campaign": campaign, "left": left}, [*valid, *(c.key for c in cards)])


class QueueScreen(_DecidingScreen):
    templates = ("open_card", "queue_end")
    run: Run

    def __init__(self, user: User, run: Run, filters: Filters, order: str) -> None:
        super().__init__(user, run.corpus, run)
        self.results, self.filters, self.order = results_of(run, filters), filters, order

    def choices(self, lexelt: Lexelt) -> list[Choice]:
        return choices_for(lexelt, self.corpus.revision, advised=True)

    def deal(self, held: list[int], passed: list[int]) -> Deal:
        self.corpus.refresh_from_db(fields=["revision"])
        seen, rows = self.corpus.revision, waiting(self.results, self.filters, self.order)
        instances = self.results.rows.instances[rows]
        fresh = rows[~np.isin(instances, [*held, *passed])][: max(IN_HAND - len(held), 0)]
        cases = describe(self.results, Filters(), fresh)  # the consensus, whichever system chose the rows
        gold = gold_of([case.instance for case in cases], seen)
        shared = {"seen": seen, "corpus": self.corpus, "run": self.run}
        cards = [Card(c.instance.pk, c.instance, {"case": c, "gold": gold.get(c.instance.pk), **shared}) for c in cases]
        valid = [*instances[np.isin(instances, held)].tolist(), *(card.key for card in cards)]
        return Deal(cards, self.own().filter(run=self.run).count(), len(rows), {"left": len(rows)}, valid)
