"""What only an administrator may see."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet

from accounts.models import User


def require_administrator(user: Any) -> None:
    if not user.is_superuser:
        raise PermissionDenied("This is for the server's administrators.")


def accounts_for(user: Any) -> QuerySet[User]:
    require_administrator(user)
    return User.objects.order_by("username")
