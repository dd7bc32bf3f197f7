"""A run's own pages: its progress, details, export and studies."""

import shlex
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts.tokens import create_token
from corpora.access import Role
from corpora.api.base import user_of
from corpora.exports import download
from corpora.parameters import parse
from ensemble.learning.config import OPTIONS
from ensemble.predictions.exports import ExportSerializer, export_predictions
from ensemble.predictions.filters import Filters
from ensemble.reports.catalogue import results_of
from ensemble.reports.tables import query_string
from ensemble.runs import deleting, launching
from ensemble.runs.studies import KINDS, launch_study
from frontend.controls import controls
from frontend.views.reports import report
from frontend.views.shared import change_job, is_htmx, refresh, run_page
from jobs.progress import progress_of


@require_safe
def run(request: HttpRequest, id: int) -> HttpResponse:
    found = launching.run_for(request.user, id)
    if is_htmx(request) and not found.job.active:
        return refresh()
    if found.job.finished:
        return report(request, id, "leaderboard")
    return run_page(request, "parts/progress" if is_htmx(request) else "run", found, progress=progress_of(found.job))


@require_safe
def details(request: HttpRequest, id: int) -> HttpResponse:
    found = launching.run_for(request.user, id)
    options = {option.name: option for option in OPTIONS}

    def describe(name: str, value: Any) -> tuple[str, str]:
        labels = dict(options[name].choices) if name in options else {}
        if isinstance(value, bool):
            value = "yes" if value else "no"
        values = value if isinstance(value, list) else [value]
        text = ", ".join(labels.get(str(each), str(each)) for each in values)
        return options[name].label if name in options else name.replace("_", " ").capitalize(), text or "none"

    settings = [describe(name, value) for name, value in found.config.items()]
    return run_page(request, "run_details", found, settings=settings, progress=progress_of(found.job))


@never_cache
def export(request: HttpRequest, id: int) -> HttpResponseBase:
    found = launching.run_for(request.user, id)
    results = results_of(found, Filters())
    split = next((name for name in ("test", "train", "unlabelled") if results.scope(name).any()), "train")
    given = request.GET.dict()
    wants_file = given.pop("download", "")
    chosen = parse(ExportSerializer, {"split": split} | given)
    if wants_file:
        name = f"{found.corpus.name} run {id} {chosen['system']} {chosen['split']}"
        try:
            return download(export_predictions(results, **chosen), name, chosen["format"])
        except ValidationError as refusal:
            messages.error(request, refusal.messages[0])
    path = f"{reverse('api:runs-export', args=[id])}?{query_string({k: v or '' for k, v in chosen.items()})}"
    address = shlex.quote(request.build_absolute_uri(path))
    secret = create_token(user_of(request), f"Export of run {id}")[1] if request.method == "POST" else ""
    menus = controls(results, ["system", "split", "field"], chosen, scores=True)
    without_menu = {"system", "split"} - {menu.name for menu in menus}
    return run_page(
        request,
        "export",
        found,
        controls=menus,
        fixed=[(name, chosen[name]) for name in sorted(without_menu)],
        chosen=chosen,
        members=len(results.group()),
        may_be_partial=not all(results.asked_of(system).all() for system in results.systems.values()),
        secret=secret,
        command=f'curl -H "Authorization: Bearer {secret or "$WSDWEB_TOKEN"}" {address}',
    )


@require_POST
def act(request: HttpRequest, id: int, action: str) -> HttpResponse:
    found = launching.run_for(request.user, id, Role.MANAGER)
    if action == "delete":
        deleting.delete_run(found)
        messages.success(request, f"Run {id} is deleted.")
        return redirect("corpus", found.corpus_id)
    if action == "retrain":
        return redirect("run", launching.retrain(found, user_of(request)).pk)
    if action == "final":
        launching.mark_final(found)
    else:
        change_job(found.job, action)
    return redirect("run", id)


def study(request: HttpRequest, id: int, kind: str) -> HttpResponse:
    """Start, cancel or retry a study on a POST. A GET is the page asking how far it is."""
    found = launching.run_for(request.user, id, Role.MANAGER if request.method == "POST" else Role.VIEWER)
    if kind not in KINDS:
        raise Http404
    if request.POST.get("action") == "start":
        launch_study(found, kind)
    elif request.method == "POST":
        change_job(get_object_or_404(found.studies, kind=kind).job, request.POST.get("action", ""))
    elif is_htmx(request):
        job = get_object_or_404(found.studies, kind=kind).job
        if not job.active:
            return refresh()
        return run_page(request, "parts/progress", found, progress=progress_of(job), study=kind)
    return redirect("report", id, "studies")
