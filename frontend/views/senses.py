"""A word's senses, and a manager's changes to them."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from adjudication.api import senses as shapes
from adjudication.editing import senses
from corpora import browse
from corpora.access import Role, corpus_for, require, visible_senses
from corpora.api.base import user_of
from corpora.models import SHARED_SENSES, Lexelt, Sense
from corpora.parameters import parse
from corpora.vocabulary import vocabulary_of
from frontend.controls import word_control
from frontend.views.shared import corpus_page


def inventory(request: HttpRequest, id: int) -> HttpResponse:
    posted = request.method == "POST"
    corpus = corpus_for(request.user, id, Role.MANAGER if posted else Role.VIEWER)
    if posted:
        given = parse(shapes.NewSenseSerializer, request.POST)
        lexelt = get_object_or_404(corpus.lexelts, pk=given.pop("word"))
        return _done(request, senses.add(user_of(request), lexelt, **given))
    wanted = request.GET.get("word")
    chosen = vocabulary_of(corpus).by_name.get(wanted) if wanted else corpus.lexelts.first()
    if chosen is None:
        raise Http404
    counts, parents = browse.summarise_words(corpus, [chosen])[0].senses, senses.parents_in(chosen)
    own = [count for count in counts if count.sense.name not in SHARED_SENSES]
    return corpus_page(
        request,
        "senses",
        corpus,
        word_control=word_control(corpus, chosen.name, every=""),
        lexelt=chosen,
        rows=[(count.sense, count.train + count.test, parents.get(count.sense.name, "")) for count in own],
        unassignables=senses.unassignables(chosen, corpus.revision).count(),
        history=senses.revisions_of(senses.listed(chosen))[:100],
    )


@require_http_methods(["GET", "POST"])
def change(request: HttpRequest, id: int, action: str) -> HttpResponse:
    """A POST makes the change. A GET says how many labels it would touch, and asks."""
    sense = get_object_or_404(visible_senses(request.user), pk=id)
    require(request.user, sense.lexelt.corpus, Role.MANAGER)
    try:
        if request.method == "POST":
            return _done(request, _make(request, sense, action))
        return _ask(request, sense, action)
    except ValidationError as refusal:
        messages.error(request, " ".join(refusal.messages))
        return _to_senses_of(sense.lexelt)


def _ask(request: HttpRequest, sense: Sense, action: str) -> HttpResponse:
    if action == "merge":
        into = parse(shapes.MergeSerializer, request.GET)["into"]
        edit = senses.merge(user_of(request), sense, into, preview=True)
    elif action in ("retire", "bring-back"):
        into, edit = "", senses.change(user_of(request), sense, preview=True, retired=action == "retire")
    else:
        return _to_senses_of(sense.lexelt)
    if not any(edit.senses.values()):
        return _to_senses_of(sense.lexelt)
    return corpus_page(request, "sense_change", edit.corpus, sense=sense, action=action, into=into, edit=edit)


def _make(request: HttpRequest, sense: Sense, action: str) -> senses.Edit:
    user, posted = user_of(request), request.POST
    match action:
        case "edit":
            typed = {name: posted.get(name, "").replace("\r\n", "\n") for name in ("definition", "parent", "examples")}
            examples = [line for line in typed["examples"].splitlines() if line.strip()]
            given = parse(shapes.SenseChangeSerializer, typed | {"examples": examples})
            values: dict[str, Any] = {"definition": "", "parent": ""} | given
            return senses.change(user, sense, **values)
        case "retire" | "bring-back":
            return senses.change(user, sense, retired=action == "retire")
        case "merge":
            return senses.merge(user, sense, **parse(shapes.MergeSerializer, posted))
        case "split":
            rows = zip(posted.getlist("id"), posted.getlist("definition"), strict=False)
            parts = [parse(shapes.PartSerializer, {"id": id, "definition": text}) for id, text in rows if id or text]
            return senses.split(user, sense, parts)
    raise Http404


def _done(request: HttpRequest, edit: senses.Edit) -> HttpResponse:
    messages.success(request, str(edit))
    return _to_senses_of(edit.lexelt)


def _to_senses_of(lexelt: Lexelt) -> HttpResponse:
    return redirect(reverse("senses", args=[lexelt.corpus_id], query={"word": lexelt.name}))
