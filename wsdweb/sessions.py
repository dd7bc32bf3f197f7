"""Django's sessions in the database, read by a query that is built once. Every page and every judgement asks it."""

from datetime import datetime
from typing import Any

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from corpora.prepared import prepared


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        if self.session_key and (found := _stored(self.session_key, timezone.now())):
            return self.decode(found[0][0])
        return super().load()


@prepared
def _stored(key: str, now: datetime) -> QuerySet[Session, tuple[str]]:
    return Session.objects.filter(session_key=key, expire_date__gt=now).values_list("session_data")
