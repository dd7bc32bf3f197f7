"""A run's reports, and tables across corpora and runs."""

from dataclasses import asdict
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from corpora.access import visible_corpora
from ensemble.api.results import tables_across
from ensemble.evaluation.scorer import GRAINS
from ensemble.models import Run
from ensemble.predictions.filters import ReportQuerySerializer, parse_filters
from ensemble.reports.catalogue import REPORTS, scope_of
from ensemble.reports.fields import charted
from ensemble.reports.scope import NothingToShow, Scope
from ensemble.runs.launching import run_for, visible_runs
from ensemble.runs.studies import KINDS
from frontend.controls import controls
from frontend.leading.summary import summary_of
from frontend.views.shared import run_page
from jobs.models import Job
from jobs.progress import progress_of

MATRIX_SIDE = 40
"""The most senses or systems that a page sets against each other."""


@require_safe
def report(request: HttpRequest, id: int, name: str) -> HttpResponse:
    run = run_for(request.user, id)
    if name not in REPORTS:
        raise Http404
    if not run.job.finished:
        return redirect("run", id)
    scope = scope_of(run, parse_filters(ReportQuerySerializer, request.GET), MATRIX_SIDE)
    try:
        tables, empty = REPORTS[name].build(scope), ""
    except NothingToShow as nothing:
        tables, empty = [], nothing.messages[0]
    chosen = asdict(scope.filters) | {"split": scope.split, "revision": scope.results.revision_parameter}
    if name == "confusion" and tables:
        chosen["word"] = scope.one_word.name
    if name == "senses":
        chosen["word"], chosen["by"] = charted(scope)
        empty = "" if tables else "A chart needs a field to group by, and a word with gold or answers."
    context: dict[str, Any] = {
        "title": REPORTS[name].title,
        "tables": tables,
        "empty": empty,
        "controls": controls(scope.results, REPORTS[name].parameters, chosen, scores=True),
        "download": reverse("api:runs-report", args=[id, name]),
    }
    if name == "leaderboard":
        return run_page(request, "report_leaderboard", run, **context | summary_of(scope, tables))
    if name == "studies":
        return run_page(request, "report_studies", run, **context | _studies(scope))
    return run_page(request, "report", run, **context)


def _studies(scope: Scope) -> dict[str, Any]:
    jobs = {study.kind: study.job for study in scope.results.run.studies.select_related("job").defer("result")}
    return {
        "studies": [
            (kind, label, purpose, progress_of(jobs[kind]) if kind in jobs else None)
            for kind, (label, purpose) in KINDS.items()
            if kind not in jobs or not jobs[kind].finished
        ]
    }


@require_safe
def tables(request: HttpRequest) -> HttpResponse:
    runs: dict[int, list[Run]] = {}
    for run in visible_runs(request.user).filter(job__state=Job.State.FINISHED)[:300]:
        runs.setdefault(run.corpus_id, []).append(run)
    context = {
        "corpora": [(corpus, runs.get(corpus.pk, [])) for corpus in visible_corpora(request.user)],
        "chosen_corpora": request.GET.getlist("corpus"),
        "chosen_runs": request.GET.getlist("run"),
        "grains": GRAINS,
        "tables": tables_across(request.user, request.GET),
        "download": reverse("api:tables"),
    }
    return render(request, "frontend/tables.html", context)
