"""Signing in through the OpenID Connect provider. A person leaves with an errand, which is done when they are back."""

from collections.abc import Callable, Iterable

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from accounts import identities
from accounts.identities import Identity, ProviderFailure
from accounts.links import create_first_account, user_to_reset
from accounts.models import User
from accounts.rates import refund, spend
from adjudication.models import Judgement
from corpora import members
from corpora.api.base import user_of
from frontend.submissions.once import repeatable
from frontend.views.members import after_joining

Errand = dict[str, str]
"""Its `purpose`, the `secret` of the link that it began at, and the page to show `next`."""

_SPENT = "The link that you came by has been used or has expired."


@repeatable
@login_not_required
@never_cache
@require_POST
def depart(request: HttpRequest) -> HttpResponse:
    """Answers with a page that moves on by itself, as the security policy lets no form lead to another site."""
    errand = {name: request.POST.get(name, "")[:2000] for name in ("purpose", "secret", "next")}
    if not settings.OIDC_ISSUER or errand["purpose"] not in _ERRANDS:
        raise Http404
    from accounts import openid

    spend("sign-in-address", request.META.get("REMOTE_ADDR", ""), "attempts to sign in")
    # Whoever last used this browser may still be signed in at the provider, and must not be given an account.
    afresh = errand["purpose"] in ("setup", "reset", "connect")
    try:
        address = openid.depart(request, errand, afresh)
    except ProviderFailure as failure:
        return _not_signed_in(request, str(failure), failure.status, errand)
    response = render(request, "frontend/provider/departing.html", {"address": address})
    response["Refresh"] = f"0; url={address}"
    return response


@login_not_required
@never_cache
@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise Http404
    from accounts import openid

    try:
        identity, errand = openid.arrive(request)
    except ProviderFailure as failure:
        return _not_signed_in(request, str(failure), failure.status, failure.errand)
    try:
        with transaction.atomic():
            user, onward = _ERRANDS[errand["purpose"]](request, identity, errand)
    except ValidationError as refusal:
        return _not_signed_in(request, " ".join(refusal.messages), 403, errand)
    except IntegrityError:
        return _not_signed_in(request, "Someone else took your name at the same moment.", 409, errand)
    refund("sign-in-address", request.META.get("REMOTE_ADDR", ""))  # a whole class may come from one address
    login(request, user)
    return onward


def _not_signed_in(request: HttpRequest, text: str, status: int, errand: Errand) -> HttpResponse:
    """Offers the same errand again, so that an invitation outlasts a failure too."""
    context = {"text": text, "errand": errand or {"purpose": "sign-in"}, "is_errand_lost": not errand}
    return render(request, "frontend/provider/failed.html", context, status=status)


def _sign_in(request: HttpRequest, identity: Identity, errand: Errand) -> tuple[User, HttpResponse]:
    user = identities.account_of(identity)
    if user is None and not settings.OIDC_OPEN_SIGN_UP:
        raise ValidationError(
            f"{identity.name} has no account here. To get one, open an invitation from a corpus's manager. "
            f"{_how_to_connect()}"
        )
    is_ours = url_has_allowed_host_and_scheme(errand["next"], request.get_host(), request.is_secure())
    return user or _sign_up(identity), HttpResponseRedirect(errand["next"] if is_ours else reverse("home"))


def _how_to_connect() -> str:
    if settings.PASSWORDS:
        return f"If you have a password here, sign in with it and connect {settings.OIDC_NAME} under your settings."
    return "If you had a password here, ask an administrator for a reset link."


def _join(request: HttpRequest, identity: Identity, errand: Errand) -> tuple[User, HttpResponse]:
    if (invitation := members.find_invitation(errand["secret"])) is None:
        raise ValidationError(_SPENT)
    user = identities.account_of(identity) or _sign_up(identity)
    members.accept(invitation, errand["secret"], user)
    return user, after_joining(user, invitation)


def _set_up(request: HttpRequest, identity: Identity, errand: Errand) -> tuple[User, HttpResponse]:
    user = identities.account_of(identity) or _sign_up(identity)
    create_first_account(errand["secret"], user)
    return user, redirect("home")


def _reset(request: HttpRequest, identity: Identity, errand: Errand) -> tuple[User, HttpResponse]:
    if (user := user_to_reset(errand["secret"])) is None:
        raise ValidationError(_SPENT)
    identities.reset_to_identity(errand["secret"], user, identity)
    ended = "Its password, other sign-ins, tokens and open links have ended."
    messages.success(request, f"{identity.name} at {settings.OIDC_NAME} now signs in to this account. {ended}")
    return user, redirect("home")


def _connect(request: HttpRequest, identity: Identity, errand: Errand) -> tuple[User, HttpResponse]:
    if not request.user.is_authenticated:
        raise ValidationError("Sign in to your account here before you connect it.")
    identities.connect(user_of(request), identity)
    messages.success(request, f"You can now sign in as {identity.name} at {settings.OIDC_NAME}.")
    return user_of(request), redirect("settings")


_ERRANDS: dict[str, Callable[[HttpRequest, Identity, Errand], tuple[User, HttpResponse]]] = {
    "sign-in": _sign_in,
    "join": _join,
    "setup": _set_up,
    "reset": _reset,
    "connect": _connect,
}


def _sign_up(identity: Identity) -> User:
    return identities.sign_up(identity, _imported_annotators)


def _imported_annotators(beginning: str) -> Iterable[str]:
    """Reports and exports tell people apart by name, so a newcomer must not share one with imported judgements."""
    judgements = Judgement.objects.filter(annotator__istartswith=beginning)
    return judgements.order_by().values_list("annotator", flat=True).distinct()
