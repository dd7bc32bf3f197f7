"""Folders and archives as a flat list of named files. Nothing is written to disk."""

import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from corpora.formats import limits
from corpora.formats.errors import InputError
from corpora.formats.workbook import sheets

NamedBytes = tuple[str, bytes]

_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError)


def unpack_paths(paths: Iterable[Path], unpacker: "Unpacker | None" = None) -> Iterator[NamedBytes]:
    unpacker = unpacker or Unpacker()
    for path in paths:
        files = [path]
        if path.is_dir():
            files = sorted(f for f in path.rglob("*") if f.is_file() and not is_litter(str(f.relative_to(path))))
            if not files:
                raise InputError("the folder is empty", str(path))
        for file in files:
            try:
                with file.open("rb") as stream:
                    yield from unpacker.unpack(file.as_posix(), stream)
            except OSError as error:
                raise InputError(error.strerror or "cannot be read", str(file)) from error


def is_litter(name: str) -> bool:
    """What file managers and version control leave among a user's files."""
    parts = PurePosixPath(name).parts
    return any(part in ("__MACOSX", "Thumbs.db") or (part.startswith(".") and part != "..") for part in parts)


class Unpacker:
    """Counts files and bytes over everything that one import opens."""

    def __init__(self) -> None:
        self._bytes_left = limits.MAX_UNPACKED_BYTES
        self._files_left = limits.MAX_FILES

    def unpack(self, name: str, stream: IO[bytes] | gzip.GzipFile, depth: int = 0) -> Iterator[NamedBytes]:
        data = self._read(name, stream)
        is_archive = data.startswith((b"\x1f\x8b", b"PK\x03\x04")) or data[257:262] == b"ustar"
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError("is an old or encrypted Office file; save it as .xlsx, CSV or plain text", name)
        if not is_archive:
            yield name, data
            return
        if depth >= limits.MAX_ARCHIVE_DEPTH:
            raise InputError(f"archives are nested more than {limits.MAX_ARCHIVE_DEPTH} deep", name)
        self._bytes_left += len(data)
        try:
            for member, content in _members(name, data):
                yield from self.unpack(member, content, depth + 1)
        except _DAMAGE as error:
            raise InputError(f"the archive is damaged, cut short or encrypted ({error})", name) from error

    def _read(self, name: str, stream: IO[bytes] | gzip.GzipFile) -> bytes:
        self._files_left -= 1
        if self._files_left < 0:
            raise InputError(f"an import takes at most {limits.MAX_FILES:,} files", name)
        content = io.BytesIO()
        while chunk := stream.read(1 << 20):
            self._bytes_left -= content.write(chunk)
            if self._bytes_left < 0:
                raise InputError(f"an import takes at most {limits.MAX_UNPACKED_BYTES >> 20:,} MiB unpacked", name)
        return content.getvalue()


def _members(name: str, data: bytes) -> Iterator[tuple[str, IO[bytes] | gzip.GzipFile]]:
    if data.startswith(b"\x1f\x8b"):
        yield name, gzip.GzipFile(fileobj=io.BytesIO(data))
    elif data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as zipped:
            if "xl/workbook.xml" in zipped.namelist():
                if sum(entry.file_size for entry in zipped.infolist()) > limits.MAX_SHEET_BYTES:
                    raise InputError(
                        f"a workbook holds at most {limits.MAX_SHEET_BYTES >> 20} MiB; save it as CSV", name
                    )
                yield from ((title, io.BytesIO(rows)) for title, rows in sheets(name, data))
                return
            if {"[Content_Types].xml", "content.xml"} & {*zipped.namelist()}:
                raise InputError("is an office document; save it as .xlsx, CSV or plain text", name)
            for entry in zipped.infolist():
                if not entry.is_dir() and not is_litter(entry.filename):
                    yield f"{name}/{entry.filename}", zipped.open(entry)
    else:
        with tarfile.open(fileobj=io.BytesIO(data)) as tarred:
            for member in tarred:
                if member.isfile() and not is_litter(member.name) and (content := tarred.extractfile(member)):
                    yield f"{name}/{member.name.removeprefix('./')}", content
