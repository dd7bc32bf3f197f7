"""Arrays read from the database, kept by this process. A key names data that never changes."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from cachetools import LRUCache

T = TypeVar("T")

BUDGET = 256 << 20


def _size(value: Any) -> int:
    parts = vars(value).values() if hasattr(value, "__dict__") else [value]
    if isinstance(value, tuple):
        parts = [*value]
    return min(BUDGET, sum(getattr(part, "nbytes", 1 << 12) for part in parts))


_values: LRUCache[Hashable, Any] = LRUCache(BUDGET, getsizeof=_size)
_lock = threading.Lock()


def recall(key: Hashable) -> Any:
    with _lock:
        return _values.get(key)


def keep(key: Hashable, value: T) -> T:
    with _lock:
        _values[key] = value
    return value


def get_or_compute(key: Hashable, compute: Callable[[], T]) -> T:
    known: T | None = recall(key)
    return keep(key, compute()) if known is None else known


def forget_all() -> None:
    with _lock:
        _values.clear()
