"""Deleting runs and uploaded systems. They are moved out of their corpus at once, and a job removes their rows."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import SET_NULL, QuerySet

from accounts.models import User
from corpora.deletion import cancel_jobs, new_bin
from corpora.gold.revisions import lock
from corpora.purging import references_to
from ensemble.models import Ingredient, Inquiry, Run, System
from ensemble.runs.combining import vote_if_untrained
from jobs.models import Job


@transaction.atomic
def delete_run(run: Run) -> None:
    cancel_jobs(_jobs_of(run))  # first, as a unit that commits locks its job and then the corpus
    lock(run.corpus_id)
    _discard_run(run)


@transaction.atomic
def delete_uploaded(system: System, author: User | None = None) -> None:
    """Delete an uploaded system. The automatic vote is taken again without it."""
    if discard_uploaded(system):
        vote_if_untrained(system.corpus, author)


def discard_uploaded(system: System) -> list[Run]:
    """Delete an uploaded system and the automatic votes that count it, and give those. Call it in a transaction."""
    votes = list(system.combined_in.filter(automatic=True, corpus=system.corpus_id).defer("weights"))
    cancel_jobs([key for vote in votes for key in _jobs_of(vote)])
    lock(system.corpus_id)
    for vote in votes:
        _discard_run(vote)
    uploaded = System.objects.filter(pk=system.pk, run=None)
    _refuse_if_combined(uploaded, system.corpus_id)
    uploaded.update(corpus=new_bin())
    return votes


def _jobs_of(run: Run) -> list[int]:
    studies = run.studies.values_list("job", flat=True)
    trials = run.inquiries.filter(run=None).values_list("job", flat=True)
    return [key for key in (run.job_id, run.answering_id, *studies, *trials) if key]


def _discard_run(run: Run) -> None:
    _refuse_if_combined(run.systems.all(), run.corpus_id)
    deleted = new_bin([run.folder])
    Job.objects.filter(pk__in=_jobs_of(run)).update(scope=deleted.folder)
    Run.objects.filter(pk=run.pk).update(corpus=deleted)
    run.systems.update(corpus=deleted)
    Inquiry.objects.filter(run=run).update(base=run)  # it is found through its base
    run.answer_requests.all().delete()
    for reference in references_to(Run):
        if reference.remote_field.on_delete is SET_NULL:
            reference.model._base_manager.filter(**{reference.name: run}).update(**{reference.name: None})


def _refuse_if_combined(systems: QuerySet[System], corpus_id: int) -> None:
    """The caller holds the corpus, without which no combination starts."""
    combining = Ingredient.objects.filter(system__in=systems, run__corpus=corpus_id).values_list("run", flat=True)
    if runs := ", ".join(map(str, sorted(set(combining)))):
        raise ValidationError(f"Runs that combine these answers must be deleted first: {runs}.", code="conflict")
