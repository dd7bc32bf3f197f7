"""A corpus's instances, a line each, and what can be done to many of them at once."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Page
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from adjudication.answers import NOT_THIS_WORD
from adjudication.api.instances import BulkLabelSerializer, SelectionSerializer
from adjudication.campaigns.sending_back import send_back, terms_of
from adjudication.editing.instances import set_excluded
from adjudication.judging import decisions
from corpora import browse
from corpora.access import Role, corpus_for
from corpora.api.base import user_of
from corpora.api.serializers import SearchSerializer
from corpora.formats.parts.errors import counted
from corpora.formats.records import LABEL_SOURCES
from corpora.gold.revisions import gold_of, sources_of
from corpora.models import SHARED_SENSES, Corpus, Instance, Revision
from corpora.parameters import parse
from corpora.vocabulary import vocabulary_of
from frontend.controls import Control, field_controls, grouping_controls, word_control
from frontend.groups import Groups
from frontend.views.shared import corpus_page, page_of

_SPLITS = {"train": "Training", "test": "Test", "unlabelled": "Unlabelled"}


def concordance(request: HttpRequest, id: int) -> HttpResponse:
    posted = request.method == "POST"
    corpus = corpus_for(request.user, id, Role.ADJUDICATOR if posted else Role.VIEWER)
    filters, refusal = parse(SearchSerializer, request.GET), ""
    if posted:
        messages.success(request, _change(request, corpus, filters))
        return redirect(request.get_full_path())
    try:
        found = browse.find_instances(corpus, **filters)
        page, groups = _page(request, found, filters), Groups.of_query(corpus, filters, found)
    except ValidationError as error:
        page, groups, refusal = page_of(request, []), Groups(), " ".join(error.messages)
    named = vocabulary_of(corpus).by_name.get(filters.get("word", ""))
    word = browse.summarise_words(corpus, [named])[0] if named else None
    gold = gold_of(page, corpus.revision)
    sources = sources_of((each.pk for each in page), corpus.revision)
    lines = [(each, gold.get(each.pk, []), LABEL_SOURCES.get(sources.get(each.pk, ""))) for each in page]
    own = [count.sense for count in word.senses if not count.sense.retired] if word else []
    last = decisions.standing(corpus).filter(revision__author=user_of(request)).select_related("revision").first()
    return corpus_page(
        request,
        "concordance",
        corpus,
        400 if refusal else 200,
        page=page,
        lines=groups.heading(page, lines),
        groups=groups,
        word_control=word_control(corpus, filters.get("word", "")),
        word=word,
        filters=filters,
        refusal=refusal,
        controls=_controls(corpus, filters, word),
        answers={sense.name: sense.gloss for sense in own} | SHARED_SENSES | {NOT_THIS_WORD: "Another word"},
        most=decisions.MOST_IN_BULK,
        undoable=last if last and last.revision.source == Revision.Source.BULK else None,
    )


def _page(request: HttpRequest, found: QuerySet[Instance], filters: dict[str, str]) -> Page[Instance]:
    if not filters.get("search") and not filters.get("pattern"):
        return page_of(request, found)
    # A search reads the whole corpus, so it is made once for both the count and the page.
    page = page_of(request, list(found.values_list("pk", flat=True)))
    page.object_list = found.filter(pk__in=page.object_list)
    return page


def _controls(corpus: Corpus, filters: dict[str, str], word: browse.WordSummary | None) -> list[Control]:
    senses = [count.sense.name for count in word.senses] if word else []
    menus = {
        "sense": ("Sense", "All", {name: name for name in (*senses, filters.get("sense")) if name}),
        "split": ("Split", "All", _SPLITS),
        "source": ("Label", "Any", browse.SOURCES),
        "sort": ("Sort by", "As imported", browse.ORDERS),
    }
    own = [
        Control(name, label, [("", default), *choices.items()], filters.get(name, ""))
        for name, (label, default, choices) in menus.items()
        if choices
    ]
    return [*own, *field_controls(corpus, filters.get("field", "")), *grouping_controls(corpus, filters.get("by", ""))]


def _change(request: HttpRequest, corpus: Corpus, filters: dict[str, str]) -> str:
    user, action = user_of(request), request.POST.get("action")
    matching = browse.find_instances(corpus, **filters).values_list("id", flat=True)
    keys = list(matching[: decisions.MOST_IN_BULK + 1] if "all" in request.POST else request.POST.getlist("instances"))
    if not 0 < len(keys) <= decisions.MOST_IN_BULK:
        raise ValidationError(f"Tick from 1 to {decisions.MOST_IN_BULK:,} lines first.")
    posted = request.POST.dict() | {"instances": keys, "senses": [request.POST.get("senses", "")]}
    if action == "label":
        if not request.POST.get("senses"):
            raise ValidationError("Choose the sense to give them.")
        return str(decisions.decide_in_bulk(user, corpus, pass_over=True, **parse(BulkLabelSerializer, posted)))
    given = parse(SelectionSerializer, posted)
    if action == "send-back":
        terms = terms_of(send_back(user, corpus, **given))
        excluded = Instance.objects.filter(pk__in=given["instances"], excluded=True).count()
        left = f" Left alone: {counted(excluded, 'excluded instance')}." if excluded else ""
        return f"{counted(len(keys) - excluded, 'instance')} sent for judgement. {terms}{left}"
    if action in ("exclude", "bring-back"):
        return str(set_excluded(user, corpus, excluded=action == "exclude", **given))
    raise ValidationError("Choose what to do with the ticked lines.")
