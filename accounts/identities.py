"""Which account a person at the OpenID Connect provider has here.

Only the provider's address and its lasting id for the person lead to an account, never a name or an e-mail address.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain, count

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse

from accounts.links import end_ways_in, public_address, spend_link
from accounts.models import OneTimeLink, User

_LONGEST_NAME = 60


@dataclass(frozen=True)
class Identity:
    subject: str
    """The provider's id for the person, which it never gives to another."""
    name: str
    """What the provider calls them now. They may have chosen it, and it proves nothing."""


class ProviderFailure(Exception):
    """The provider did not say who someone is. The message is for them."""

    def __init__(self, text: str, status: int, errand: dict[str, str] | None = None) -> None:
        super().__init__(text)
        self.status, self.errand = status, errand or {}


def callback_address(request: HttpRequest) -> str:
    """Where the provider sends people back to, which must be registered with it."""
    return public_address(reverse("provider-callback"), request)


def connected_name(user: User) -> str | None:
    """What the provider calls this user, if they have connected an identity there."""
    connection = SocialAccount.objects.filter(provider=settings.OIDC_ISSUER, user=user).first()
    return connection.extra_data["name"] if connection else None


def account_of(identity: Identity) -> User | None:
    """The account that an identity is connected to. A disabled one is refused."""
    connection = SocialAccount.objects.filter(provider=settings.OIDC_ISSUER, uid=identity.subject).first()
    if connection and not connection.user.is_active:
        raise ValidationError(f"Your account here, {connection.user}, is disabled. Ask an administrator.")
    return connection.user if connection else None


@transaction.atomic
def sign_up(identity: Identity, reserved: Callable[[str], Iterable[str]]) -> User:
    """Make an account with no password and no role, under a name that nobody here has had.

    `reserved` gives the names that begin with some text and that belong to people without an account.
    """
    stem = _stem_of(identity.name)
    accounts = User.objects.filter(username__istartswith=stem).values_list("username", flat=True)
    taken = {name.casefold() for name in (*accounts, *reserved(stem))}
    numbered = (f"{stem}-{number}" for number in count(2))
    user = User.objects.create_user(next(name for name in chain([stem], numbered) if name.casefold() not in taken))
    connect(user, identity)
    return user


def _stem_of(name: str) -> str:
    """The name as an account may have it. Of an e-mail address, colleagues are shown only the part before the @."""
    words = re.findall(r"[\w.+-]+", User.normalize_username(name).partition("@")[0])
    return ".".join(words)[:_LONGEST_NAME] or "user"


@transaction.atomic
def connect(user: User, identity: Identity) -> None:
    """Let this identity sign in as the user, in place of any that could before.

    Someone who made a second account by mistake gets their identity back by having that one disabled.
    """
    SocialAccount.objects.filter(provider=settings.OIDC_ISSUER, uid=identity.subject, user__is_active=False).delete()
    connection, _ = SocialAccount.objects.get_or_create(
        provider=settings.OIDC_ISSUER,
        uid=identity.subject,
        defaults={"user": user, "extra_data": {"name": identity.name}},
    )
    if connection.user != user:
        raise ValidationError(f"{identity.name} at {settings.OIDC_NAME} already signs in here as {connection.user}.")
    SocialAccount.objects.filter(user=user).exclude(pk=connection.pk).delete()


def disconnect(user: User) -> None:
    if not has_password(user):
        raise ValidationError(f"{settings.OIDC_NAME} is your only way to sign in, so it stays connected.")
    SocialAccount.objects.filter(user=user).delete()


def has_password(user: User) -> bool:
    """Whether the user has a password that this server would take."""
    return bool(settings.PASSWORDS) and user.has_usable_password()


@transaction.atomic
def reset_to_identity(secret: str, user: User, identity: Identity) -> None:
    """Use a reset link to give the account to this identity alone. Sign-ins end, as they are tied to the password."""
    spend_link(OneTimeLink.Purpose.RESET, secret)
    user.set_unusable_password()
    user.save(update_fields=["password"])
    end_ways_in(user)
    connect(user, identity)
