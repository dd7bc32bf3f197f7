"""A corpus's dashboard, from which runs are launched."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from adjudication.api.instances import TestSplitSerializer
from adjudication.editing.splits import set_aside
from corpora import browse
from corpora.access import Role, corpus_for, role_in
from corpora.api.base import user_of
from corpora.api.serializers import WordSearchSerializer
from corpora.deletion import delete_corpus
from corpora.gold.history import first_edit_of_test_key
from corpora.models import Corpus, Lexelt
from corpora.parameters import parse
from corpora.vocabulary import WORD_ORDERS, vocabulary_of
from ensemble.learning.config import Config
from ensemble.predictions.filters import PARTS_OF_SPEECH
from ensemble.predictions.late import predated_by
from ensemble.runs import launching
from frontend.controls import MOST_IN_MENU, Control
from frontend.forms.launching import LaunchForm
from frontend.leading.standing import standing_of
from frontend.leading.steps import next_step
from frontend.leading.waiting_time import describe
from frontend.views.shared import corpus_page, is_htmx, page_of, refresh
from jobs.models import Job
from jobs.workers import live_slots


def dashboard(request: HttpRequest, id: int) -> HttpResponse:
    posted = request.method == "POST"
    corpus = corpus_for(request.user, id, Role.MANAGER if posted else Role.VIEWER)
    form = LaunchForm(corpus, request.POST if posted else None)
    if form.is_valid():
        try:
            return redirect("run", launching.launch(corpus, user_of(request), **form.choices()).pk)
        except ValidationError as refusal:
            form.add_error(None, refusal)
    search = parse(WordSearchSerializer, request.GET)
    page = page_of(request, _words(corpus, search), MOST_IN_MENU)
    return corpus_page(
        request,
        "dashboard",
        corpus,
        form=form,
        sizes=browse.split_sizes([corpus])[corpus.pk],
        excluded=browse.count_excluded(corpus),
        without_gold=browse.count_without_gold(corpus),
        lacks_test=corpus.lexelts.exclude(instances__split="test").exists(),
        page=page,
        search=search.get("search", ""),
        controls=_word_filters(corpus, search),
        words=browse.summarise_words(corpus, list(page)),
        **_runs(corpus),
        **_lead(request, corpus, form),
    )


def _lead(request: HttpRequest, corpus: Corpus, form: LaunchForm) -> dict[str, Any]:
    standing = standing_of(corpus, user_of(request))
    step = next_step(standing, role_in(request.user, corpus))
    context: dict[str, Any] = {"standing": standing, "step": step}
    if step.name == "retrain" and standing.trained:
        context["retraining_time"] = describe(form.estimator.estimate(Config.from_dict(standing.trained.config)))
    return context


def _words(corpus: Corpus, search: dict[str, str]) -> list[Lexelt]:
    """One page of words goes by name. Of thousands, the largest are the ones to see first."""
    words = vocabulary_of(corpus)
    usual = "size" if len(words.by_key) > MOST_IN_MENU else "name"
    return words.find(**search if "search" in search else {"sort": usual} | search)


def _word_filters(corpus: Corpus, search: dict[str, str]) -> list[Control]:
    words = vocabulary_of(corpus)
    if len(words.by_key) <= MOST_IN_MENU:
        return []
    parts = [(pos, label) for pos, label in PARTS_OF_SPEECH.items() if pos in words.keys_by_pos]
    orders = [("", "Best match" if "search" in search else WORD_ORDERS["size"]), ("name", WORD_ORDERS["name"])]
    return [
        Control("pos", "Part of speech", [("", "All"), *parts], search.get("pos", "")),
        Control("sort", "Sort by", orders, search.get("sort", "")),
    ]


@require_safe
def run_list(request: HttpRequest, id: int) -> HttpResponse:
    """The dashboard asks for this while a run is under way. When none is, the next step has changed too."""
    corpus = corpus_for(request.user, id)
    runs = _runs(corpus)
    if is_htmx(request) and not runs["busy"]:
        return refresh()
    return corpus_page(request, "parts/runs", corpus, **runs)


def _runs(corpus: Corpus) -> dict[str, Any]:
    found = list(corpus.runs.select_related("job", "author").defer("weights"))
    busy = any(run.job.active for run in found)
    waiting = any(run.job.state == Job.State.QUEUED for run in found)
    edited = first_edit_of_test_key(corpus)
    return {
        "runs": [(run, sum(predated_by(run).values())) for run in found],
        "busy": busy,
        "needs_worker": waiting and not live_slots(),
        "key_edited": edited,
    }


@require_POST
def set_test_split(request: HttpRequest, id: int) -> HttpResponse:
    corpus = corpus_for(request.user, id, Role.MANAGER)
    messages.success(request, str(set_aside(user_of(request), corpus, **parse(TestSplitSerializer, request.POST))))
    return redirect("corpus", id)


@require_POST
def delete(request: HttpRequest, id: int) -> HttpResponse:
    corpus = corpus_for(request.user, id, Role.MANAGER)
    if request.POST.get("confirm", "").strip() != corpus.name:
        raise ValidationError("Type the corpus's name to delete it.")
    delete_corpus(corpus)
    messages.success(request, f"{corpus.name} is deleted.")
    return redirect("home")
