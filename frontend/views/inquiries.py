"""Asking a language model about a run's instances, and trying a prompt first."""

from dataclasses import replace

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from corpora.access import Role, require
from corpora.api.base import user_of
from ensemble.inquiries import launching
from ensemble.inquiries.terms import Terms
from ensemble.inquiries.trials import describe_trial
from ensemble.models import Run
from ensemble.runs.launching import run_for
from frontend.forms.language_models import AskForm
from frontend.views.shared import change_job, is_htmx, refresh, run_page
from jobs.progress import progress_of


def ask(request: HttpRequest, id: int) -> HttpResponse:
    run = launching.base_of(run_for(request.user, id, Role.MANAGER))
    form = AskForm(run.corpus, request.POST if request.method == "POST" else None, _starting_terms(request, run))
    estimate = None
    try:
        if form.is_valid() and is_htmx(request):
            estimate = launching.estimate(run, *form.chosen())
        elif form.is_valid():
            inquiry = launching.launch_inquiry(run, user_of(request), *form.chosen(), trial="trial" in request.POST)
            return redirect("trial", inquiry.pk) if inquiry.is_trial else redirect("run", inquiry.run_id)
    except ValidationError as refusal:
        form.add_error(None, refusal)
    if is_htmx(request):
        return render(request, "frontend/models/estimate.html", {"form": form, "estimate": estimate})
    if not form.endpoints:
        return redirect("corpus-endpoints", run.corpus_id)
    latest = run.inquiries.filter(endpoint__in=form.endpoints).first()
    form.initial["endpoint"] = latest and latest.endpoint_id
    campaigns = run.corpus.campaigns.exclude(guidelines="").only("name", "corpus")
    return run_page(request, "models/ask", run, form=form, campaigns=campaigns)


def _starting_terms(request: HttpRequest, run: Run) -> Terms:
    """The corpus's latest, with the usual prompt or a campaign's guidelines if a link asks for them."""
    terms = launching.latest_terms(run)
    if "usual" in request.GET:
        terms = replace(terms, prompt=Terms.prompt)
    if (key := request.GET.get("campaign", "")[:18]).isdecimal():
        terms = replace(terms, guidelines=get_object_or_404(run.corpus.campaigns, pk=key).guidelines)
    return terms


def trial(request: HttpRequest, id: int) -> HttpResponse:
    inquiry = get_object_or_404(launching.visible_inquiries(request.user), pk=id, run=None)
    require(request.user, inquiry.base.corpus, Role.MANAGER)
    if request.method == "POST":
        change_job(inquiry.job, request.POST.get("action", "cancel"))
        return redirect("trial", id)
    if is_htmx(request) and not inquiry.job.active:
        return refresh()
    context = {"inquiry": inquiry, "progress": progress_of(inquiry.job)}
    if is_htmx(request):
        return render(request, "frontend/models/trial_progress.html", context)
    tried = describe_trial(inquiry)
    labelled = [each for each in tried if each.gold]
    counts = {
        "answered": sum(each.sense is not None for each in tried),
        "labelled": len(labelled),
        "right": sum(each.is_right for each in labelled),
        "ensemble_right": sum(each.ensemble_is_right for each in labelled),
    }
    return run_page(request, "models/trial", inquiry.base, tried=tried, counts=counts, **context)
