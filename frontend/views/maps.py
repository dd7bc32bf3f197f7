"""A word's map: its uses as points and as clusters, the lines of those that are chosen, and labelling them."""

from typing import Any

import numpy as np
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe
from rest_framework import serializers

from adjudication.answers import NOT_THIS_WORD
from adjudication.api.maps import MapLabelSerializer
from adjudication.editing.from_map import label_from_map
from adjudication.judging import decisions
from corpora.access import Role, corpus_for, instance_for
from corpora.api.base import user_of
from corpora.gold.revisions import gold_of
from corpora.models import SHARED_SENSES, Corpus, Lexelt, Revision
from corpora.parameters import parse
from corpora.text.arrays import Ints
from ensemble.maps.drawing import request_maps
from ensemble.maps.showing import MapStatus, ShownMap, map_of
from frontend import map_picture
from frontend.controls import Control, word_control
from frontend.views.shared import corpus_page, is_htmx, page_of, refresh
from jobs.progress import progress_of


class ChoiceSerializer(serializers.Serializer[Any]):
    """The uses that an address chooses: a cluster, or those within the corners x1,y1,x2,y2,… of the picture."""

    cluster = serializers.IntegerField(min_value=1, required=False)
    area = serializers.RegexField(r"^[0-9]{1,4},[0-9]{1,4}(,[0-9]{1,4},[0-9]{1,4}){2,199}\Z", required=False)


@require_http_methods(["GET", "HEAD", "POST"])
def word_map(request: HttpRequest, id: int) -> HttpResponse:
    posted = request.method == "POST"
    corpus = corpus_for(request.user, id, Role.ADJUDICATOR if posted else Role.VIEWER)
    lexelt = _word(request, corpus)
    status = map_of(lexelt)
    if posted:
        messages.success(request, _label(request, lexelt, status.map))
        return _to_map_of(lexelt)
    context = _drawn(request, status.map) if status.map else {}
    words = word_control(corpus, lexelt.name, every="")
    return corpus_page(request, "map/page", corpus, word_control=words, **_state(lexelt, status), **context)


@require_http_methods(["GET", "POST"])
def drawing(request: HttpRequest, id: int) -> HttpResponse:
    """A POST has the map drawn, and a GET says how far that is. It changes no gold, so a viewer may ask."""
    corpus = corpus_for(request.user, id)
    lexelt = _word(request, corpus)
    if request.method == "POST":
        request_maps(corpus, [lexelt.pk])
    if not is_htmx(request):
        return _to_map_of(lexelt)
    if "quietly" in request.GET:
        return HttpResponse(status=204)
    status = map_of(lexelt)
    return (
        corpus_page(request, "map/drawing", corpus, **_state(lexelt, status))
        if status.state == "drawing"
        else refresh()
    )


@require_safe
def sentence(request: HttpRequest, id: int) -> HttpResponse:
    """What the map shows for the point under the pointer."""
    instance = instance_for(request.user, id)
    corpus = instance.lexelt.corpus
    gold = gold_of([instance], corpus.revision).get(instance.pk, [])
    return corpus_page(request, "map/sentence", corpus, instance=instance, gold=gold)


def _word(request: HttpRequest, corpus: Corpus) -> Lexelt:
    wanted = request.GET.get("word", "")
    found = corpus.lexelts.filter(name=wanted) if wanted else corpus.lexelts.all()
    if "\0" in wanted or (lexelt := found.first()) is None:
        raise Http404
    return lexelt


def _to_map_of(lexelt: Lexelt) -> HttpResponse:
    return redirect(reverse("map", args=[lexelt.corpus_id], query={"word": lexelt.name}))


def _state(lexelt: Lexelt, status: MapStatus) -> dict[str, Any]:
    return {
        "lexelt": lexelt,
        "map_status": status,
        "progress": progress_of(status.job) if status.job and status.state == "drawing" else None,
        "draw_url": reverse("draw-map", args=[lexelt.corpus_id], query={"word": lexelt.name}),
    }


def _drawn(request: HttpRequest, shown: ShownMap) -> dict[str, Any]:
    corpus, menu = shown.lexelt.corpus, map_picture.colourings(shown.lexelt.corpus)
    colouring = request.GET.get("colour", "")
    if colouring not in menu:
        colouring = "gold" if any(shown.gold) else "cluster"
    paints, choice = map_picture.paint(shown, colouring), _choice(shown, request.GET)
    last = decisions.standing(corpus).filter(revision__author=user_of(request)).select_related("revision").first()
    is_own = last and last.revision.source == Revision.Source.BULK and last.instance.lexelt_id == shown.lexelt.pk
    context = {
        "shown": shown,
        "controls": [Control("colour", "Colour by", list(menu.items()), colouring)],
        "colouring": colouring,
        "dots": map_picture.dots(shown, paints, choice.get("rows")),
        "outlines": map_picture.outlines(shown),
        "captions": map_picture.captions(shown),
        "legend": map_picture.legend(paints),
        "undoable": last if is_own else None,
    }
    return context | choice | (_lines(request, shown, choice["rows"]) if choice else {})


def _choice(shown: ShownMap, query: QueryDict) -> dict[str, Any]:
    """The `rows` that the address chooses, with their `cluster` or `area`. Empty if it chooses none."""
    given = parse(ChoiceSerializer, query)
    if "area" in given:
        corners = np.array(given["area"].split(","), int).reshape(-1, 2)
        return {"rows": shown.within(corners / map_picture.SIZE), "area": map_picture.as_points(corners)}
    for cluster in shown.clusters:
        if cluster.number == given.get("cluster"):
            return {"rows": cluster.rows, "cluster": cluster}
    return {}


def _lines(request: HttpRequest, shown: ShownMap, rows: Ints) -> dict[str, Any]:
    page = page_of(request, rows.tolist())
    instances = shown.fetch(np.array(page.object_list, int))
    return {
        "page": page,
        "lines": [(instance, shown.gold[row]) for row, instance in instances.items()],
        "others": len(rows) - len(instances),
        "labelled": sum(bool(shown.gold[row]) for row in rows.tolist()),
        "answers": {each.name: each.gloss for each in shown.listed} | SHARED_SENSES | {NOT_THIS_WORD: "Another word"},
    }


def _label(request: HttpRequest, lexelt: Lexelt, shown: ShownMap | None) -> str:
    """The ticked lines take the sense, and if that is asked for, so do the chosen uses on the other pages."""
    posted = request.POST
    if shown is None or posted.get("version") != shown.version:
        raise ValidationError("The map has been drawn again since you looked, so nothing was labelled.", "conflict")
    keys: list[Any] = posted.getlist("instances")
    if "others" in posted and (choice := _choice(shown, request.GET)):
        on_page = list(page_of(request, choice["rows"].tolist()))
        keys += shown.instances[np.setdiff1d(choice["rows"], on_page)].tolist()
    if not keys:
        raise ValidationError("Tick at least one line first.")
    senses = [sense for sense in posted.getlist("senses") if sense]
    given = parse(MapLabelSerializer, posted.dict() | {"word": lexelt.name, "instances": keys, "senses": senses})
    del given["word"]
    made = label_from_map(user_of(request), lexelt, pass_over=True, **given)
    return f"Added the sense {given['new_sense']}. {made}" if given.get("new_sense") else str(made)
