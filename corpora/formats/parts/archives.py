"""Folders and archives as a flat list of named files. A member's name is only a label: none is written to disk."""

import gzip
import io
import math
import re
import tarfile
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO, Protocol

from corpora.formats.parts import limits, parquet
from corpora.formats.parts.errors import InputError
from corpora.formats.parts.workbook import sheets


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


NamedBytes = tuple[str, bytes]
Members = Iterator[tuple[str, Readable | None]]
"""An archive's entries; a folder, a link or litter has no content."""

_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, RuntimeError, UnicodeError)
_OTHER_ARCHIVES = re.compile(rb"\xfd7zXZ\x00|BZh\d1AY&SY|7z\xbc\xaf\x27\x1c|Rar!\x1a\x07")
_UTF_8_NAME = 0x800
_HEAD = 512
_CHUNK = 1 << 20
_ENTRIES_A_FILE = 10
"""Archives may list this many entries for each file that is allowed, as they also hold folders and litter."""


def unpack_paths(paths: Iterable[Path], unpacker: "Unpacker | None" = None) -> Iterator[NamedBytes]:
    """Every file in these files, folders and archives, by name."""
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
    """Counts files and bytes over everything that one import opens. It believes no size that an archive states."""

    def __init__(self) -> None:
        self._files = self._entries = self._kept = 0
        self._inflated = Counter[int]()
        """By depth, the bytes that have come out of archives, those passed over included."""

    def unpack(self, name: str, stream: Readable, depth: int = 0) -> Iterator[NamedBytes]:
        head = stream.read(_HEAD)
        if head.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError("is an old or encrypted Office file; save it as .xlsx, CSV or plain text", name)
        if _OTHER_ARCHIVES.match(head):
            raise InputError("is packed with xz, bzip2, 7-Zip or RAR; unpack it, or use zip or gzip", name)
        whole = _Counted(head, stream, partial(self._count_inflated, name, depth))
        if head.startswith(b"\x1f\x8b"):
            members = _gzipped(name, whole)
        elif head.startswith(b"PK\x03\x04"):
            members = _zipped(name, whole)
        elif head[257:262] == b"ustar":
            members = _tarred(name, whole)
        elif head.startswith(parquet.MAGIC):
            yield name, self._read(name, io.BytesIO(parquet.as_json_lines(name, self._read(name, whole))))
            return
        else:
            yield name, self._read(name, whole)
            return
        if depth >= limits.MAX_ARCHIVE_DEPTH:
            raise InputError(f"archives are nested more than {limits.MAX_ARCHIVE_DEPTH} deep", name)
        try:
            for member, content in members:
                self._entries += 1
                if self._entries > _ENTRIES_A_FILE * limits.MAX_FILES:
                    raise _too_many(name)
                if content:
                    yield from self.unpack(member, content, depth + 1)
        except _DAMAGE as error:
            raise InputError(f"the archive is damaged, cut short or encrypted ({error})", name) from error

    def _count_inflated(self, name: str, depth: int, size: int) -> None:
        self._inflated[depth] += size
        headers = _ENTRIES_A_FILE * limits.MAX_FILES * _HEAD
        if self._inflated[depth] > limits.MAX_UNPACKED_BYTES + headers:
            raise _too_large(name)

    def _read(self, name: str, stream: Readable) -> bytes:
        self._files += 1
        if self._files > limits.MAX_FILES:
            raise _too_many(name)
        content = io.BytesIO()
        while chunk := stream.read(_CHUNK):
            self._kept += content.write(chunk)
            if self._kept > limits.MAX_UNPACKED_BYTES:
                raise _too_large(name)
            if content.tell() > limits.MAX_FILE_BYTES:
                raise InputError(f"one file is at most {limits.MAX_FILE_BYTES >> 20:,} MiB unpacked; split it", name)
        return content.getvalue()


def _too_many(name: str) -> InputError:
    return InputError(f"an import takes at most {limits.MAX_FILES:,} files", name)


def _too_large(name: str) -> InputError:
    return InputError(f"an import takes at most {limits.MAX_UNPACKED_BYTES >> 20:,} MiB unpacked", name)


class _Counted:
    """A stream with its first bytes put back, which reports all that is read of it."""

    def __init__(self, head: bytes, rest: Readable, count: Callable[[int], None]) -> None:
        self._head, self._rest, self._count = io.BytesIO(head), rest, count
        self.position = 0
        self.allowance = math.inf
        """For the archive's own records, which the standard library reads whole, whatever size they claim."""

    def read(self, size: int, /) -> bytes:
        data = self._head.read(size)
        data += self._rest.read(size - len(data))
        self._count(len(data))
        self.position += len(data)
        self.allowance -= len(data)
        if self.allowance < 0:
            raise tarfile.ReadError("a member's header is too long")
        return data


def _gzipped(name: str, stream: _Counted) -> Members:
    yield name, gzip.GzipFile(fileobj=stream, mode="rb")  # type: ignore[call-overload]


def _tarred(name: str, stream: _Counted) -> Members:
    stream.allowance = _CHUNK
    with tarfile.open(fileobj=stream, mode="r|") as tarred:  # type: ignore[call-overload]
        for member in tarred:
            wanted = member.isfile() and not is_litter(member.name)
            stream.allowance = _CHUNK + tarred.offset - member.offset_data  # its content, and the next header
            yield f"{name}/{member.name.removeprefix('./')}", tarred.extractfile(member) if wanted else None
        end = tarred.offset
    # tarfile takes a header that is cut short or damaged for the end. And a gzip around it checks its sum only there.
    stream.allowance = math.inf
    while rest := stream.read(_CHUNK):
        if rest.count(0) < len(rest):
            raise tarfile.ReadError("there is data after the last member that can be read")
    if stream.position < end + _HEAD:
        raise tarfile.ReadError("its end is missing")


def _zipped(name: str, stream: _Counted) -> Members:
    with TemporaryFile() as copy:  # a zip's index is at its end
        copy.writelines(iter(partial(stream.read, _CHUNK), b""))
        if _index_size(copy) > _ENTRIES_A_FILE * limits.MAX_FILES * _HEAD // 2:
            raise _too_many(name)
        with zipfile.ZipFile(copy) as zipped:
            entries = zipped.infolist()
            if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
                # The standard library inflates the other kinds with no bound.
                raise InputError("the zip is not compressed in the ordinary way (deflate); pack it again", name)
            if "xl/workbook.xml" in zipped.namelist():
                if sum(entry.file_size for entry in entries) > limits.MAX_SHEET_BYTES:
                    raise InputError(
                        f"a workbook holds at most {limits.MAX_SHEET_BYTES >> 20} MiB; save it as CSV", name
                    )
                copy.seek(0)
                yield from ((title, io.BytesIO(rows)) for title, rows in sheets(name, copy.read()))
                return
            if {"[Content_Types].xml", "content.xml"} & {*zipped.namelist()}:
                raise InputError("is an office document; save it as .xlsx, CSV or plain text", name)
            for entry in entries:
                wanted = not entry.is_dir() and not is_litter(entry.filename)
                yield f"{name}/{_member_name(entry)}", zipped.open(entry) if wanted else None


def _member_name(entry: zipfile.ZipInfo) -> str:
    """macOS and Linux write names in UTF-8 without saying so, and zipfile then takes them for code page 437."""
    name = entry.filename
    if not entry.flag_bits & _UTF_8_NAME:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name)


def _index_size(zipped: IO[bytes]) -> int:
    """zipfile makes an object of every entry before any can be counted, and has no public way to ask first."""
    end = zipfile._EndRecData(zipped)  # type: ignore[attr-defined]
    return int(end[zipfile._ECD_SIZE]) if end else 0  # type: ignore[attr-defined]
