"""How far a campaign is, for its managers and for one annotator."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from threading import Lock

from cachetools import TTLCache
from django.db.models import Count, IntegerField, Max, QuerySet, Subquery

from accounts.models import User
from adjudication.access import everyone_in
from adjudication.judging.leases import wanted_by_key
from adjudication.models import IS_LIVE, Annotator, Campaign, Flag, Item, Judgement, Origin
from corpora.fields import group_in_query, groups
from corpora.prepared import prepared

Status = Judgement.Status

MOST_COUNTED = 500

_with_plenty: TTLCache[tuple[int, int], bool] = TTLCache(maxsize=10_000, ttl=60)
"""By campaign and user, those who lately had MOST_COUNTED items before them."""
_plenty_lock = Lock()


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
    set_aside: bool = False
    """If so, `judged` counts the judgements that are set aside."""


def progress_of(campaigns: Sequence[Campaign]) -> dict[int, Progress]:
    items = _counted(campaigns)
    states = {(key, state): n for key, state, n in items.values_list("campaign", "state").annotate(Count("id"))}
    judgements = _count_by_campaign(Judgement.objects.filter(status=Status.CURRENT), campaigns)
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


def tally_of(campaign: Campaign, user: User, most: int | None = MOST_COUNTED) -> Tally:
    """How many items a person has judged, skipped and still before them. It counts the last only up to `most`."""
    [(judged, skipped, left)] = _tally(campaign.pk, user.pk, most=most) or [(0, 0, 0)]
    return Tally(judged or 0, skipped or 0, 0 if campaign.state == Campaign.State.CLOSED else left)


def running_tally(campaign: Campaign, user: User) -> Tally:
    """The tally that follows every answer on a screen.

    Counting to MOST_COUNTED costs the database as much as the judgement does. So while that many are left, they are
    counted once a minute, and in between it only checks that there are any.
    """
    who = (campaign.pk, user.pk)
    with _plenty_lock:
        had_plenty = who in _with_plenty
    if had_plenty:
        tally = tally_of(campaign, user, most=1)
        return replace(tally, left=MOST_COUNTED) if tally.left else tally
    tally = tally_of(campaign, user, MOST_COUNTED)
    if tally.left == MOST_COUNTED:
        with _plenty_lock:
            _with_plenty[who] = True
    return tally


class _RowCount(Subquery):
    template = "(SELECT COUNT(*) FROM (%(subquery)s) AS counted)"
    output_field: "IntegerField[int, int]" = IntegerField()


@prepared
def _tally(campaign: int, user: int, *, most: int | None) -> QuerySet[Campaign, tuple[int | None, int | None, int]]:
    own = Annotator.objects.filter(campaign=campaign, user=user)
    left = _RowCount(wanted_by_key(campaign, user).values("id")[:most])
    counts = (Subquery(own.values("judged")), Subquery(own.values("skipped")), left)
    return Campaign.objects.filter(pk=campaign).order_by().values_list(*counts)


def work_by_person(campaign: Campaign) -> list[Work]:
    """Everyone who has judged or is expected to, the busiest first."""
    given = Judgement.objects.filter(item__campaign=campaign, status__in=[Status.CURRENT, Status.SET_ASIDE]).order_by()
    counts = given.values_list("annotator").annotate(Count("id"), Max("created_at"))
    judged = {name: (count, last_at) for name, count, last_at in counts}
    skipped = dict(campaign.annotators.filter(skipped__gt=0).values_list("user__username", "skipped"))
    set_aside = set_aside_in(campaign)
    expected = User.objects.filter(pk__in=everyone_in(campaign) if campaign.state != Campaign.State.CLOSED else [])
    names = sorted({*judged, *skipped, *set_aside, *expected.values_list("username", flat=True)})
    people = [Work(name, skipped.get(name, 0), *judged.get(name, (0, None)), name in set_aside) for name in names]
    return sorted(people, key=lambda work: -work.judged)


def set_aside_in(campaign: Campaign) -> set[str]:
    """The names of those whose judgements are set aside. An imported annotator has nothing but judgements."""
    judgements = Judgement.objects.filter(item__campaign=campaign, set_aside_at__isnull=False).order_by()
    members = campaign.annotators.filter(set_aside=True).values_list("user__username", flat=True)
    return {*members, *judgements.values_list("annotator", flat=True).distinct()}
