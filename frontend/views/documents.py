"""A corpus's documents: their list, and one of them to read and to decide in."""

import json
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from rest_framework import serializers

from adjudication.editing.splits import kept_from_models
from adjudication.judging import decisions
from corpora.access import Role, corpus_for, instance_for
from corpora.api.base import KeyField, user_of
from corpora.documents import openings_of, pieces_by_document, text_around
from corpora.models import Corpus, Instance
from corpora.parameters import parse
from ensemble.models import Run
from ensemble.predictions import fields
from ensemble.runs.launching import finished_runs
from frontend.controls import Control, field_controls
from frontend.direction import direction_of
from frontend.reading.marks import marks_for, page_html
from frontend.reading.shading import BANDS, Shading
from frontend.reading.votes import options_for
from frontend.views.shared import corpus_page, page_of

_ORDERS = [("", "Name"), ("doubt", "Least consensus")]


class _Query(serializers.Serializer[Any]):
    run = KeyField(required=False)
    search = serializers.CharField(default="", max_length=200)
    split = serializers.ChoiceField(Instance.Split.choices, default="")
    field = serializers.CharField(default="", max_length=320)
    sort = serializers.ChoiceField(_ORDERS, default="")


class _Act(serializers.Serializer[Any]):
    """What outbox.js sends."""

    action = serializers.ChoiceField(["", "answer", "undo"], default="")
    card = KeyField(default=0)
    senses = serializers.ListField(child=serializers.CharField(), default=list, max_length=100)
    seen = KeyField(default=None)
    receipt = KeyField(default=0)


def _shown_run(request: HttpRequest, corpus: Corpus) -> Run | None:
    """The one asked for, or else the latest that was trained, as a combination may leave a split unanswered."""
    runs = finished_runs(corpus)
    if key := parse(_Query, request.GET).get("run"):
        return get_object_or_404(runs, pk=key)
    return runs.filter(kind=Run.Kind.TRAINING).first() or runs.first()


def _run_menu(corpus: Corpus, run: Run | None) -> list[Control]:
    choices = [(str(each.pk), f"Run {each.pk}: {each.title}") for each in finished_runs(corpus)]
    return [Control("run", "Shaded by", choices, str(run.pk))] if run else []


@require_safe
def documents(request: HttpRequest, id: int) -> HttpResponse:
    corpus, given = corpus_for(request.user, id), parse(_Query, request.GET)
    run, pieces = _shown_run(request, corpus), pieces_by_document(corpus)
    shading = Shading(corpus, run)
    wanted = fields.matching(corpus, given["field"]) if given["field"] else np.ones(len(shading.blind), bool)
    if given["split"]:
        wanted &= shading.rows.splits == given["split"]
    summaries = shading.summarise([*pieces], wanted)
    names = [name for name in summaries if name and given["search"].casefold() in name.casefold()]
    if given["sort"]:
        names.sort(key=lambda name: -summaries[name].doubtful / summaries[name].targets)
    page = page_of(request, names, 25)
    firsts = [pieces[name][0] for name in page]
    lines = zip(page, firsts, openings_of(firsts), strict=True)
    menus = [
        *_run_menu(corpus, run),
        Control("split", "Split", [("", "All"), *Instance.Split.choices], given["split"]),
        *field_controls(corpus, given["field"]),
        *([Control("sort", "Sort by", [*_ORDERS], given["sort"])] if run else []),
    ]
    return corpus_page(
        request,
        "documents/list",
        corpus,
        page=page,
        listed=[(name, first.instance, opening, summaries[name]) for name, first, opening in lines],
        has_documents=any(pieces),
        shown_run=run,
        bands=BANDS,
        controls=menus,
        search=given["search"],
    )


@never_cache  # Back must not show marks from before a decision
def document(request: HttpRequest, id: int) -> HttpResponse:
    """The document of an instance, open at that instance unless a page is asked for."""
    instance = instance_for(request.user, id, Role.ADJUDICATOR if request.method == "POST" else Role.VIEWER)
    corpus = instance.lexelt.corpus
    run = _shown_run(request, corpus)
    if request.method == "POST":
        return _reply(request, corpus, run)
    text = text_around(corpus, instance)
    page = Paginator(text.edges[1:], 1).get_page(request.GET.get("page") or text.page_of(id))
    marks = marks_for(Shading(corpus, run), [target.instance for target in text.targets_on(page.number)])
    return corpus_page(
        request,
        "documents/read",
        corpus,
        instance=instance,
        page=page,
        text=page_html(text, page.number, marks, f"?run={run.pk}" if run else ""),
        direction=direction_of(instance),
        opened="" if "page" in request.GET else f"t{id}",
        shown_run=run,
        bands=BANDS,
        controls=_run_menu(corpus, run),
    )


@never_cache
@require_safe
def votes(request: HttpRequest, id: int) -> HttpResponse:
    """The panel of one target."""
    instance = instance_for(request.user, id)
    corpus = instance.lexelt.corpus
    is_blind = id in kept_from_models(corpus, [id])
    run = None if is_blind else _shown_run(request, corpus)
    options = options_for(corpus, instance, run)
    return corpus_page(
        request,
        "documents/votes",
        corpus,
        instance=instance,
        blind=is_blind,
        shown_run=run,
        options=options,
        consensus=next((option for option in options if option.is_consensus), None),
        voters=sum(len(option.voters) for option in options),
    )


def _reply(request: HttpRequest, corpus: Corpus, run: Run | None) -> JsonResponse:
    """Carry out a decision or its undoing, and say how its target now stands."""
    try:
        act = _Act(data=json.loads(request.body))
    except ValueError:
        act = _Act(data=None)
    if not act.is_valid():
        return JsonResponse({"error": "The server could not read that request."}, status=400)
    given, user = act.validated_data, user_of(request)
    instance = Instance.objects.filter(lexelt__corpus=corpus, pk=given["card"]).select_related("lexelt").first()
    if instance is None:
        return JsonResponse({"error": f"That instance is not in {corpus.name}."} if given["action"] else {})
    reply: dict[str, Any] = {}
    try:
        if given["action"] == "answer":
            advised_by = None if kept_from_models(corpus, [instance.pk]) else run
            reply["receipt"] = decisions.decide(user, instance, given["senses"], "", advised_by, given["seen"]).pk
        elif made := decisions.standing(corpus).filter(revision__author=user, pk=given["receipt"]).first():
            decisions.undo(user, made)
    except ValidationError as refusal:
        reply["error"] = " ".join(refusal.messages)
    corpus.refresh_from_db(fields=["revision"])
    return JsonResponse(reply | vars(marks_for(Shading(corpus, run), [instance.pk])[instance.pk]))
