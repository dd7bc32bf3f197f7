"""Accepting a run's confident answers in bulk, and undoing that."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from adjudication.api.acceptances import NewAcceptanceSerializer
from adjudication.judging import acceptance
from corpora.access import Role
from corpora.api.base import user_of
from corpora.models import Revision
from corpora.parameters import parse
from ensemble.runs.launching import run_for
from frontend.views.shared import run_page

_LISTED = 50


def listed(acceptances: QuerySet[Revision]) -> list[tuple[Revision, int]]:
    """The latest of them, each with how many of its labels stand."""
    return [(each, len(acceptance.standing_labels(each))) for each in acceptances[:_LISTED]]


def accept(request: HttpRequest, id: int) -> HttpResponse:
    run = run_for(request.user, id, Role.MANAGER)
    if request.method == "POST":
        given = parse(NewAcceptanceSerializer, request.POST.dict() | {"run": id})
        made = acceptance.accept(user_of(request), run, given["min_confidence"], given["precision"])
        messages.success(
            request, f"{made.labels.count():,} answers are model-labelled, as gold revision {made.number}."
        )
        return redirect("accept", id)
    candidates = acceptance.Candidates(run)
    offers = [offer for offer in map(candidates.offer, acceptance.THRESHOLDS) if offer.instances]
    earlier = listed(acceptance.acceptances(run.corpus))
    context = {"offers": offers, "fewest": acceptance.FEWEST_CHECKED, "acceptances": earlier}
    return run_page(request, "models/accept", run, **context)


@require_POST
def undo(request: HttpRequest, id: int) -> HttpResponse:
    found = get_object_or_404(acceptance.visible_acceptances(request.user), pk=id)
    cleared = acceptance.undo_acceptance(user_of(request), found)
    messages.success(request, f"Revision {found.number} is undone. Labels cleared: {cleared:,}.")
    return redirect("gold", found.corpus_id)
