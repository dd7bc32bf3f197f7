"""Links that work once, which take the place of default passwords and e-mail."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import OneTimeLink, User
from accounts.tokens import digest

LIFETIME = timedelta(days=7)


def create_link(purpose: str, user: User | None = None) -> tuple[OneTimeLink, str]:
    secret = secrets.token_urlsafe(24)
    link = OneTimeLink.objects.create(
        purpose=purpose, user=user, digest=digest(secret), expires_at=timezone.now() + LIFETIME
    )
    return link, secret


def live_links(purpose: str, secret: str) -> QuerySet[OneTimeLink]:
    return OneTimeLink.objects.filter(
        purpose=purpose, digest=digest(secret), used_at=None, expires_at__gt=timezone.now()
    )


def spend_link(purpose: str, secret: str) -> None:
    if not live_links(purpose, secret).update(used_at=timezone.now()):
        raise ValidationError("This link has been used or has expired.")


def needs_setup() -> bool:
    return not User.objects.filter(is_superuser=True).exists()


@transaction.atomic
def new_setup_path() -> str | None:
    """The path of a link that makes the first account, while there is none. It replaces any earlier link."""
    OneTimeLink.objects.filter(purpose=OneTimeLink.Purpose.SETUP).delete()
    return f"/setup/{create_link(OneTimeLink.Purpose.SETUP)[1]}/" if needs_setup() else None


@transaction.atomic
def create_first_account(secret: str, user: User) -> None:
    spend_link(OneTimeLink.Purpose.SETUP, secret)
    user.is_superuser = True
    user.save()


@transaction.atomic
def new_reset_path(user: User) -> str:
    """The path of a link with which the user chooses a password. It replaces any earlier link of theirs."""
    user.reset_links.all().delete()
    return f"/reset/{create_link(OneTimeLink.Purpose.RESET, user)[1]}/"


def user_to_reset(secret: str) -> User | None:
    return User.objects.filter(reset_links__in=live_links(OneTimeLink.Purpose.RESET, secret), is_active=True).first()


@transaction.atomic
def reset_password(secret: str, user: User, password: str) -> None:
    spend_link(OneTimeLink.Purpose.RESET, secret)
    user.set_password(password)
    user.save(update_fields=["password"])


def public_address(path: str) -> str:
    """For a command, which has no request to learn the server's address from."""
    return f"{settings.PUBLIC_URL or 'http://127.0.0.1:8000'}{path}"
