"""A participant's pages.

A participant is never signed in. They are known by a cookie that only their campaign's pages get, so every other page
and route takes them for a stranger, and an account that is signed in on the same browser stays as it is.
"""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import rotate_token
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts.tokens import digest
from adjudication.crowd import joining, links, steps, work
from adjudication.crowd.models import Exercise, OpenLink, Participant
from adjudication.judging.leases import ENDED_NOTICE
from frontend.middleware import refuse_other_author
from frontend.screens.base import Screen
from frontend.screens.participating import ExerciseScreen, ParticipantRevisingScreen, ParticipantScreen
from frontend.views.annotate import answers_page

COOKIE = "wsdweb_participant"
_COOKIE_AGE = timedelta(days=180)

View = Callable[..., HttpResponse]


def _known(request: HttpRequest, id: int) -> Participant | None:
    code = request.COOKIES.get(COOKIE)
    return joining.participant_with(id, code) if code else None


def _context(participant: Participant | None) -> dict[str, Any]:
    """What makes a page a participant's, whoever is signed in."""
    if participant is None:
        return {"user": AnonymousUser()}
    campaign = participant.link.campaign
    return {"user": participant.user, "participant": participant, "campaign": campaign, "namespace": "crowd:"}


def _page(
    request: HttpRequest, template: str, participant: Participant | None, status: int = 200, **context: Any
) -> HttpResponse:
    return render(request, f"frontend/{template}.html", _context(participant) | context, status=status)


def for_participants(view: View) -> View:
    """Give a view the participant in place of the campaign's key, and ask anyone else for their return code."""

    @login_not_required
    @never_cache
    @wraps(view)
    def checked(request: HttpRequest, id: int, **arguments: Any) -> HttpResponse:
        participant = _known(request, id)
        if participant is None:
            return _page(request, "crowd/return", None, 404, id=id, is_outdated=COOKIE in request.COOKIES)
        if refusal := refuse_other_author(request, participant.user):
            return refusal
        if participant.removed:
            return _page(request, "crowd/removed", participant, 403, notice=ENDED_NOTICE)
        return view(request, participant, **arguments)

    return checked


def _admit(id: int, code: str) -> HttpResponse:
    home = reverse("crowd:home", args=[id])
    response = redirect(home)
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(COOKIE, code, _COOKIE_AGE, path=home, secure=secure, httponly=True, samesite="Lax")
    return response


@login_not_required
@never_cache
def join(request: HttpRequest, id: int, secret: str) -> HttpResponse:
    """Only sending the form takes a place, so a link's preview takes none."""
    link, known = links.find_link(id, secret), _known(request, id)
    if link is None:
        return redirect("crowd:home", id) if known else _page(request, "crowd/return", None, 404, id=id, is_dead=True)
    linked_id = joining.tidy_id(request.GET.get(link.parameter, ""))
    external_id = linked_id or (request.POST.get("external_id", "") if link.id_prompt else "")
    if known and external_id.strip().casefold() in ("", known.external_id.casefold()):
        return redirect("crowd:home", id)
    refusal = None
    if request.method == "POST":
        try:
            return _admit(id, joining.join(link, external_id, request.POST.get("agreed", "")))
        except ValidationError as error:
            refusal = error
    return _join_page(request, link, linked_id, refusal, known)


def _join_page(
    request: HttpRequest, link: OpenLink, linked_id: str, refusal: ValidationError | None, known: Participant | None
) -> HttpResponse:
    context = {
        "id": link.pk,
        "link": link,
        "linked_id": linked_id,
        "typed_id": request.POST.get("external_id", ""),
        "has_joined": joining.has_joined(link, linked_id),
        "shut": links.why_shut(link),
        "consent_digest": digest(link.consent),
        "refusal": refusal,
        "account": request.user,
        "is_in_use": known is not None,
    }
    return _page(request, "crowd/join", None, **context)


@login_not_required
@require_POST
def come_back(request: HttpRequest, id: int) -> HttpResponse:
    code = request.POST.get("code", "")
    if joining.participant_with(id, code):
        return _admit(id, joining.tidy_code(code))
    return _page(request, "crowd/return", None, 404, id=id, typed_code=code, is_wrong=True)


@login_not_required
@require_POST
def leave(request: HttpRequest, id: int) -> HttpResponse:
    """Forget the person, on a computer that others use."""
    participant = _known(request, id)
    if participant is None:
        return _page(request, "crowd/return", None, 404, id=id)
    rotate_token(request)  # or Back could send their form again, and get their cookie with its first answer
    response = _page(request, "crowd/return", None, id=id, has_left=True)
    response.delete_cookie(COOKIE, reverse("crowd:home", args=[id]), samesite="Lax")
    return response


@for_participants
@require_safe
def home(request: HttpRequest, participant: Participant) -> HttpResponse:
    context: dict[str, Any] = {
        "return_code": joining.tidy_code(request.COOKIES[COOKIE]),
        "link": participant.link,
        "answers": work.done_by(participant).answers,
        "stopped": work.why_stopped(participant),
        "code": steps.code_for(participant),
        "address": steps.return_address(participant),
    }
    return _page(request, "crowd/home", participant, **context)


@for_participants
@require_POST
def finish(request: HttpRequest, participant: Participant) -> HttpResponse:
    steps.finish(participant)
    return redirect("crowd:home", participant.link_id)


@for_participants
def exercise(request: HttpRequest, participant: Participant, kind: str) -> HttpResponse:
    title = Exercise.Kind(kind).label
    return _at(request, participant, kind, ExerciseScreen(participant, kind), mode="exercise", step=title)


@for_participants
def judge(request: HttpRequest, participant: Participant) -> HttpResponse:
    return _at(request, participant, Participant.Status.JUDGING, ParticipantScreen(participant), mode="judge")


@for_participants
def revise(request: HttpRequest, participant: Participant, item: int) -> HttpResponse:
    screen = ParticipantRevisingScreen(participant, item)
    return _at(request, participant, Participant.Status.JUDGING, screen, mode="revise")


def _at(request: HttpRequest, participant: Participant, status: str, screen: Screen, **context: Any) -> HttpResponse:
    """A step's screen. One that is already open is answered at any step, and then shows the way on."""
    if request.method == "POST":
        return screen.reply(request)
    if participant.status != status:
        return redirect("crowd:home", participant.link_id)
    return _page(request, "crowd/screen", participant, **context)


@for_participants
@require_safe
def answers(request: HttpRequest, participant: Participant) -> HttpResponse:
    if participant.status != Participant.Status.JUDGING:
        return redirect("crowd:home", participant.link_id)
    return answers_page(request, participant.link.campaign, participant.user, _context(participant))
