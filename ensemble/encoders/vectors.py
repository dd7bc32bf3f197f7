"""Vectors for windows of text, from a cache where it has them."""

import hashlib
from collections.abc import Collection, Sequence
from typing import Protocol

import numpy as np

from corpora.text.arrays import Floats
from ensemble.encoders.models import locate
from ensemble.encoders.windows import Window

REVISION = 3
"""Raise this with any change to the vector that a model gives for a window, so that kept vectors are made again."""
_STORED = np.dtype("<f2")
_WINDOWS_AT_ONCE = 1000


class VectorCache(Protocol):
    def get_many(self, keys: Collection[str]) -> dict[str, bytes]:
        """Only the keys that it has."""

    def put_many(self, values: dict[str, bytes]) -> None: ...


class VectorSource:
    """One encoder's vectors. The model is loaded only when the cache lacks one."""

    def __init__(self, name: str, cache: VectorCache) -> None:
        self._files, self._cache = locate(name), cache

    def key(self, window: Window) -> str:
        identity = (REVISION, self._files.identity, window.before, window.target, window.after)
        return hashlib.blake2b(ascii(identity).encode(), digest_size=20).hexdigest()

    def vectors(self, windows: Sequence[Window]) -> Floats:
        """(n, 2, d) for at least one window, as `encoder.pool` gives them."""
        stored = b"".join(
            value
            for start in range(0, len(windows), _WINDOWS_AT_ONCE)
            for value in self._fetch(windows[start : start + _WINDOWS_AT_ONCE])
        )
        return np.frombuffer(stored, _STORED).reshape(len(windows), 2, -1)

    def _fetch(self, windows: Sequence[Window]) -> list[bytes]:
        keys = list(map(self.key, windows))
        found = self._cache.get_many(list(dict.fromkeys(keys)))
        if missing := {key: window for key, window in zip(keys, windows, strict=True) if key not in found}:
            from ensemble.encoders.encoder import load

            vectors = load(self._files).encode(list(missing.values()))
            made = {key: vector.astype(_STORED).tobytes() for key, vector in zip(missing, vectors, strict=True)}
            self._cache.put_many(made)
            found = found | made
        return [found[key] for key in keys]
