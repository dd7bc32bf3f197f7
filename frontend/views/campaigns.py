"""Campaigns as managers, adjudicators and viewers see them."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from accounts.links import public_address
from adjudication import access
from adjudication.agreement.annotators import MEASURES
from adjudication.agreement.catalogue import AgreementQuerySerializer, agreement_page
from adjudication.agreement.counted import COUNTED, GRAINS
from adjudication.answers import NOT_THIS_WORD
from adjudication.api.serializers import ITEM_STATES, AnnotatorNameSerializer, ImportSerializer, ItemQuerySerializer
from adjudication.campaigns import managing
from adjudication.campaigns.retraining import retrain, run_under_way
from adjudication.campaigns.settling import most_judges
from adjudication.judging import setting_aside
from adjudication.judging.item_records import find_items, item_records
from adjudication.judging.judgements import resolve as resolve_flag
from adjudication.judging.progress import progress_by, progress_of, work_by_person
from adjudication.judging.stalls import stalls_of
from adjudication.models import Campaign, Item
from adjudication.releases.judgement_files import import_uploaded
from corpora import members
from corpora.access import Role, corpus_for
from corpora.api.base import user_of
from corpora.parameters import parse
from ensemble.reports.tables import paged
from ensemble.runs.launching import usual_run
from frontend.controls import MOST_IN_MENU, Control, grouping_controls, word_control
from frontend.forms.campaigns import PlanForm, SettingsForm
from frontend.views.shared import corpus_page, is_htmx, page_of

_ON_A_PERSON = {"set-aside": setting_aside.set_aside, "restore": setting_aside.restore}
_LINKED_FILTERS = {
    "annotator": "by {}",
    "other": "and by {}",
    "answer": "has {}",
    "versus": "and {}",
    "relation": "{}",
    "grain": "{}",
}


def campaign_page(request: HttpRequest, template: str, campaign: Campaign, **context: Any) -> HttpResponse:
    progress = progress_of([campaign])[campaign.pk]
    judges = campaign.state == Campaign.State.OPEN and access.assignments(request.user).filter(pk=campaign.pk).exists()
    shared: dict[str, Any] = {"campaign": campaign, "progress": progress, "can_judge": judges, "tab": template}
    return corpus_page(request, f"campaigns/{template}", campaign.corpus, **shared, **context)


@require_safe
def index(request: HttpRequest, id: int) -> HttpResponse:
    corpus = corpus_for(request.user, id)
    page = page_of(request, corpus.campaigns.all())
    progress = progress_of(list(page))
    listed = [(campaign, progress[campaign.pk]) for campaign in page]
    context = {"page": page, "listed": listed, "rules": Campaign.Rule.choices, "latest": usual_run(corpus)}
    return corpus_page(request, "campaigns/index", corpus, 200, **context)


def new(request: HttpRequest, id: int) -> HttpResponse:
    corpus = corpus_for(request.user, id, Role.MANAGER)
    asked = request.GET.dict() | {"words": request.GET.getlist("word")}
    form = PlanForm(corpus, request.POST if request.method == "POST" else None, asked)
    preview = None
    try:
        if form.is_valid() and is_htmx(request):
            preview = managing.preview(corpus, **form.settings())
        elif form.is_valid():
            return redirect("campaign", managing.start(corpus, user_of(request), **form.settings()).pk)
    except ValidationError as refusal:
        form.add_error(None, refusal)
    if is_htmx(request):
        return render(request, "frontend/campaigns/preview.html", {"form": form, "preview": preview})
    return corpus_page(request, "campaigns/new", corpus, form=form)


@require_POST
def import_files(request: HttpRequest, id: int) -> HttpResponse:
    corpus = corpus_for(request.user, id, Role.MANAGER)
    given = parse(ImportSerializer, request.POST.dict() | {"corpus": id, "files": request.FILES.getlist("files")})
    imported = import_uploaded(corpus, user_of(request), given["files"], given["name"], given["rule"])
    messages.success(request, str(imported))
    made = imported.campaigns
    return redirect("campaign-agreement", made[0].pk) if len(made) == 1 else redirect("campaigns", id)


def overview(request: HttpRequest, id: int) -> HttpResponse:
    campaign = access.campaign_for(request.user, id, Role.MANAGER if request.method == "POST" else Role.VIEWER)
    team, link = list(campaign.team.values_list("username", flat=True)), ""
    current = {name: getattr(campaign, name) for name in managing.CHANGEABLE} | {"team": team}
    form = SettingsForm(campaign.corpus, request.POST if "name" in request.POST else None, initial=current)
    if "invite" in request.POST:
        _, path = members.invite(campaign.corpus, Role.ANNOTATOR, user_of(request))
        link = public_address(path, request)
    elif form.is_valid():
        managing.change(campaign, **form.settings())
        messages.success(request, "Saved.")
        return redirect("campaign", id)
    by = request.GET.get("by", "")
    context = {
        "form": form,
        "team": team,
        "link": link,
        "most_judges": most_judges(campaign),
        "was_worked_in": managing.was_worked_in(campaign),
        "stalls": stalls_of(campaign),
        "states": Item.State.choices,
        "people": work_by_person(campaign),
        "controls": grouping_controls(campaign.corpus, by),
        "groups": progress_by(campaign, by) if by else [],
    }
    return campaign_page(request, "overview", campaign, training=run_under_way(campaign), **context)


@require_POST
def act(request: HttpRequest, id: int, action: str) -> HttpResponse:
    campaign = access.campaign_for(request.user, id, Role.MANAGER)
    if action == "delete":
        managing.delete(campaign)
        return redirect("campaigns", campaign.corpus_id)
    if action == "retrain":
        retrain(campaign, user_of(request))
    elif action in managing.MOVES:
        managing.move(campaign, action)
    elif action in _ON_A_PERSON:
        change = _ON_A_PERSON[action](user_of(request), campaign, **parse(AnnotatorNameSerializer, request.POST))
        messages.success(request, str(change))
    else:
        raise Http404
    return redirect("campaign", id)


def _word_menu(campaign: Campaign, chosen: str) -> Control:
    names = campaign.corpus.lexelts.filter(pk__in=campaign.items.values("lexelt")).values_list("name", flat=True)
    return word_control(campaign.corpus, chosen, list(names[: MOST_IN_MENU + 1]))


@require_safe
def judgements(request: HttpRequest, id: int) -> HttpResponse:
    campaign, filters = access.campaign_for(request.user, id), parse(ItemQuerySerializer, request.GET)
    page = page_of(request, find_items(campaign, **filters), 25)
    states = Control("state", "State", [("", "Any with a judgement"), *ITEM_STATES.items()], filters.get("state", ""))
    linked = [
        (name, filters[name], text.format(filters[name].replace(NOT_THIS_WORD, "“not this word”")))
        for name, text in _LINKED_FILTERS.items()
        if name in filters
    ]
    if "counted" in filters:
        linked.append(("counted", filters["counted"], COUNTED[filters["counted"]]))
    context = {"page": page, "records": item_records(campaign, list(page)), "linked": linked}
    menus = [_word_menu(campaign, filters.get("word", "")), states]
    return campaign_page(request, "judgements", campaign, controls=menus, **context)


@require_safe
def agreement(request: HttpRequest, id: int) -> HttpResponse:
    campaign, given = access.campaign_for(request.user, id), parse(AgreementQuerySerializer, request.GET)
    basis, tables = agreement_page(campaign, **given)
    tables = [paged(table, request.GET.get("page")) if table.key == "words" else table for table in tables]
    menus = [
        Control("counted", "Counting", [*COUNTED.items()], given["counted"]),
        Control("grain", "Grain", [*GRAINS.items()], given["grain"]),
        _word_menu(campaign, given["word"]),
        Control("measure", "Each word's interval", [*MEASURES.items()], given["measure"]),
    ]
    download = reverse("api:campaigns-agreement", args=[id])
    return campaign_page(request, "agreement", campaign, basis=basis, tables=tables, controls=menus, download=download)


@require_safe
def flags(request: HttpRequest, id: int) -> HttpResponse:
    campaign = access.campaign_for(request.user, id)
    page = page_of(request, access.visible_flags(request.user).filter(item__campaign=campaign))
    misplaced = find_items(campaign, state=NOT_THIS_WORD).count()
    return campaign_page(request, "flags", campaign, page=page, misplaced=misplaced)


@require_POST
def resolve(request: HttpRequest, id: int) -> HttpResponse:
    flag = get_object_or_404(access.visible_flags(request.user), pk=id)
    resolve_flag(user_of(request), flag, "reopen" not in request.POST)
    return redirect("flags", flag.item.campaign_id)
