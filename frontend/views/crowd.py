"""A campaign's open link and its participants, as a manager sees them."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from adjudication.access import campaign_for
from adjudication.crowd import exercises, joining, links, roster, steps
from adjudication.crowd.models import Exercise, OpenLink
from adjudication.judging import setting_aside
from corpora.access import Role
from corpora.api.base import user_of
from frontend.forms.crowd import OpenLinkForm
from frontend.views.campaigns import campaign_page
from frontend.views.shared import page_of


def crowd(request: HttpRequest, id: int) -> HttpResponse:
    campaign = campaign_for(request.user, id, Role.MANAGER)
    link = links.link_of(campaign)
    if "withdraw" in request.POST:
        links.withdraw(campaign)
        return redirect("campaign-crowd", id)
    if "reopen" in request.POST:
        links.open_link(campaign)
        return redirect("campaign-crowd", id)
    form = OpenLinkForm(request.POST if request.method == "POST" else None, link or links.draft(campaign))
    if form.is_valid():
        try:
            (links.change if link else links.open_link)(campaign, **form.cleaned_data)
        except ValidationError as refusal:
            form.add_error(None, refusal)
        else:
            messages.success(request, "Saved." if link else "The link is open.")
            return redirect("campaign-crowd", id)
    return campaign_page(request, "crowd", campaign, form=form, link=link, **(_about(request, link) if link else {}))


def _about(request: HttpRequest, link: OpenLink) -> dict[str, Any]:
    page = page_of(request, roster.participants_in(link.campaign), 100)
    marks = roster.marks_by_exercise(link)
    questions = [question for kind in Exercise.Kind for question in exercises.questions_of(link, kind)]
    return {
        "address": links.address_of(link, request),
        "shut": links.why_shut(link),
        "taken": links.places_taken(link),
        "page": page,
        "rows": roster.rows_of(link.campaign, list(page)),
        "questions": [(each, sum(marks[each.exercise.pk]), len(marks[each.exercise.pk])) for each in questions],
    }


@require_POST
def act(request: HttpRequest, id: int, action: str) -> HttpResponse:
    participant = roster.participant_for(request.user, id)
    name = participant.external_id or participant.user.username
    if action == "return-code":
        code = joining.replace_code(participant)
        messages.success(request, f"The new return code for {name} is {code}. Send it to them: it is shown this once.")
    elif action == "remove":
        steps.set_removed(participant, True)
        messages.success(request, f"{name} is removed. Their answers still count, unless you set them aside.")
    elif action == "readmit":
        steps.set_removed(participant, False)
    elif action in ("set-aside", "restore"):
        change = setting_aside.set_aside if action == "set-aside" else setting_aside.restore
        messages.success(request, str(change(user_of(request), participant.link.campaign, participant.user.username)))
    else:
        raise Http404
    return redirect("campaign-crowd", participant.link_id)
