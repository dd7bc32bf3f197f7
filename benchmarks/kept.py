"""Vectors and analyses that a benchmark keeps on disk, so that running it again encodes nothing."""

import sqlite3
from collections.abc import Collection
from pathlib import Path

from platformdirs import user_cache_path

DEFAULT_FILE = user_cache_path("wsdweb") / "benchmarks.sqlite3"


class DiskCache:
    """The learner's cache, in one SQLite file. A key names its text and model, so no entry goes stale."""

    def __init__(self, path: Path = DEFAULT_FILE) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._database = sqlite3.connect(path, timeout=60)
        self._database.execute("CREATE TABLE IF NOT EXISTS kept (key TEXT PRIMARY KEY, value BLOB)")

    def get(self, key: str) -> bytes | None:
        row = self._database.execute("SELECT value FROM kept WHERE key = ?", [key]).fetchone()
        return bytes(row[0]) if row else None

    def put(self, key: str, value: bytes) -> None:
        self.put_many({key: value})

    def get_many(self, keys: Collection[str]) -> dict[str, bytes]:
        return {key: value for key in keys if (value := self.get(key)) is not None}

    def put_many(self, values: dict[str, bytes]) -> None:
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO kept VALUES (?, ?)", values.items())
