"""Having a run answer the instances that were added after it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from corpora.access import Role
from ensemble.runs.additions import launch_answering
from ensemble.runs.launching import run_for
from frontend.views.shared import is_htmx, refresh, run_page
from jobs.progress import progress_of


def answer(request: HttpRequest, id: int) -> HttpResponse:
    """Start the job on a POST. A GET is the page asking how far it is."""
    run = run_for(request.user, id, Role.MANAGER if request.method == "POST" else Role.VIEWER)
    if request.method == "POST":
        launch_answering(run)
    elif is_htmx(request):
        if run.answering and run.answering.active:
            return run_page(request, "parts/answering", run, answering=progress_of(run.answering))
        return refresh()
    return redirect("run", id)
