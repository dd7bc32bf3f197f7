"""Spares an import most of Python's search for reference cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_NEW_OBJECTS = 200_000


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """An import keeps millions of records that form no cycles. Searching them again and again takes a fifth of it."""
    usual = gc.get_threshold()
    gc.set_threshold(_NEW_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
