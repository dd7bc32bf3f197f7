"""Read a model's safetensors, whole or in shards, a tensor or a few rows at a time.

The files are read rather than mapped. A multilingual model is mostly a table of 250,000 embeddings, of which a text
needs a few rows, and a process that maps it soon holds it all. NumPy also has no bfloat16 for a library to return.
"""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from corpora.text.arrays import Floats

_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_LONGEST_HEADER = 100_000_000
"""The format's own limit, in bytes."""


@dataclass(frozen=True)
class Tensor:
    """Where a tensor lies. Whatever type it is stored in, it is read as 32-bit floats."""

    file: Path
    start: int
    type: str
    shape: tuple[int, ...]

    def read(self) -> Floats:
        stored = np.fromfile(self.file, _TYPES[self.type], math.prod(self.shape), offset=self.start)
        return self._as_floats(stored.reshape(self.shape))

    def rows(self, numbers: list[int]) -> Floats:
        if max(numbers) >= self.shape[0]:
            raise ValueError("its tokeniser has more pieces than it has embeddings.")
        size = self.shape[1] * np.dtype(_TYPES[self.type]).itemsize
        found = {}
        with self.file.open("rb", buffering=0) as file:
            for number in set(numbers):
                file.seek(self.start + number * size)
                found[number] = file.read(size)
        stored = np.frombuffer(b"".join(found[number] for number in numbers), _TYPES[self.type])
        return self._as_floats(stored.reshape(len(numbers), self.shape[1]))

    def _as_floats(self, stored: Floats) -> Floats:
        if self.type == "BF16":  # the upper half of a 32-bit float
            return (stored.astype(np.uint32) << 16).view(np.float32)
        return stored.astype(np.float32, copy=False)


class Weights:
    """A model's tensors, by the names that they have in the bare encoder."""

    def __init__(self, files: Iterable[Path]) -> None:
        tensors = {name: tensor for file in files for name, tensor in _tensors_in(file).items()}
        # A model with a head keeps its encoder under a prefix, such as "bert.".
        anchor = "embeddings.word_embeddings.weight"
        prefix = min((name.removesuffix(anchor) for name in tensors if name.endswith(anchor)), key=len, default="")
        self._tensors = {_modern(name.removeprefix(prefix)): tensor for name, tensor in tensors.items()}

    def __getitem__(self, name: str) -> Tensor:
        if name not in self._tensors:
            raise ValueError(f"it lacks some of its weights, such as {name}.")
        return self._tensors[name]


def _tensors_in(file: Path) -> dict[str, Tensor]:
    """Those of floats. A file is the length of its header, the header in JSON, and the numbers."""
    damaged = ValueError(f"{file.name} is damaged or cut short.")
    with file.open("rb") as opened:
        length = int.from_bytes(opened.read(8), "little")
        if length > _LONGEST_HEADER:
            raise damaged
        try:
            header = dict(json.loads(opened.read(length)))
        except (TypeError, ValueError) as error:
            raise damaged from error
    header.pop("__metadata__", None)
    first, size = 8 + length, file.stat().st_size
    if any(first + entry["data_offsets"][1] > size for entry in header.values()):
        raise damaged
    return {
        name: Tensor(file, first + entry["data_offsets"][0], entry["dtype"], tuple(entry["shape"]))
        for name, entry in header.items()
        if entry["dtype"] in _TYPES
    }


def _modern(name: str) -> str:
    """The first BERTs keep TensorFlow's names."""
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
