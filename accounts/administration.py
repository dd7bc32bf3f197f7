"""What only an administrator may see and do."""

from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.links import end_tokens_and_links
from accounts.models import ApiToken, User


def require_administrator(user: Any) -> None:
    if not user.is_superuser:
        raise PermissionDenied("This is for the server's administrators.")


def accounts_for(user: Any) -> QuerySet[User]:
    require_administrator(user)
    return User.objects.filter(is_guest=False).order_by("username")


def revocable_tokens(user: Any) -> QuerySet[ApiToken]:
    """One's own tokens, or everyone's for an administrator."""
    if user.is_superuser:
        return ApiToken.objects.all()
    return ApiToken.objects.filter(user=user.pk)


@transaction.atomic
def disable(account: User, administrator: User) -> None:
    """Shut someone out, and end their sign-ins, tokens and links for good. Their work and their roles stay."""
    if account == administrator:
        raise ValidationError("You can't disable your own account.")
    # Locked, so that two administrators who disable each other at once leave one.
    administrators = User.objects.select_for_update().filter(is_superuser=True, is_active=True).order_by("pk")
    if administrator not in administrators:
        raise PermissionDenied("This is for the server's administrators.")
    end_tokens_and_links(account)
    _end_sessions(account)
    account.is_active = False
    account.save(update_fields=["is_active"])


def enable(account: User) -> None:
    """Let someone sign in again, with the password that they had."""
    account.is_active = True
    account.save(update_fields=["is_active"])


def _end_sessions(account: User) -> None:
    """Django ignores a disabled account's sessions, but would honour them again once it is enabled."""
    current = Session.objects.filter(expire_date__gt=timezone.now())
    theirs = [session.pk for session in current if session.get_decoded().get(SESSION_KEY) == str(account.pk)]
    Session.objects.filter(pk__in=theirs).delete()
