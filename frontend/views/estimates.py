"""The judges' distributions: a corpus's page of them, gold from them, and a run's scores against them."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from adjudication.api.estimates import NewEstimatedGoldSerializer, SoftScoreQuerySerializer
from adjudication.estimates import scores
from adjudication.estimates.labels import SoftLabel, soft_labels
from adjudication.judging import estimated_gold
from corpora.access import Role, corpus_for, includes, role_in
from corpora.api.base import user_of
from corpora.formats.parts.errors import counted
from corpora.formats.records import LABEL_SOURCES
from corpora.gold.revisions import gold_of, sources_of
from corpora.models import Corpus, Instance, prefetch_text
from corpora.parameters import parse
from corpora.vocabulary import senses_at, vocabulary_of, word_named
from ensemble.predictions.filters import parse_filters
from ensemble.reports.scope import NothingToShow
from ensemble.runs.launching import run_for
from frontend.controls import controls, word_control
from frontend.views.acceptances import listed
from frontend.views.shared import corpus_page, page_of, run_page


def estimates(request: HttpRequest, id: int) -> HttpResponse:
    if request.method == "POST":
        return _accept(request, corpus_for(request.user, id, Role.MANAGER))
    corpus, word = corpus_for(request.user, id), request.GET.get("word", "")
    labels = soft_labels(corpus)
    lexelt = word_named(corpus, word).pk if word else None
    shown = [label for label in labels if lexelt in (None, label.lexelt)]
    page = page_of(request, sorted(shown, key=lambda label: max(label.probabilities.values())))
    words = [vocabulary_of(corpus).by_key[key].name for key in {label.lexelt for label in labels}]
    context = {
        "judged": len(labels),
        "judgements": sum(label.given.total() for label in labels),
        "controls": [word_control(corpus, word, words)],
        "page": page,
        "rows": list(_rows(corpus, list(page))),
        "replace": request.GET.get("replace") == "true",
        "estimated": listed(estimated_gold.acceptances(corpus)),
    }
    if labels and includes(role_in(request.user, corpus), Role.MANAGER):
        candidates = estimated_gold.Candidates(corpus, bool(context["replace"]))
        context["offers"] = [candidates.offer(threshold) for threshold in estimated_gold.THRESHOLDS]
    return corpus_page(request, "estimates", corpus, 200, **context)


def _rows(corpus: Corpus, labels: list[SoftLabel]) -> Iterator[dict[str, Any]]:
    found = Instance.objects.select_related("lexelt").prefetch_related(prefetch_text())
    instances = found.in_bulk([label.instance for label in labels])
    senses = senses_at(corpus, corpus.revision)
    gold, sources = gold_of(instances.values(), corpus.revision), sources_of(instances, corpus.revision)
    for label in labels:
        ranked = sorted(label.probabilities, key=label.probabilities.__getitem__, reverse=True)
        shown = [own for own in ranked if own in label.given or own == ranked[0]]  # the likeliest may have no vote
        yield {
            "instance": instances[label.instance],
            "answers": [([senses[key] for key in own], label.given[own], label.probabilities[own]) for own in shown],
            "has_choice": label.has_choice,
            "gold": gold.get(label.instance, []),
            "source": LABEL_SOURCES.get(sources.get(label.instance, "")),
        }


def _accept(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    given = parse(NewEstimatedGoldSerializer, request.POST.dict() | {"corpus": corpus.pk})
    made = estimated_gold.accept(
        user_of(request), corpus, given["min_probability"], given["instances"], given["replace"]
    )
    messages.success(request, f"{counted(given['instances'], 'instance')} labelled, as gold revision {made.number}.")
    return redirect("estimates", corpus.pk)


@require_POST
def undo(request: HttpRequest, id: int) -> HttpResponse:
    found = get_object_or_404(estimated_gold.visible_acceptances(request.user), pk=id)
    count = estimated_gold.undo(user_of(request), found)
    messages.success(request, f"Revision {found.number} is undone. Labels taken back: {count:,}.")
    return redirect("estimates", found.corpus_id)


@require_safe
def soft_scores(request: HttpRequest, id: int) -> HttpResponse:
    run = run_for(request.user, id)
    if not run.job.finished:
        return redirect("run", id)
    scope = scores.soft_scope(run, parse_filters(SoftScoreQuerySerializer, request.GET))
    try:
        tables, empty = scores.soft_score_tables(scope), ""
    except NothingToShow as nothing:
        tables, empty = [], nothing.messages[0]
    menus = controls(scope.results, scores.FILTERS, asdict(scope.filters), scores=True)
    download = reverse("api:runs-soft-scores", args=[id])
    return run_page(
        request,
        "report",
        run,
        title="Against the judges",
        tables=tables,
        empty=empty,
        controls=menus,
        download=download,
    )
