"""Retraining on what a campaign has settled."""

import logging

from django.core.exceptions import ValidationError
from django.db import transaction

from accounts.models import User
from adjudication.models import Campaign
from corpora.gold import revisions
from corpora.split_policy import LEARNING
from ensemble.models import Run
from ensemble.runs import launching
from jobs.models import Job

log = logging.getLogger(__name__)


def run_under_way(campaign: Campaign) -> Run | None:
    return Run.objects.filter(corpus=campaign.corpus_id, kind=Run.Kind.TRAINING, job__state__in=Job.ACTIVE).first()


@transaction.atomic
def retrain(campaign: Campaign, author: User | None) -> Run:
    """Launch a run on today's gold, with the configuration of the campaign's run or else the default.

    The campaign is reordered as the run finishes.
    """
    corpus = revisions.lock(campaign.corpus_id)
    if not LEARNING.allows(campaign.split):
        raise ValidationError("Nothing is trained on the test split, so this campaign gives nothing to retrain on.")
    if busy := run_under_way(campaign):
        raise ValidationError(f"Run {busy.pk} is still training. The campaign will follow it.", "conflict")
    followed = corpus.runs.filter(pk=campaign.run_id or 0).first()
    like = followed.trained_run if followed else None
    return launching.retrain(like, author) if like else launching.launch(corpus, author)


def retrain_when_due(campaign: Campaign) -> None:
    """Retrain if `retrain_every` items have been settled since the last run.

    It looks once the caller has committed, so that no trouble with training can cost a judgement.
    """

    def look() -> None:
        latest = Run.objects.filter(corpus=campaign.corpus_id, kind=Run.Kind.TRAINING).values_list("revision").first()
        settled = campaign.items.filter(revision__number__gt=latest[0] if latest else 0).count()
        if settled >= (campaign.retrain_every or 0) and not run_under_way(campaign):
            try:
                retrain(campaign, campaign.author)
            except ValidationError as refusal:
                log.warning("Campaign %s was not retrained: %s", campaign.pk, " ".join(refusal.messages))

    if campaign.retrain_every and campaign.state != Campaign.State.CLOSED:
        transaction.on_commit(look, robust=True)
