"""How far a campaign is, for its managers and for one annotator."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Max, QuerySet

from accounts.models import User
from adjudication.access import everyone_in
from adjudication.judging.leases import wanted_from
from adjudication.models import IS_LIVE, Campaign, Flag, Item, Judgement, Lease, Origin
from corpora.fields import group_in_query, groups

MOST_COUNTED = 500


@dataclass(frozen=True)
class _States:
    states: dict[str, int]
    """The number of items in each, check items aside."""

    @property
    def instances(self) -> int:
        return sum(self.states.values())

    @property
    def settled(self) -> int:
        return self.instances - self.states[Item.State.OPEN] - self.states[Item.State.CONFLICT]


@dataclass(frozen=True)
class Progress(_States):
    judgements: int
    flags: int
    """Those that are not resolved."""


@dataclass(frozen=True)
class GroupProgress(_States):
    label: str
    field: str
    """The group's filter."""


@dataclass(frozen=True)
class Tally:
    judged: int
    skipped: int
    left: int
    """Others may take some of these first."""


@dataclass(frozen=True)
class Work:
    annotator: str
    skipped: int
    judged: int = 0
    last_at: datetime | None = None


def progress_of(campaigns: Sequence[Campaign]) -> dict[int, Progress]:
    items = _counted(campaigns)
    states = {(key, state): n for key, state, n in items.values_list("campaign", "state").annotate(Count("id"))}
    judgements = _count_by_campaign(Judgement.objects.filter(status=Judgement.Status.CURRENT), campaigns)
    flags = _count_by_campaign(Flag.objects.filter(resolved=False), campaigns)
    progress = {}
    for campaign in campaigns:
        counts = {state: states.get((campaign.pk, state), 0) for state in Item.State.values}
        progress[campaign.pk] = Progress(counts, judgements.get(campaign.pk, 0), flags.get(campaign.pk, 0))
    return progress


def progress_by(campaign: Campaign, by: str) -> list[GroupProgress]:
    """For each group of a field, such as `genre` or `year/10`, that the campaign has instances of."""
    items = _counted([campaign]).annotate(group=group_in_query(campaign.corpus, by, "instance"))
    sizes = {(group, state): n for group, state, n in items.values_list("group", "state").annotate(Count("id"))}
    found = (
        GroupProgress({state: sizes.get((place, state), 0) for state in Item.State.values}, label, written)
        for place, (written, label) in enumerate(groups(campaign.corpus, by).items())
    )
    return [group for group in found if group.instances]


def _counted(campaigns: Sequence[Campaign]) -> QuerySet[Item]:
    return Item.objects.filter(IS_LIVE, campaign__in=campaigns).exclude(origin=Origin.CHECK).order_by()


def _count_by_campaign(rows: QuerySet[Judgement] | QuerySet[Flag], campaigns: Sequence[Campaign]) -> dict[int, int]:
    own = rows.filter(item__campaign__in=campaigns).order_by()
    return dict(own.values_list("item__campaign").annotate(Count("id")))


def tally_of(campaign: Campaign, user: User, exact: bool = False) -> Tally:
    """How many items a person has judged, skipped and still before them.

    It follows every answer, so unless `exact` it counts no further than MOST_COUNTED.
    """
    states = dict(campaign.leases.filter(user=user).order_by().values_list("state").annotate(Count("id")))
    wanted = wanted_from(campaign, user)[: None if exact else MOST_COUNTED]
    left = 0 if campaign.state == Campaign.State.CLOSED else wanted.count()
    return Tally(states.get(Lease.State.ANSWERED, 0), states.get(Lease.State.SKIPPED, 0), left)


def work_by_person(campaign: Campaign) -> list[Work]:
    """Everyone who has judged or is expected to, the busiest first."""
    current = Judgement.objects.filter(item__campaign=campaign, status=Judgement.Status.CURRENT).order_by()
    judged = {name: rest for name, *rest in current.values_list("annotator").annotate(Count("id"), Max("created_at"))}
    skips = campaign.leases.filter(state=Lease.State.SKIPPED).order_by()
    skipped = dict(skips.values_list("user__username").annotate(Count("id")))
    expected = User.objects.filter(pk__in=everyone_in(campaign) if campaign.state != Campaign.State.CLOSED else [])
    names = sorted({*judged, *skipped, *expected.values_list("username", flat=True)})
    people = [Work(name, skipped.get(name, 0), *judged.get(name, ())) for name in names]
    return sorted(people, key=lambda work: -work.judged)
