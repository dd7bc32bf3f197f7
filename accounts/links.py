"""Links that work once, which take the place of default passwords and e-mail."""

import secrets
from datetime import timedelta
from urllib.parse import urljoin

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.urls import get_script_prefix
from django.utils import timezone

from accounts.models import OneTimeLink, User
from accounts.tokens import digest

LIFETIME = timedelta(days=7)


def create_link(
    purpose: str, user: User | None = None, maker: User | None = None, prefix: str = ""
) -> tuple[OneTimeLink, str]:
    """A link and its secret, of which only a hash is stored. A prefix is hashed too, so it can't be edited."""
    secret = prefix + secrets.token_urlsafe(24)
    link = OneTimeLink.objects.create(
        purpose=purpose, user=user, maker=maker, digest=digest(secret), expires_at=timezone.now() + LIFETIME
    )
    return link, secret


def open_links() -> QuerySet[OneTimeLink]:
    """The links that still work."""
    unspent = OneTimeLink.objects.filter(used_at=None, expires_at__gt=timezone.now())
    return unspent.exclude(maker__is_active=False)


def live_links(purpose: str, secret: str) -> QuerySet[OneTimeLink]:
    return open_links().filter(purpose=purpose, digest=digest(secret))


def links_made_by(user: User) -> QuerySet[OneTimeLink]:
    """The open links that the user may hold a copy of. An invitation with no recorded maker could be anyone's."""
    return open_links().filter(Q(maker=user) | Q(maker=None, purpose=OneTimeLink.Purpose.INVITATION))


def end_tokens_and_links(user: User) -> None:
    user.tokens.all().delete()
    user.reset_links.all().delete()
    links_made_by(user).delete()


def end_ways_in(user: User) -> None:
    """Close every way back in that someone who held this account could have left for themselves."""
    end_tokens_and_links(user)
    SocialAccount.objects.filter(user=user).delete()


def spend_link(purpose: str, secret: str) -> None:
    # The condition is repeated on the row itself, where PostgreSQL checks it again after waiting for a rival request.
    unspent = OneTimeLink.objects.filter(pk__in=live_links(purpose, secret), used_at=None)
    if not unspent.update(used_at=timezone.now()):
        raise ValidationError("This link has been used or has expired.")


def needs_setup() -> bool:
    return not User.objects.filter(is_superuser=True).exists()


@transaction.atomic
def new_setup_path() -> str | None:
    """The path of a link that makes the first account, while there is none. It replaces any earlier link."""
    OneTimeLink.objects.filter(purpose=OneTimeLink.Purpose.SETUP).delete()
    return f"{get_script_prefix()}setup/{create_link(OneTimeLink.Purpose.SETUP)[1]}/" if needs_setup() else None


@transaction.atomic
def create_first_account(secret: str, user: User) -> None:
    spend_link(OneTimeLink.Purpose.SETUP, secret)
    user.is_superuser = True
    user.save()


@transaction.atomic
def new_reset_path(user: User, maker: User | None = None) -> str:
    """The path of a link with which the user chooses a password. It replaces any earlier link of theirs."""
    if not user.is_active:
        raise ValidationError(f"The account {user} is disabled. Enable it first.")
    user.reset_links.all().delete()
    return f"{get_script_prefix()}reset/{create_link(OneTimeLink.Purpose.RESET, user, maker)[1]}/"


def user_to_reset(secret: str) -> User | None:
    return User.objects.filter(reset_links__in=live_links(OneTimeLink.Purpose.RESET, secret), is_active=True).first()


@transaction.atomic
def reset_password(secret: str, user: User, password: str) -> None:
    """Give the account back to its owner alone. Sign-ins end by themselves, as they are tied to the password."""
    spend_link(OneTimeLink.Purpose.RESET, secret)
    user.set_password(password)
    user.save(update_fields=["password"])
    end_ways_in(user)


def public_address(path: str, request: HttpRequest | None = None) -> str:
    """A link to send to someone else: at the server's own address, if it has one, however its maker reached it.

    The path is as `reverse` gives it, so it begins with any path that the address has.
    """
    if settings.PUBLIC_URL:
        return urljoin(settings.PUBLIC_URL, path)
    if request:
        return request.build_absolute_uri(path)
    return f"http://127.0.0.1:8000{path}"
