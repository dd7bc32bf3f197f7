"""Tagging new text with a run's models."""

from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from accounts.rates import spend
from corpora.access import Role
from corpora.api.base import status_of, user_of
from corpora.importing import uploads
from corpora.inventories import inventories_of
from corpora.models import Sense
from corpora.text.context import Context
from corpora.vocabulary import alphabetical
from ensemble.learning.config import MEMBER_LABELS
from ensemble.runs import additions
from ensemble.runs.launching import run_for
from ensemble.runs.predictors import require_models
from ensemble.runs.tagging import Tag, Tagging, tag_text
from ensemble.runs.vocabulary import is_all_words
from frontend.controls import MOST_IN_MENU, word_control
from frontend.views.shared import run_page


@dataclass(frozen=True)
class _Shown:
    tag: Tag
    before: str
    """The text since the last target."""
    passage: Context
    camps: list[tuple[Sense, list[str]]]
    """The members' labels by the sense that they chose, the largest camp first."""


def predict(request: HttpRequest, id: int) -> HttpResponse:
    run = run_for(request.user, id)
    require_models(run)
    text, word = request.POST.get("text", "").replace("\r\n", "\n"), request.POST.get("word", "")
    words = sorted(run.words.values_list("lexelt__name", flat=True)[: MOST_IN_MENU + 1], key=alphabetical)
    has_wordnet = bool(inventories_of(run.corpus_id))
    all_words = "all_words" in request.POST if request.method == "POST" else is_all_words(run)
    context: dict[str, Any] = {
        "text": text,
        "words": words,
        "word_control": word_control(run.corpus, word, words, "Any"),
        "has_wordnet": has_wordnet,
        "all_words": all_words,
    }
    if request.method == "POST":
        try:
            spend("predict", request.user.pk, "texts to tag")
            tagging = tag_text(run, text, word, all_words=all_words)
        except ValidationError as refusal:
            return run_page(request, "predict", run, status=status_of(refusal), error=refusal.messages[0], **context)
        rest = tagging.text[tagging.tags[-1].target.span[1] :] if tagging.tags else ""
        context |= {"note": tagging.note, "found": _shown(tagging), "rest": rest}
    return run_page(request, "predict", run, **context)


def _shown(tagging: Tagging) -> list[_Shown]:
    shown, position = [], 0
    for tag in tagging.tags:
        camps: dict[str, tuple[Sense, list[str]]] = {}
        for member, sense in tag.votes:
            camps.setdefault(sense.name, (sense, []))[1].append(MEMBER_LABELS[member])
        passage, (start, end) = tag.target.context(), tag.target.span
        shown.append(
            _Shown(tag, tagging.text[position:start], passage, sorted(camps.values(), key=lambda c: -len(c[1])))
        )
        position = end
    return shown


@require_POST
def add_text(request: HttpRequest, id: int) -> HttpResponse:
    run = run_for(request.user, id, Role.MANAGER)
    require_models(run)
    sent, paths = request.FILES.getlist("files"), request.POST.getlist("paths")
    received = uploads.receive(user_of(request), sent, run.corpus, paths, "text")
    additions.confirm(received, uploads.Choices(), run.pk)
    return redirect("upload", received.pk)
