"""Names for NumPy types, and arrays as bytes with nothing pickled."""

import io
import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]


def pack(header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> bytes:
    """A JSON header and named arrays as one `.npz` file."""
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
    return buffer.getvalue()


def unpack(data: bytes) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    with np.load(io.BytesIO(data), allow_pickle=False) as archive:
        arrays = dict(archive)
    return json.loads(arrays.pop("header").tobytes()), arrays


def pack_flat(header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> bytes:
    """As `pack`, but many times faster for small arrays: a line of JSON, and then their bytes end to end."""
    layout = {name: (array.dtype.str, array.shape) for name, array in arrays.items()}
    return b"".join([json.dumps([header, layout]).encode(), b"\n", *(array.tobytes() for array in arrays.values())])


def unpack_flat(data: bytes) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    offset = data.index(b"\n") + 1
    header, layout = json.loads(data[:offset])
    arrays = {}
    for name, (kind, shape) in layout.items():
        arrays[name] = np.frombuffer(data, kind, math.prod(shape), offset).reshape(shape).copy()
        offset += arrays[name].nbytes
    return header, arrays


def nested(name: str, arrays: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """The arrays under a common name, so that they can be packed with others. `part_of` takes them out again."""
    return {f"{name}/{key}": array for key, array in arrays.items()}


def part_of(arrays: Mapping[str, NDArray[Any]], name: str) -> dict[str, NDArray[Any]]:
    prefix = f"{name}/"
    return {key.removeprefix(prefix): array for key, array in arrays.items() if key.startswith(prefix)}
