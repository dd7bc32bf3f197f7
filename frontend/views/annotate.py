"""An annotator's pages. None of them reads gold, predictions or another person's judgements."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from accounts.models import User
from adjudication import access
from adjudication.answers import senses_in
from adjudication.api.serializers import WordQuerySerializer
from adjudication.judging.judgements import STANDING
from adjudication.judging.progress import tally_of
from adjudication.models import Campaign, Judgement
from corpora.api.base import user_of
from corpora.api.serializers import WordSearchSerializer
from corpora.models import prefetch_text
from corpora.parameters import parse
from frontend.controls import word_control
from frontend.screens.judging import JudgingScreen, RevisingScreen
from frontend.views.shared import page_of
from frontend.views.words import suggested


@require_safe
def assignments(request: HttpRequest) -> HttpResponse:
    page = page_of(request, access.assignments(request.user), 20)
    tallies = [(campaign, tally_of(campaign, user_of(request), most=None)) for campaign in page]
    return render(request, "frontend/campaigns/assignments.html", {"page": page, "tallies": tallies})


def judge(request: HttpRequest, id: int) -> HttpResponse:
    return _at(request, JudgingScreen(user_of(request), access.assignment_for(request.user, id)))


def revise(request: HttpRequest, id: int, item: int) -> HttpResponse:
    return _at(request, RevisingScreen(user_of(request), access.assignment_for(request.user, id), item))


def _at(request: HttpRequest, screen: JudgingScreen) -> HttpResponse:
    if request.method == "POST":
        return screen.reply(request)
    context = {"campaign": screen.campaign, "mode": "revise" if isinstance(screen, RevisingScreen) else "judge"}
    return render(request, "frontend/campaigns/judge.html", context)


@require_safe
def answers(request: HttpRequest, id: int) -> HttpResponse:
    return answers_page(request, access.assignment_for(request.user, id), user_of(request), {})


def answers_page(request: HttpRequest, campaign: Campaign, user: User, context: dict[str, Any]) -> HttpResponse:
    """A person's own answers. The caller has checked that they may judge in the campaign."""
    own = Judgement.objects.filter(item__campaign=campaign, user=user, status__in=STANDING)
    own = own.select_related("item__instance", "item__lexelt").prefetch_related(
        prefetch_text("item__instance__passage")
    )
    words = own.order_by("item__lexelt__name").values_list("item__lexelt__name", flat=True).distinct()
    if "search" in request.GET:  # an annotator is shown no words but their own
        search = parse(WordSearchSerializer, request.GET).get("search", "")
        return suggested(campaign.corpus, search, among=set(words))
    word = parse(WordQuerySerializer, request.GET).get("word", "")
    page = page_of(request, (own.filter(item__lexelt__name=word) if word else own).reverse())
    senses = senses_in(judgement.answer for judgement in page)
    context = context | {
        "campaign": campaign,
        "page": page,
        "answers": [(judgement, [senses[key] for key in judgement.answer]) for judgement in page],
        "controls": [word_control(campaign.corpus, word, list(words), source=request.path)],
    }
    return render(request, "frontend/campaigns/answers.html", context)
