"""The one clock by which leases and heartbeats are set and read, so that machines need not agree on the time."""

from datetime import datetime

from django.db import connection
from django.utils import timezone


def now() -> datetime:
    """The time on the database's machine."""
    if connection.vendor == "sqlite":
        return timezone.now()
    with connection.cursor() as cursor:
        cursor.execute("SELECT statement_timestamp()")
        moment: datetime = cursor.fetchone()[0]
    return moment
