"""The round trip to an OpenID Connect provider, by django-allauth. It proves who someone is, and signs nobody in.

This module is slow to import, so only a request that goes to the provider or comes back from it loads it.
"""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NoReturn

from allauth.socialaccount import app_settings
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp, SocialLogin
from allauth.socialaccount.providers.base import AuthProcess, ProviderException
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.http import HttpRequest
from requests import ConnectionError, HTTPError, RequestException, Timeout

from accounts.identities import Identity, ProviderFailure, callback_address

log = logging.getLogger("wsdweb.sign_in")

_DIGEST = "sha256:"
_NEEDED = ("issuer", "authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")


def depart(request: HttpRequest, errand: dict[str, str], afresh: bool) -> str:
    """The provider's address to send the browser to. The errand waits in the session, and never goes there.

    With `afresh` the provider is told to ask who this is, even if the browser is signed in there.
    """
    with _explaining_faults():
        parameters = {"prompt": "login"} if afresh else {}
        return str(_provider(request).redirect(request, AuthProcess.REDIRECT, data=errand, auth_params=parameters).url)


def arrive(request: HttpRequest) -> tuple[Identity, dict[str, str]]:
    """Who the provider says has come back, and the errand that they left with."""
    with _explaining_faults():
        OAuth2CallbackView.adapter_view(_provider(request).get_oauth2_adapter(request))(request)
    proof: SocialLogin = vars(request)["proof"]
    return Identity(proof.account.uid, proof.account.extra_data["name"]), proof.state["data"]


class Adapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    """The hooks that allauth calls during the round trip."""

    def get_provider(self, request: HttpRequest, provider: str, client_id: str | None = None) -> "_Provider":
        return _provider(request)

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        vars(request)["proof"] = sociallogin

    def on_authentication_error(
        self, request: HttpRequest, provider: object, error: str, exception: Exception | None, extra_context: Any
    ) -> NoReturn:
        errand = extra_context.get("state", {}).get("data")
        if exception:
            raise _failure(exception, errand) from exception
        if request.GET.get("error") == "access_denied":
            raise ProviderFailure(f"The sign-in was cancelled, or {settings.OIDC_NAME} did not allow it.", 403, errand)
        if errand is None:
            cause = "It has been used, took over ten minutes, or began in another browser or at another address."
            raise ProviderFailure(f"That sign-in is out of date. {cause}", 400)
        said = f"{request.GET.get('error', 'no code')} {request.GET.get('error_description', '')}"
        raise _failure(ProviderException(f"it answered: {said}"), errand)


class _Endpoints(OpenIDConnectOAuth2Adapter):  # type: ignore[misc]
    @cached_property
    def openid_config(self) -> dict[str, Any]:
        """The provider's description of itself, which must name the issuer whose identities are stored."""
        described: dict[str, Any] = super().openid_config
        if missing := [name for name in _NEEDED if not described.get(name)]:
            raise ProviderException(f"its configuration has no {missing[0]}")
        if described["issuer"].rstrip("/") != settings.OIDC_ISSUER:
            raise ProviderException(f"it calls itself {described['issuer']}, which WSDWEB_OIDC_ISSUER must then say")
        return described

    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        return callback_address(request)


class _Provider(OpenIDConnectProvider):  # type: ignore[misc]
    oauth2_adapter_class = _Endpoints

    def extract_uid(self, data: dict[str, Any]) -> str:
        """allauth checks the ID token's issuer, audience and age, but would take the subject from the profile alone."""
        subject = data.get("id_token", {}).get("sub")
        if not subject or subject != data["userinfo"].get("sub"):
            raise ProviderException("it sent no ID token, or a profile of someone else")
        return _as_stored(str(subject))

    def extract_extra_data(self, data: dict[str, Any]) -> dict[str, str]:
        """Of the profile, only what the person is called is kept."""
        claims = data["id_token"] | data["userinfo"]
        names = (claims.get(claim) for claim in ("preferred_username", "email", "name", "sub"))
        name = str(next(filter(None, names)))
        return {"name": "".join(filter(str.isprintable, name))[:255]}

    def extract_common_fields(self, data: dict[str, Any]) -> dict[str, str]:
        return {}

    def extract_email_addresses(self, data: dict[str, Any]) -> list[Any]:
        """None, so that no address can lead to an account."""
        return []


def _as_stored(subject: str) -> str:
    """OpenID Connect allows a longer subject than allauth can keep, so such a one is known by its digest."""
    if len(subject) <= app_settings.UID_MAX_LENGTH and not subject.startswith(_DIGEST):
        return subject
    return _DIGEST + hashlib.sha256(subject.encode()).hexdigest()


def _provider(request: HttpRequest) -> _Provider:
    app = SocialApp(
        provider=_Provider.id,
        provider_id=settings.OIDC_ISSUER,
        name=settings.OIDC_NAME,
        client_id=settings.OIDC_CLIENT_ID,
        secret=settings.OIDC_CLIENT_SECRET,
        settings={"server_url": settings.OIDC_ISSUER, "oauth_pkce_enabled": True},
    )
    return _Provider(request, app)


@contextmanager
def _explaining_faults() -> Iterator[None]:
    """allauth reads the provider's JSON as it comes, so a reply of another shape raises any of these."""
    try:
        yield
    except (RequestException, ProviderException, AttributeError, KeyError, TypeError, ValueError) as fault:
        raise _failure(fault) from fault


def _failure(fault: Exception, errand: dict[str, str] | None = None) -> ProviderFailure:
    """The person learns whether to wait or to ask for help. The cause is for the operator."""
    log.error("Signing in through %s failed: %.500a (%.200a)", settings.OIDC_ISSUER, fault, fault.__cause__)
    is_broken = isinstance(fault, HTTPError) and fault.response is not None and fault.response.status_code >= 500
    if is_broken or isinstance(fault, (ConnectionError, Timeout)):
        text = f"This server can't reach {settings.OIDC_NAME}. Try again in a few minutes."
        return ProviderFailure(f"{text} If it lasts, tell the server's operator, whose log has the cause.", 503, errand)
    text = f"{settings.OIDC_NAME} refused this server, or gave an answer that it can't use."
    return ProviderFailure(f"{text} Tell the server's operator, whose log has the cause.", 502, errand)
