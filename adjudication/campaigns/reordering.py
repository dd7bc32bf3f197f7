"""The last stage of training and of drawing maps, in which campaigns take up the new order."""

from collections.abc import Callable, Set
from copy import copy

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from adjudication.campaigns import managing
from adjudication.campaigns.selection import Selection, unavailable_to
from adjudication.models import Campaign, Item, Lease, Origin
from corpora.split_policy import MODEL_ADVICE
from ensemble.maps.drawing import corpus_of
from ensemble.models import Run
from ensemble.runs.launching import run_of
from jobs.kinds import Assignment, Commit, Planned
from jobs.models import Job

_MOVED_AT_ONCE = 200


def _following(run: Run) -> QuerySet[Campaign]:
    """A run that learned from older gold than a campaign's own is no news to it."""
    orders = [Origin.LEAST_CONSENSUS, Origin.SUSPECT, Origin.RANDOM]
    live = run.corpus.campaigns.filter(MODEL_ADVICE.where("split"), order__in=orders).exclude(
        state=Campaign.State.CLOSED
    )
    return live.exclude(run__revision__gt=run.revision)


def plan_reordering(job: Job) -> list[Planned]:
    return [Planned("Starting")] if _following(run_of(job)).exists() else []


def reorder_all(task: Assignment) -> Commit:
    run = run_of(task.job)
    return _reorder_each(lambda: _following(run), run)


def _waiting_for_maps(job: Job) -> QuerySet[Campaign]:
    """Those that have drawn uses at random for want of a map."""
    drawn = Item.objects.filter(campaign=OuterRef("pk"), origin=Origin.RANDOM, state=Item.State.OPEN, everyone=False)
    live = corpus_of(job).campaigns.filter(MODEL_ADVICE.where("split"), Exists(drawn), order=Origin.LEAST_CONSENSUS)
    return live.exclude(state=Campaign.State.CLOSED)


def plan_after_maps(job: Job) -> list[Planned]:
    return [Planned("Starting")] if _waiting_for_maps(job).exists() else []


def reorder_after_maps(task: Assignment) -> Commit:
    return _reorder_each(lambda: _waiting_for_maps(task.job), None)


def _reorder_each(campaigns: Callable[[], QuerySet[Campaign]], run: Run | None) -> Commit:
    """The oldest campaign chooses first, and each later one from what the earlier ones leave or give up.

    With no new `run`, each keeps its own.
    """
    plans = []
    released, claimed = set[int](), set[int]()
    for campaign in campaigns().order_by("id"):
        campaign.run = run or campaign.run
        selection = Selection(campaign)
        rows = selection.ranking(released, claimed)
        ranked = selection.items(rows[: campaign.budget and campaign.budget + campaign.checks])
        free = set(_not_begun(campaign).values_list("instance", flat=True))
        wanted = {item.instance_id for item in _wanted(campaign, ranked, free)}
        released |= free - wanted
        claimed |= wanted
        for start in range(0, len(ranked), _MOVED_AT_ONCE):
            _move(campaign, ranked[start : start + _MOVED_AT_ONCE])
        plans.append((campaign, ranked))

    def commit() -> None:
        still = dict(campaigns().values_list("id", "run"))
        for campaign, ranked in plans:
            if campaign.pk in still and (run or still[campaign.pk] == campaign.run_id):
                _reorder(campaign, ranked)

    return commit


def _not_begun(campaign: Campaign) -> QuerySet[Item]:
    begun = Exists(Lease.objects.filter(item=OuterRef("pk")))
    return campaign.items.filter(~begun, everyone=False, state=Item.State.OPEN).order_by()


@transaction.atomic
def _move(campaign: Campaign, ranked: list[Item]) -> None:
    """Those that it already has take their new places a few at a time, as annotators wait for the lock meanwhile."""
    managing.lock(campaign)
    here = _not_begun(campaign).filter(instance__in=[item.instance_id for item in ranked])
    free = set(here.values_list("instance", flat=True))
    Item.objects.bulk_create(
        [copy(item) for item in ranked if item.instance_id in free],  # saving gives each a key
        update_conflicts=True,
        unique_fields=["campaign", "instance"],
        update_fields=["origin", "position", "suggestion", "confidence"],
    )


def _wanted(campaign: Campaign, ranked: list[Item], free: Set[int]) -> list[Item]:
    """The best of the ranked, to stand in place of the campaign's `free` instances, which nobody has begun."""
    kept = set(campaign.items.order_by().values_list("instance", flat=True)) - free
    return [item for item in ranked if item.instance_id not in kept][: len(free) if campaign.budget else None]


def _reorder(campaign: Campaign, ranked: list[Item]) -> None:
    """The budget that is left goes to the best instances now, which need not be those chosen at first."""
    managing.lock(campaign)
    free = dict(_not_begun(campaign).values_list("instance", "id"))
    taken = unavailable_to(campaign)  # since the ranking was made, some may have been decided or gone elsewhere
    wanted = _wanted(campaign, [item for item in ranked if item.instance_id not in taken], free.keys())
    shortfall = len(free) - len(wanted) if campaign.budget else 0
    new = [item for item in wanted if free.pop(item.instance_id, None) is None]
    if any(item.instance_id in taken for item in ranked):
        for instance in [key for key in free if key not in taken][:shortfall]:
            del free[instance]  # it stays, so that the budget is still spent
    Item.objects.filter(pk__in=free.values()).delete()
    Item.objects.bulk_create(new, 1000)
    campaign.save(update_fields=["run"])
