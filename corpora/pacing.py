"""Divides a long write into short transactions, as SQLite has one writer at a time and keeps no queue for it."""

import time
from collections.abc import Callable, Iterable
from itertools import islice
from typing import TypeVar

from django.db import connection, transaction

Row = TypeVar("Row")

_HOLD_SECONDS = 0.06
_PAUSE_SECONDS = 0.03
"""For its first tenth of a second, a writer that waits tries again at least every 25 ms."""
_FEWEST_ROWS, _MOST_ROWS = 50, 20_000


class Pace:
    """Finds how many rows of one kind can be written in a short transaction."""

    def __init__(self) -> None:
        self._size = _FEWEST_ROWS

    def write(self, rows: Iterable[Row], write: Callable[[list[Row]], object]) -> None:
        """Call `write` for each batch. Within the caller's own transaction, nothing is committed and nobody gains."""
        lets_others_in = connection.vendor == "sqlite" and not connection.in_atomic_block
        remaining = iter(rows)
        while batch := list(islice(remaining, self._size)):
            with transaction.atomic(savepoint=False):
                started = time.monotonic()
                write(batch)
            held = time.monotonic() - started
            self._adjust(len(batch), held)
            if lets_others_in:
                time.sleep(min(held, _PAUSE_SECONDS))

    def _adjust(self, written: int, held: float) -> None:
        if held > _HOLD_SECONDS:
            self._size = max(self._size // 2, _FEWEST_ROWS)
        elif held < _HOLD_SECONDS / 2 and written == self._size:
            self._size = min(self._size * 2, _MOST_ROWS)
