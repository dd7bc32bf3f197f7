"""Deleting a corpus. The request only hides it, and a job removes its rows and files."""

import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from functools import partial

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Q

from accounts.models import OneTimeLink
from corpora import files
from corpora.gold.revisions import lock
from corpora.inventories import give_up_inventories
from corpora.models import Corpus, Upload, hidden_name
from corpora.purging import Purge, RowsInUse
from jobs import clock, lifecycle
from jobs.kinds import Assignment, Commit, Unfinished
from jobs.models import Job

KIND = "deletion"
_STEP_SECONDS = 2
_WAIT_FOR_REQUESTS = 0.2
_LONG_REQUEST = timedelta(seconds=10)
_RETRY_AFTER = timedelta(minutes=1)


def delete_corpus(corpus: Corpus) -> None:
    """From now on nobody finds it, and its name is free."""
    with transaction.atomic():
        lock(corpus.pk)
        Corpus.objects.filter(pk=corpus.pk).update(state=Corpus.State.DELETED, name=hidden_name())
        OneTimeLink.objects.filter(invitation__corpus=corpus).delete()
        corpus.memberships.all().delete()
        start_deletion(corpus, [upload.folder for upload in Upload.objects.filter(corpus=corpus)])
    # Only now, as a unit that commits has its job's lock and may be waiting for the corpus's.
    cancel_jobs(_jobs_of(corpus))


def new_bin(folders: Iterable[str] = ()) -> Corpus:
    """A corpus that is already deleted. What the caller moves into it in this transaction goes too, as do `folders`."""
    made = Corpus.everything.create(state=Corpus.State.DELETED, name=hidden_name())
    start_deletion(made, folders)
    return made


def start_deletion(corpus: Corpus, folders: Iterable[str] = ()) -> None:
    """Start the job for a corpus that the caller has marked as deleted."""
    lifecycle.start(KIND, {"corpus": corpus.pk, "folders": [corpus.folder, *folders]})


def cancel_jobs(keys: Iterable[int]) -> None:
    for job in Job.objects.filter(pk__in=keys, state__in=Job.ACTIVE).order_by("id"):
        with suppress(ValidationError):  # it has just ended
            lifecycle.cancel(job)


def _jobs_of(corpus: Corpus) -> list[int]:
    imports = Upload.objects.filter(corpus=corpus).values("job")
    return list(Job.objects.filter(Q(scope=corpus.folder) | Q(pk__in=imports)).values_list("id", flat=True))


def remove_rows_and_files(task: Assignment) -> Commit:
    """The job's work. It stops every few seconds to let other jobs in, and goes on from whatever is left."""
    if corpus := Corpus.everything.filter(pk=task.payload["corpus"], state=Corpus.State.DELETED).first():
        try:
            _remove_rows(corpus, Purge(partial(_stop_after, time.monotonic() + _STEP_SECONDS)))
        except RowsInUse:
            time.sleep(_WAIT_FOR_REQUESTS)
            raise Unfinished from None
    for folder in task.payload["folders"]:
        files.delete_folder(folder)
    return lambda: None


def _remove_rows(corpus: Corpus, purge: Purge) -> None:
    jobs = _jobs_of(corpus)
    cancel_jobs(jobs)
    for key in jobs:
        purge.delete(Job.objects.filter(pk=key))
    give_up_inventories(corpus, purge)
    own = Corpus.everything.filter(pk=corpus.pk)
    with suppress(IntegrityError):  # a request that was under way has added a row behind us
        purge.delete(own)
    purge.delete(own)


def _stop_after(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise Unfinished


def retry_failed_deletions() -> None:
    """Nobody else can, as nobody sees what is left."""
    for job in Job.objects.filter(kind=KIND, state=Job.State.FAILED, finished_at__lt=clock.now() - _RETRY_AFTER):
        with suppress(ValidationError):  # another worker has
            lifecycle.retry(job)


def was_deleting_lately() -> bool:
    """Whether rows may have gone from under a request that is still under way."""
    lately = Q(state=Job.State.RUNNING) | Q(finished_at__gte=clock.now() - _LONG_REQUEST)
    return Job.objects.filter(lately, kind=KIND).exists()
