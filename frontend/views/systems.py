"""A corpus's systems, uploaded and trained, and combining them."""

from itertools import groupby

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from corpora.access import Role, corpus_for, visible_corpora
from corpora.api.base import user_of
from corpora.fields import filter_menu
from corpora.parameters import parse
from ensemble.api.serializers import NewCombinationSerializer
from ensemble.combiners import COMBINERS
from ensemble.combiners.weights import LEVELS
from ensemble.models import System
from ensemble.runs.combining import combinable, has_held_out, launch_combination
from ensemble.runs.deleting import delete_uploaded
from ensemble.runs.launching import finished_runs
from frontend.views.shared import corpus_page


def systems(request: HttpRequest, id: int) -> HttpResponse:
    corpus = corpus_for(request.user, id, Role.MANAGER if request.method == "POST" else Role.VIEWER)
    error = ""
    chosen = request.POST.getlist("systems")
    if request.method == "POST":
        try:
            given = parse(NewCombinationSerializer, request.POST.dict() | {"corpus": id, "systems": chosen})
            del given["corpus"]
            return redirect("run", launch_combination(corpus, user_of(request), **given).pk)
        except ValidationError as refusal:
            error = " ".join(refusal.messages)
    found = sorted(combinable(corpus), key=lambda system: (system.run_id is not None, -(system.run_id or 0)))
    groups = [
        (run, [(system, has_held_out(system), str(system.pk) in chosen) for system in own])
        for run, own in groupby(found, key=lambda system: system.run)
    ]
    return corpus_page(
        request,
        "systems",
        corpus,
        groups=groups,
        uploaded=[system for system in found if system.run_id is None],
        latest=finished_runs(corpus).first(),
        combiners=COMBINERS,
        levels=LEVELS,
        sets=filter_menu(corpus),
        error=error,
    )


@require_POST
def delete(request: HttpRequest, id: int) -> HttpResponse:
    system = get_object_or_404(System, pk=id, run=None, corpus__in=visible_corpora(request.user))
    corpus_for(request.user, system.corpus_id, Role.MANAGER)
    delete_uploaded(system, user_of(request))
    return redirect("systems", system.corpus_id)
