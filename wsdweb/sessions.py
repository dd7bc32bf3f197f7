"""Django's sessions and their users, read by queries that are built once. Every page and every judgement asks them."""

from datetime import datetime
from typing import Any

from django.conf import settings
from django.contrib.auth import BACKEND_SESSION_KEY
from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import User
from corpora.prepared import prepared


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        found = _stored(self.session_key, timezone.now()) if self.session_key else []
        session: dict[str, Any] = self.decode(found[0][0]) if found else super().load()
        if BACKEND_SESSION_KEY in session:  # there is only one, so a change of its name need sign nobody out
            [session[BACKEND_SESSION_KEY]] = settings.AUTHENTICATION_BACKENDS
        return session


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return next(filter(self.user_can_authenticate, _user(user_id)), None)


@prepared
def _user(key: int) -> QuerySet[User]:
    return User.objects.filter(pk=key)


@prepared
def _stored(key: str, now: datetime) -> QuerySet[Session, tuple[str]]:
    return Session.objects.filter(session_key=key, expire_date__gt=now).values_list("session_data")
