"""A Parquet file as JSON Lines, in which a row's number is its line."""

import io
import json
from collections.abc import Iterator
from typing import Any

from corpora.formats.parts import limits
from corpora.formats.parts.errors import InputError

MAGIC = b"PAR1\x15"
"""With the first byte of a page's header, as text may start with the four letters."""
_LARGEST_BATCH = 1024


def as_json_lines(name: str, data: bytes) -> bytes:
    import pyarrow  # slow to import

    lines = io.BytesIO()
    lines.write("\ufeff".encode())  # so that no encoding is guessed or applied
    try:
        for record in _records(name, data):
            lines.write(json.dumps(record, ensure_ascii=False, default=_as_text).encode() + b"\n")
            if lines.tell() > limits.MAX_FILE_BYTES:
                raise _too_large(name)
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"the Parquet file is damaged or cut short ({error})", name) from error
    return lines.getvalue()


def _records(name: str, data: bytes) -> Iterator[dict[str, Any]]:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(io.BytesIO(data))
    sizes = [file.metadata.row_group(number).total_byte_size for number in range(file.num_row_groups)]
    if sum(sizes) > limits.MAX_FILE_BYTES:
        raise _too_large(name)
    # A repeated text is kept once, so a single row may be as large as its whole group.
    batch_size = min(_LARGEST_BATCH, limits.MAX_FILE_BYTES // max([1, *sizes]))
    classes = _class_names(file.schema_arrow.metadata or {})
    for batch in file.iter_batches(batch_size, use_threads=False):
        for record in batch.to_pylist():
            yield {column: _cell(value, classes.get(column)) for column, value in record.items()}


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, dict[int, str]]:
    """Hugging Face's `datasets` stores a class as its number, and the names apart."""
    try:
        features = json.loads(metadata[b"huggingface"])["info"]["features"]
        classes = {column: kind for column, kind in features.items() if isinstance(kind, dict) and "names" in kind}
        return {column: dict(enumerate(kind["names"])) for column, kind in classes.items()}
    except (KeyError, ValueError, TypeError, AttributeError):
        return {}


def _cell(value: Any, classes: dict[int, str] | None) -> Any:
    if classes and isinstance(value, int):
        return classes.get(value)  # -1 is no label
    if isinstance(value, float) and value.is_integer():
        return int(value)  # pandas makes floats of whole numbers once one is missing
    return value


def _as_text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _too_large(name: str) -> InputError:
    return InputError(f"one file is at most {limits.MAX_FILE_BYTES >> 20:,} MiB unpacked; split it", name)
