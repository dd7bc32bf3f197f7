"""How often others have agreed with a person lately, which a campaign that stops early goes by."""

from collections import defaultdict

from django.db.models import QuerySet

from accounts.models import User
from adjudication.campaigns.settling import Answer
from adjudication.models import Campaign, Judgement
from corpora.prepared import prepared
from ensemble.evaluation.stopping import RECORD_LENGTH, track_record


def record_of(campaign: Campaign, user: User) -> float | None:
    """None if the campaign has no use for it, or if too few of their answers can be compared yet."""
    if not campaign.stop_early:
        return None
    own: dict[int, tuple[int, ...]] = {}
    others = defaultdict(list)
    for item, judge, answer in _answers_to_latest_items(campaign.pk, user.pk):
        if judge == user.pk:
            own[item] = tuple(answer)
        else:
            others[item].append(tuple(answer))
    return track_record((answer, others[item]) for item, answer in own.items())


@prepared
def _answers_to_latest_items(campaign: int, user: int) -> QuerySet[Judgement, tuple[int, int | None, Answer]]:
    """Everyone's, to the items that this person has judged last."""
    current = Judgement.objects.filter(status=Judgement.Status.CURRENT)
    latest = current.filter(item__campaign=campaign, user=user).order_by("-id").values("item")[:RECORD_LENGTH]
    return current.filter(item__in=latest).order_by().values_list("item", "user", "answer")
