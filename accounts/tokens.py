"""API tokens. Only a hash is stored, so a token is shown once."""

import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone

from accounts.models import ApiToken, User


def digest(secret: str) -> str:
    # A fast hash is enough for 256 random bits.
    return hashlib.sha256(secret.encode()).hexdigest()


def create_token(user: User, name: str) -> tuple[ApiToken, str]:
    secret = f"wsd_{secrets.token_urlsafe(32)}"
    return ApiToken.objects.create(user=user, name=name[:100], digest=digest(secret), hint=secret[:8]), secret


def use_token(secret: str) -> ApiToken | None:
    token = ApiToken.objects.select_related("user").filter(digest=digest(secret), user__is_active=True).first()
    now = timezone.now()
    # Recorded by the hour, so that reading through the API seldom waits for a write lock.
    if token and (token.last_used_at is None or now - token.last_used_at > timedelta(hours=1)):
        ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
    return token
