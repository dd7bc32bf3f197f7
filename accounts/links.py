"""Links that work once, which take the place of default passwords and e-mail."""

import secrets
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import OneTimeLink, User
from accounts.tokens import digest

LIFETIME = timedelta(days=7)


def create_link(purpose: str) -> tuple[OneTimeLink, str]:
    secret = secrets.token_urlsafe(24)
    link = OneTimeLink.objects.create(purpose=purpose, digest=digest(secret), expires_at=timezone.now() + LIFETIME)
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
