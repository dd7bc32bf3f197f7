from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe

from adjudication import decisions
from adjudication.api import NewDecisionSerializer
from adjudication.models import Decision
from adjudication.queue import choices_for, waiting
from corpora.access import Role, corpus_for, instance_for
from corpora.api.base import user_of
from corpora.gold import gold_of
from corpora.parameters import parse
from ensemble.disagreements import describe
from ensemble.models import Run
from ensemble.query import FilterSerializer, Query, parse_query
from ensemble.reports.catalogue import results_of
from ensemble.results import Results
from ensemble.runs import run_for
from frontend.controls import controls
from frontend.views.shared import corpus_page, is_htmx, page_of, run_page


def _decide(request: HttpRequest, instance_id: Any, run: Run | None) -> Decision:
    """A sense's button decides with that sense and any that are ticked."""
    posted = request.POST.dict() | {"instance": instance_id, "senses": request.POST.getlist("senses")}
    given = parse(NewDecisionSerializer, posted)
    instance = instance_for(request.user, given["instance"])
    return decisions.decide(user_of(request), instance, given["senses"], given["reason"], run, given.get("seen"))


def queue(request: HttpRequest, id: int) -> HttpResponse:
    run, query = run_for(request.user, id, Role.ADJUDICATOR), parse_query(FilterSerializer, request.GET)
    results, error = results_of(run, query), ""
    mine = decisions.visible_decisions(request.user).filter(run=run, undone_by=None, revision__author=request.user.pk)
    skipped = int(text) if (text := request.POST.get("skipped", "")[:9]).isdecimal() else 0
    try:
        if "skip" in request.POST:
            skipped += 1
        elif "undo" in request.POST:
            if undone := mine.filter(pk=request.POST["undo"][:18] if request.POST["undo"].isdecimal() else 0).first():
                decisions.undo(user_of(request), undone)
                skipped = _place_of(results, query, undone, skipped)
        elif request.method == "POST":
            _decide(request, request.POST.get("instance"), run)
    except ValidationError as refusal:
        error = " ".join(refusal.messages)
    run.corpus.refresh_from_db(fields=["revision"])
    rows = waiting(results, query)
    skipped = skipped if skipped < len(rows) else 0
    context = {"error": error, "skipped": skipped, "left": len(rows), "decided": mine.count(), "last": mine.first()}
    for case in describe(results, query, rows[skipped : skipped + 1]):
        backers = {camp.sense.name: camp.labels for camp in case.camps}
        choices = choices_for(case.instance.lexelt, run.corpus.revision, case.instance, backers)
        gold = gold_of([case.instance], run.corpus.revision).get(case.instance.pk, [])
        context |= {"case": case, "instance": case.instance, "choices": choices, "gold": gold}
    if is_htmx(request):
        return run_page(request, "parts/card", run, **context)
    menus = controls(results, ("word", "pos", "split"), asdict(query), scores=False)
    return run_page(request, "queue", run, tab="queue", controls=menus, **context)


def _place_of(results: Results, query: Query, decision: Decision, otherwise: int) -> int:
    queued = results.rows.instances[waiting(results, query)].tolist()
    return int(queued.index(decision.instance_id)) if decision.instance_id in queued else otherwise


def _back(request: HttpRequest, instance_id: int) -> HttpResponse:
    came_from = request.headers.get("Referer", "")
    known = url_has_allowed_host_and_scheme(came_from, request.get_host())
    return redirect(came_from if known else reverse("instance", args=[instance_id]))


@require_POST
def decide(request: HttpRequest, id: int) -> HttpResponse:
    messages.success(request, f"Saved as gold revision {_decide(request, id, None).revision.number}.")
    return _back(request, id)


@require_POST
def undo(request: HttpRequest, id: int) -> HttpResponse:
    decision = get_object_or_404(decisions.visible_decisions(request.user), pk=id)
    decisions.undo(user_of(request), decision)
    messages.success(request, f"Revision {decision.revision.number} is undone.")
    return _back(request, decision.instance_id)


@require_safe
def history(request: HttpRequest, id: int) -> HttpResponse:
    corpus = corpus_for(request.user, id)
    found, run = decisions.visible_decisions(request.user).filter(revision__corpus=corpus), None
    if (key := request.GET.get("run", "")[:18]).isdecimal():
        run = get_object_or_404(corpus.runs, pk=key)
        found = found.filter(pk__in=decisions.used_by(run))
    return corpus_page(request, "gold", corpus, page=page_of(request, found), used_by=run)
