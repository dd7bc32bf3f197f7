"""An adjudicator's pages: the quick queue, conflicts, suspect gold, and the history of decisions."""

from dataclasses import asdict, replace

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe

from adjudication.access import campaign_for
from adjudication.api.decisions import NewDecisionSerializer, QueueOrderSerializer
from adjudication.api.serializers import SuspectQuerySerializer
from adjudication.campaigns.suspects import describe_suspects, rank_suspects, usual_split
from adjudication.judging import decisions, settled
from adjudication.judging.acceptance import acceptances
from adjudication.judging.queue import QUEUE_ORDERS
from corpora.access import Role, corpus_for, instance_for
from corpora.api.base import user_of
from corpora.parameters import parse
from ensemble.predictions.filters import Filters, FilterSerializer, parse_filters
from ensemble.reports.catalogue import results_of
from ensemble.runs.launching import run_for
from frontend.controls import Control, controls, grouping_controls
from frontend.groups import Groups
from frontend.screens.deciding import ConflictScreen, QueueScreen
from frontend.views.acceptances import listed
from frontend.views.campaigns import campaign_page
from frontend.views.shared import corpus_page, page_of, run_page


def queue(request: HttpRequest, id: int) -> HttpResponse:
    run = run_for(request.user, id, Role.ADJUDICATOR)
    filters = parse_filters(FilterSerializer, request.GET)
    screen = QueueScreen(user_of(request), run, filters, **parse(QueueOrderSerializer, request.GET))
    if request.method == "POST":
        return screen.reply(request)
    menus = controls(screen.results, ("word", "pos", "field", "split", "min_dissenters"), asdict(filters), scores=False)
    for menu in menus:
        if menu.name == "split" and len(menu.choices) > 2:
            menu.choices[0] = "", "All but the test"
    menus.insert(0, Control("order", "Order", QUEUE_ORDERS, screen.order))
    shown = {menu.name for menu in menus}
    linked = [(name, value) for name, value in request.GET.items() if name not in shown]
    narrowed = replace(filters, min_dissenters=None).narrowed  # that one has its menu
    return run_page(request, "queue", run, controls=menus, linked=linked, narrowed=narrowed)


def conflicts(request: HttpRequest, id: int) -> HttpResponse:
    campaign = campaign_for(request.user, id, Role.ADJUDICATOR)
    if request.method == "POST":
        return ConflictScreen(user_of(request), campaign).reply(request)
    return campaign_page(request, "conflicts", campaign)


@require_safe
def suspects(request: HttpRequest, id: int) -> HttpResponse:
    run, filters = run_for(request.user, id), parse(SuspectQuerySerializer, request.GET)
    results = results_of(run, Filters(revision="latest"))
    split = filters.setdefault("split", usual_split(results))
    try:
        rows = rank_suspects(results, **filters)
        page, groups, refusal = page_of(request, rows, 25), Groups.of_rows(run.corpus, filters, rows), ""
    except ValidationError as error:  # the menus stay, as the other split may have suspects
        page, groups, refusal = page_of(request, []), Groups(), error.messages[0]
    found = [] if refusal else describe_suspects(results, page.object_list)  # type: ignore[arg-type]
    menus = controls(results, ("word", "pos", "field"), filters, scores=False)
    menus += grouping_controls(run.corpus, filters.get("by", ""))
    if results.scope("test").any() and results.scope("train").any():
        menus.insert(0, Control("split", "Split", [("train", "Training"), ("test", "Test")], split))
    context = {
        "page": page,
        "suspects": groups.heading(page, found),
        "controls": menus,
        "split": split,
        "refusal": refusal,
    }
    return run_page(request, "campaigns/suspects", run, groups=groups, **context)


def _back(request: HttpRequest, instance_id: int) -> HttpResponse:
    came_from = request.headers.get("Referer", "")
    known = url_has_allowed_host_and_scheme(came_from, request.get_host())
    return redirect(came_from if known else reverse("instance", args=[instance_id]))


@require_POST
def decide(request: HttpRequest, id: int) -> HttpResponse:
    """A sense's button decides with that sense and any that are ticked."""
    posted = request.POST.dict() | {"instance": id, "senses": request.POST.getlist("senses")}
    instance, given = instance_for(request.user, id), parse(NewDecisionSerializer, posted)
    decision = decisions.decide(user_of(request), instance, given["senses"], given["reason"], seen=given.get("seen"))
    messages.success(request, f"Saved as gold revision {decision.revision.number}.")
    return _back(request, id)


@require_POST
def undo(request: HttpRequest, id: int) -> HttpResponse:
    decision = get_object_or_404(decisions.visible_decisions(request.user), pk=id)
    decisions.undo(user_of(request), decision)
    kept = decisions.standing(decision.revision.corpus).filter(revision=decision.revision).count()
    note = f" Left as they are, as their gold has changed again: {kept:,}." if kept else ""
    messages.success(request, f"Revision {decision.revision.number} is undone.{note}")
    return _back(request, decision.instance_id)


@require_safe
def history(request: HttpRequest, id: int) -> HttpResponse:
    corpus = corpus_for(request.user, id)
    found, run = settled.ever_settled(corpus), None
    if (key := request.GET.get("run", "")[:18]).isdecimal():
        run = get_object_or_404(corpus.runs, pk=key)
        found = settled.used_by(run)
    page = page_of(request, found)
    rows = settled.describe(corpus, list(page))
    accepted = listed(acceptances(corpus))
    return corpus_page(request, "gold", corpus, page=page, rows=rows, used_by=run, acceptances=accepted)
