"""How often something may be asked for.

The counts are in a small SQLite file of their own. A machine's web processes all share it, and counting waits neither
for the main database's writer nor for Redis.
"""

import math
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import OperationalError
from filelock import FileLock
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle, SimpleRateThrottle

from accounts.tokens import digest

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_SCHEMA = """
    PRAGMA journal_mode=WAL;
    PRAGMA synchronous=NORMAL;
    CREATE TABLE IF NOT EXISTS uses (key TEXT NOT NULL, expires REAL NOT NULL);
    CREATE INDEX IF NOT EXISTS by_key ON uses (key, expires);
    CREATE INDEX IF NOT EXISTS by_expiry ON uses (expires);
"""
_counting = threading.Lock()


def spend(scope: str, who: object, what: str) -> None:
    """Count one use by `who` against the scope's rate in the settings, and refuse one too many."""
    if seconds := _count_or_wait(scope, who):
        raise ValidationError(f"Too many {what}. Try again in {seconds} seconds.", code="throttled")


def refund(scope: str, who: object) -> None:
    """Take back the latest use."""
    with _uses() as uses:
        uses.execute("DELETE FROM uses WHERE rowid = (SELECT max(rowid) FROM uses WHERE key = ?)", [_key(scope, who)])


@contextmanager
def attempt_to_sign_in(username: str, address: str) -> Iterator[None]:
    """Counts the attempt that the block makes, which fails by raising.

    An account is counted with the address, so that a guesser elsewhere cannot lock its owner out. An address is
    charged only for failures, as a whole class may sign in from one.
    """
    spend("sign-in-address", address, "attempts to sign in")
    spend("sign-in", f"{address} {username}", "attempts to sign in")
    yield
    refund("sign-in-address", address)


class ScopedRate(BaseThrottle):
    """The API's throttle, for a view with a `throttle_scope`. It shares a user's count with `spend`."""

    def allow_request(self, request: Request, view: object) -> bool:
        scope = getattr(view, "throttle_scope", "")
        self._seconds = _count_or_wait(scope, request.user.pk or request.META.get("REMOTE_ADDR")) if scope else 0
        return not self._seconds

    def wait(self) -> float:
        return self._seconds


def forget_all() -> None:
    with _uses() as uses:
        uses.execute("DELETE FROM uses")


def _count_or_wait(scope: str, who: object) -> int:
    """Count a use and give 0, or else give the seconds until there is room for it."""
    most, _, period = str(SimpleRateThrottle.THROTTLE_RATES[scope]).partition("/")
    key = _key(scope, who)
    with _uses() as uses:
        now = time.time()
        uses.execute("DELETE FROM uses WHERE expires <= ?", [now])
        count, first_to_expire = uses.execute("SELECT count(*), min(expires) FROM uses WHERE key = ?", [key]).fetchone()
        if count >= int(most):
            return math.ceil(float(first_to_expire) - now)
        uses.execute("INSERT INTO uses VALUES (?, ?)", [key, now + _SECONDS[period[0]]])
        return 0


def _key(scope: str, who: object) -> str:
    """Hashed, as a password is sometimes typed in place of a name."""
    return digest(f"{scope} {who}")


@contextmanager
def _uses() -> Iterator[sqlite3.Connection]:
    """A transaction that has the file to itself."""
    try:
        with _counting, _connection(settings.DATA_DIR / "rates.sqlite3") as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection
    except sqlite3.Error as error:
        raise OperationalError(f"The rates cannot be counted in {settings.DATA_DIR}/rates.sqlite3: {error}") from error


@cache
def _connection(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    with FileLock(path.with_suffix(".lock")):  # SQLite doesn't wait for a rival when it changes a journal's mode
        connection.executescript(_SCHEMA)
    return connection
