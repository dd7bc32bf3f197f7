"""What the views have in common."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from corpora.access import Role, includes, role_in
from corpora.models import Corpus
from ensemble.models import Run
from ensemble.predictions.late import can_answer_late, note_on_late
from ensemble.predictions.results import Results
from frontend.navigation import navigation_of
from jobs import lifecycle
from jobs.models import Job
from jobs.progress import progress_of

PAGE_SIZE = 50


def is_htmx(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def refresh() -> HttpResponse:
    """Tell htmx to load the whole page again."""
    return HttpResponse(headers={"HX-Refresh": "true"})


def page_of(request: HttpRequest, items: Any, size: int = PAGE_SIZE) -> Page[Any]:
    return Paginator(items, size).get_page(request.GET.get("page"))


def corpus_page(request: HttpRequest, template: str, corpus: Corpus, status: int = 200, **context: Any) -> HttpResponse:
    """Render a page of a corpus, which knows what its reader may do there."""
    role = role_in(request.user, corpus)
    rights = {"can_manage": includes(role, Role.MANAGER), "can_decide": includes(role, Role.ADJUDICATOR)}
    return render(request, f"frontend/{template}.html", {"corpus": corpus, **rights, **context}, status=status)


def run_page(request: HttpRequest, template: str, run: Run, **context: Any) -> HttpResponse:
    """Render a page of a run, with the way to its other pages."""
    if run.job.finished and not is_htmx(request):
        results = Results(run)
        context["navigation"] = navigation_of(request, results, role_in(request.user, run.corpus))
        context |= _on_late_instances(results)
    return corpus_page(request, template, run.corpus, run=run, **context)


def _on_late_instances(results: Results) -> dict[str, Any]:
    """Every page of a run says which instances it predates, and offers to answer them."""
    answering = results.run.answering
    return {
        "late": note_on_late(results),
        "answerable": can_answer_late(results),
        "answering": progress_of(answering) if answering else None,
    }


def change_job(job: Job | None, action: str) -> None:
    if job is None or action not in ("cancel", "retry"):
        raise Http404
    if action == "cancel":
        lifecycle.cancel(job)
    else:
        lifecycle.retry(job)
