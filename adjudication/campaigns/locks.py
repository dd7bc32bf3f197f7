"""Who waits for whom. Locks are waited for in one order: corpus, campaign, annotator, item.

An annotator's request locks their own row and the item, so people work side by side. It takes the corpus only to settle
the item. So whoever holds the corpus sees no item change its state and no gold change, though leases and judgements
still come. To keep those still as well, it locks every annotator with `managing.lock` or `stop_corpus`, before it
touches any item. SQLite has one writer at a time, and needs none of this.
"""

import time
from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from django.db import connection, transaction
from django.db.models import QuerySet
from django.http import Http404

from accounts.models import User
from adjudication.models import Annotator, Campaign
from corpora.gold import revisions
from corpora.models import Corpus
from corpora.prepared import prepared

Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")

_TRIES = 15
_SECONDS_BETWEEN_TRIES = 0.005


class _CorpusIsBusy(Exception):
    pass


def annotators_transaction(
    act: Callable[Concatenate[Campaign, Arguments], Outcome],
) -> Callable[Concatenate[Campaign, Arguments], Outcome]:
    """Run an annotator's act in a transaction. If it finds that it must wait for the corpus, it starts with that."""

    @wraps(act)
    def run(campaign: Campaign, /, *arguments: Arguments.args, **options: Arguments.kwargs) -> Outcome:
        try:
            with transaction.atomic():
                return act(campaign, *arguments, **options)
        except _CorpusIsBusy:
            with transaction.atomic():
                revisions.lock(campaign.corpus_id)
                return act(campaign, *arguments, **options)

    return run


def need_corpus(campaign: Campaign) -> None:
    """Take the corpus. If it stays taken, `annotators_transaction` lets go of the item and starts again.

    Another annotator has it only for a moment. A manager may be waiting for this very person, so queueing for it could
    deadlock.
    """
    if not connection.features.has_select_for_update:
        return
    for _ in range(_TRIES):
        if _corpus_if_free(campaign.corpus_id):
            return
        time.sleep(_SECONDS_BETWEEN_TRIES)
    raise _CorpusIsBusy


def lock_annotator(campaign: Campaign, user: User, joining: bool = False) -> Annotator | None:
    """Lock the person's row, which is made if they are `joining`.

    The campaign's state is read with it. That is from before any wait for the lock, which will do for handing out work.
    """
    found = _annotator(campaign.pk, user.pk)
    if joining and not found:
        _lock_rows(Campaign.objects.filter(pk=campaign.pk))  # or they could slip in behind `stop_annotators`
        read_state(campaign)
        Annotator.objects.get_or_create(campaign=campaign, user=user)
        found = _annotator(campaign.pk, user.pk)
    if not found:
        return None
    [annotator] = found
    campaign.state, campaign.suggestions = annotator.campaign.state, annotator.campaign.suggestions
    annotator.campaign = campaign
    return annotator


def stop_corpus(corpus_id: int) -> Corpus:
    """As `revisions.lock`, and keep the annotators of all its campaigns out until the transaction ends."""
    corpus = revisions.lock(corpus_id)
    stop_annotators(Campaign.objects.filter(corpus=corpus_id))
    return corpus


def stop_annotators(campaigns: QuerySet[Campaign]) -> None:
    """Wait for their requests that are under way, and let no more begin. The caller holds the corpus."""
    _lock_rows(campaigns)
    _lock_rows(Annotator.objects.filter(campaign__in=campaigns))


def _lock_rows(rows: QuerySet[Campaign] | QuerySet[Annotator]) -> None:
    if connection.features.has_select_for_update:
        list(rows.select_for_update(no_key=True).order_by("id").values_list("id"))


def read_state(campaign: Campaign) -> None:
    if not (found := Campaign.objects.filter(pk=campaign.pk).values_list("state", "suggestions").first()):
        raise Http404("The campaign has been deleted.")
    campaign.state, campaign.suggestions = found


@prepared
def _annotator(campaign: int, user: int) -> QuerySet[Annotator]:
    own = Annotator.objects.select_for_update(no_key=True, of=["self"]).filter(campaign=campaign, user=user)
    fields = ("user", "judged", "skipped", "set_aside", "campaign__state", "campaign__suggestions")
    return own.select_related("campaign").only(*fields)


@prepared
def _corpus_if_free(corpus: int) -> QuerySet[Corpus, tuple[int]]:
    free = Corpus.everything.select_for_update(no_key=True, skip_locked=True)
    return free.filter(pk=corpus).order_by().values_list("id")
