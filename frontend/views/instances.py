"""A run's disagreements, and one instance with its history and each system's answer."""

from dataclasses import asdict, replace
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe
from rest_framework import serializers

from adjudication.api.instances import SelectionSerializer, TargetSerializer
from adjudication.campaigns.choices import choices_for
from adjudication.editing.instances import (
    correct_target,
    last_correction,
    set_excluded,
    target_warning,
    undo_correction,
)
from adjudication.editing.splits import is_judged_blind
from corpora.access import Role, instance_for
from corpora.api.base import KeyField, user_of
from corpora.gold.revisions import history_of, sources_of
from corpora.models import Instance
from corpora.parameters import parse
from corpora.split_policy import MODEL_ADVICE
from ensemble.predictions import disagreements as cases
from ensemble.predictions.filters import Filters, FilterSerializer, ReportQuerySerializer, parse_filters
from ensemble.predictions.results import Results
from ensemble.reports.catalogue import results_of
from ensemble.reports.tables import query_string
from ensemble.runs.explanations import reasons_for, system_answers
from ensemble.runs.launching import finished_runs, run_for, usual_run
from frontend.controls import controls, grouping_controls
from frontend.groups import Groups
from frontend.views.shared import corpus_page, page_of, run_page

_MENUS = ("word", "pos", "field", "split", "min_dissenters", "among", "system", "outcome", "other", "revision", "grain")
_PAIR_MENUS = ("relation", "other_outcome")
_LINKED_FILTERS = {
    "gold": "gold is {}",
    "answer": "answer is {}",
    "oracle": "the oracle is {}",
    "labelled": "has gold: {}",
    "changed_since": "gold differs from revision {}",
    "dissenters": "exactly {} dissenters",
    "min_agreeing": "at least {} agree",
    "min_confidence": "confidence ≥ {}",
    "above_confidence": "confidence > {}",
    "max_confidence": "confidence ≤ {}",
}


@require_safe
def disagreements(request: HttpRequest, id: int) -> HttpResponse:
    run, filters = run_for(request.user, id), parse_filters(FilterSerializer, request.GET)
    if not filters.other:
        filters = replace(filters, relation="", other_outcome="")  # the menus of a pair that was just unchosen
    if not filters.narrowed:
        filters = replace(filters, min_dissenters=1)
    results = results_of(run, filters)
    rows = cases.select(results, filters)
    page, groups = page_of(request, rows, 25), Groups.of_rows(run.corpus, asdict(filters), rows)
    chosen = asdict(filters) | {"revision": results.revision_parameter, "relation": filters.pair_relation}
    menus = _MENUS + _PAIR_MENUS if filters.other else _MENUS
    linked = [
        (name, chosen[name], text.format(chosen[name]))
        for name, text in _LINKED_FILTERS.items()
        if chosen[name] not in ("", None)
    ]
    return run_page(
        request,
        "disagreements",
        run,
        tab="disagreements",
        page=page,
        cases=groups.heading(page, cases.describe(results, filters, page.object_list)),  # type: ignore[arg-type]
        groups=groups,
        has_tasks=MODEL_ADVICE.mask(results.rows.splits[rows]).any(),
        system=results.system_or_variant(filters.system),
        other=filters.other and results.system_or_variant(filters.other),
        controls=controls(results, menus, chosen, scores=False) + grouping_controls(run.corpus, filters.by),
        linked=linked,
        scoring=query_string({"run": run.pk, "revision": results.revision_parameter, "grain": results.grain}),
    )


@require_safe
def instance(request: HttpRequest, id: int) -> HttpResponse:
    found, filters = instance_for(request.user, id), parse_filters(ReportQuerySerializer, request.GET)
    corpus = found.lexelt.corpus
    run = get_object_or_404(finished_runs(corpus), pk=filters.run) if filters.run else usual_run(corpus)
    blind = run and is_judged_blind(found)
    results = results_of(run, filters) if run and not blind else None
    history = history_of(found)
    gold = history[0].senses if history else []
    answers = system_answers(results, found) if results else []
    decision = found.decisions.filter(undone_by=None).select_related("revision").first()
    return corpus_page(
        request,
        "instance",
        corpus,
        instance=found,
        selectable=found.text.replace("\r", " "),  # a browser would count CRLF as one character
        history=history,
        gold=gold,
        is_another_word=not gold and bool(sources_of([found.pk], corpus.revision)),
        undoable=decision,
        correction=last_correction(found),
        shown_run=results and run,
        blind=blind,
        scoring=results and _scoring(results, found),
        answers=answers,
        legend=dict.fromkeys(sense for answer in answers for sense, p in answer.distribution if p >= 0.05),
        choices=choices_for(found.lexelt, corpus.revision, found, advised=bool(results)),
    )


def _scoring(results: Results, found: Instance) -> dict[str, Any]:
    """What the outcomes on an instance's page are judged by, which may not be its latest gold."""
    row = int(results.rows.of(found.pk))
    return {
        "grain": results.grain,
        "gold": results.describe_gold(results.rows.instances == found.pk),
        "senses": [results.senses[sense] for sense in results.gold.senses(row)],
        "is_late": bool(results.predated[row]),
    }


class _CorrectionSerializer(serializers.Serializer[Any]):
    revision = KeyField()


@require_POST
def amend(request: HttpRequest, id: int, action: str) -> HttpResponse:
    found, user = instance_for(request.user, id, Role.MANAGER), user_of(request)
    if action == "target":
        correct_target(user, found, **parse(TargetSerializer, request.POST))
        messages.success(request, "The target is corrected.")
        if warning := target_warning(found):
            messages.warning(request, warning)
    elif action == "undo-target":
        undo_correction(user, found, **parse(_CorrectionSerializer, request.POST))
        messages.success(request, "The target is as it was before that correction.")
    elif action in ("exclude", "bring-back"):
        given = parse(SelectionSerializer, request.POST.dict() | {"instances": [id]})
        done = set_excluded(user, found.lexelt.corpus, excluded=action == "exclude", **given)
        messages.success(request, str(done))
    else:
        raise Http404
    return redirect("instance", id)


@require_safe
def reasons(request: HttpRequest, id: int, instance_id: int) -> HttpResponse:
    run = run_for(request.user, id)
    found = get_object_or_404(Instance, pk=instance_id, lexelt__corpus=run.corpus)
    if is_judged_blind(found):
        raise Http404
    try:
        context = {"reasons": reasons_for(results_of(run, Filters()), found), "instance": found, "run": run}
    except ValidationError as refusal:
        context = {"refusal": refusal.messages[0]}
    return render(request, "frontend/parts/reasons.html", context)
