"""A participant's screens: the exercises, and the annotator's own within a quota."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import Http404

from adjudication.answers import senses_in
from adjudication.campaigns.choices import Choice, blind_choices
from adjudication.crowd import exercises, steps, work
from adjudication.crowd.models import Attempt, Exercise, Participant
from adjudication.models import Lease
from corpora.gold.revisions import gold_of
from corpora.models import Lexelt
from frontend.direction import direction_of
from frontend.screens.base import IN_HAND, Card, Deal, Screen
from frontend.screens.judging import JudgingScreen, RevisingScreen


class ExerciseScreen(Screen):
    """Practice or the qualification. Gold reaches it only in the feedback on a practice answer."""

    templates = ("blind_card", "exercise_end")

    def __init__(self, participant: Participant, kind: str) -> None:
        super().__init__(participant.user, participant.link.campaign.corpus)
        self.participant, self.campaign, self.kind = participant, participant.link.campaign, kind

    def act(self, action: str, given: Mapping[str, Any]) -> dict[str, Any]:
        if action == "answer":
            steps.answer_exercise(self.participant, given["card"], given["senses"])
        elif action == "go on":
            steps.go_on(self.participant)
        return {}

    def deal(self, held: list[int], passed: list[int]) -> Deal:
        participant = self.participant
        steps.advance(participant)
        stopped = work.why_stopped(participant)
        is_here = participant.status == self.kind and not stopped
        left = [each.exercise.item for each in exercises.questions_left(participant, self.kind)] if is_here else []
        ending = {"participant": participant, "campaign": self.campaign, "kind": self.kind, "stopped": stopped}
        in_hand = left[: IN_HAND + len(passed)]
        if is_here and self.kind == Exercise.Kind.PRACTICE:
            attempt = steps.feedback_for(participant)
            ending |= self._feedback(attempt) if attempt else {}
            in_hand = [] if attempt else left[:1]  # the next must not come before the feedback
        cards = [Card(item.pk, item.instance) for item in in_hand if item.pk not in (*held, *passed)]
        done = participant.attempts.filter(exercise__kind=self.kind).count()
        return Deal(cards, done, len(left), ending, [item.pk for item in in_hand])

    def _feedback(self, attempt: Attempt) -> dict[str, Any]:
        instance = attempt.exercise.item.instance
        return {
            "attempt": attempt,
            "instance": instance,
            "direction": direction_of(instance),
            "given": senses_in([attempt.answer]).values(),
            "gold": gold_of([instance], self.corpus.revision).get(instance.pk, []),
        }

    def choices(self, lexelt: Lexelt) -> list[Choice]:
        return blind_choices(self.campaign, lexelt)

    def lexelts(self) -> QuerySet[Lexelt]:
        return Lexelt.objects.filter(pk__in=self.participant.link.exercises.values("item__lexelt"))


class ParticipantScreen(JudgingScreen):
    templates = ("blind_card", "participant_end")

    def __init__(self, participant: Participant) -> None:
        super().__init__(participant.user, participant.link.campaign)
        self.participant = participant

    def act(self, action: str, given: Mapping[str, Any]) -> dict[str, Any]:
        _check(self.participant, action, given["card"])
        return super().act(action, given)

    def take(self, count: int, dealt: Collection[int]) -> list[Lease]:
        return work.take(self.participant, count, dealt)

    def deal(self, held: list[int], passed: list[int]) -> Deal:
        deal, quota = super().deal(held, passed), self.participant.link.quota
        if quota and (quota - deal.done <= deal.left or deal.more):
            deal = replace(deal, left=max(quota - deal.done, 0), more=False)
        stopped, has_quota = work.why_stopped(self.participant), quota and deal.done >= quota
        is_waiting = not deal.valid and work.may_get_more(self.participant)
        if not (deal.valid or is_waiting):  # the tally also counts items that are not for them
            deal = replace(deal, left=0, more=False)
        ending = {"participant": self.participant, "stopped": stopped, "has_quota": has_quota, "is_waiting": is_waiting}
        return replace(deal, ending=deal.ending | ending)


class ParticipantRevisingScreen(RevisingScreen):
    def __init__(self, participant: Participant, item: int) -> None:
        super().__init__(participant.user, participant.link.campaign, item)
        self.participant = participant

    def act(self, action: str, given: Mapping[str, Any]) -> dict[str, Any]:
        _check(self.participant, action, given["card"])
        return super().act(action, given)

    def deal(self, held: list[int], passed: list[int]) -> Deal:
        deal = super().deal(held, passed)
        return replace(deal, ending=deal.ending | {"namespace": "crowd:"})


def _check(participant: Participant, action: str, item: int) -> None:
    work.require_at_work(participant)
    if action == "skip":  # or one could skip to the completion code
        raise ValidationError("Instances can't be skipped here. If no sense fits, answer Unassignable.")
    if action == "answer":
        try:
            work.require_within_quota(participant, item)
        except Http404 as missing:
            raise ValidationError("That instance is not one of yours.") from missing
