"""Campaigns' part in other apps' jobs: importing judgements, and following a new run's order as training ends."""

from dataclasses import replace

from django.db.models import Exists, OuterRef, QuerySet

from adjudication import campaigns
from adjudication.importing import import_with_corpus
from adjudication.models import Campaign, Item, Lease, Origin
from adjudication.releases.guidelines import import_guidelines
from adjudication.releases.publishing import RELEASE
from adjudication.selection import Selection
from corpora.tasks import LATER_ROLES
from ensemble.models import Run
from ensemble.training import TRAINING, run_of
from jobs.kinds import Assignment, Commit, Planned, Stage, register
from jobs.models import Job


def _following(run: Run) -> QuerySet[Campaign]:
    """A run that learned from older gold than a campaign's own is no news to it."""
    orders = [Origin.LEAST_CONSENSUS, Origin.SUSPECT, Origin.RANDOM]
    live = run.corpus.campaigns.filter(order__in=orders).exclude(state=Campaign.State.CLOSED).exclude(split="test")
    return live.exclude(run__revision__gt=run.revision)


def _plan(job: Job) -> list[Planned]:
    return [Planned("Starting")] if _following(run_of(job)).exists() else []


def _reorder_all(task: Assignment) -> Commit:
    run, plans = run_of(task.job), []
    for campaign in _following(run):
        campaign.run = run
        selection = Selection(campaign)
        plans.append(
            (campaign, selection.items(selection.ranking()[: campaign.budget and campaign.budget + campaign.checks]))
        )

    def commit() -> None:
        still = set(_following(run).values_list("id", flat=True))
        for campaign, ranked in plans:
            if campaign.pk in still:
                _reorder(campaign, ranked)

    return commit


def _reorder(campaign: Campaign, ranked: list[Item]) -> None:
    """The budget that is left goes to the best instances now, which need not be those chosen at first."""
    campaigns.lock(campaign)
    begun = Exists(Lease.objects.filter(item=OuterRef("pk")))
    free = dict(campaign.items.filter(~begun, everyone=False, state=Item.State.OPEN).values_list("instance", "id"))
    kept = set(campaign.items.values_list("instance", flat=True)) - free.keys()
    wanted = [item for item in ranked if item.instance_id not in kept][: len(free) if campaign.budget else None]
    for item in wanted:
        free.pop(item.instance_id, None)
    Item.objects.filter(pk__in=free.values()).delete()
    Item.objects.bulk_create(
        wanted,
        1000,
        update_conflicts=True,
        unique_fields=["campaign", "instance"],
        update_fields=["origin", "position", "suggestion", "confidence"],
    )
    campaign.save(update_fields=["run"])


LATER_ROLES["judgements"] = import_with_corpus
LATER_ROLES["guidelines"] = import_guidelines
register(RELEASE)
register(replace(TRAINING, stages=(*TRAINING.stages, Stage("Reordering campaigns", _reorder_all, _plan, share=0.5))))
