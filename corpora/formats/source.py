"""A named file's bytes, and their text."""

import codecs
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from corpora.formats.parts.archives import unpack_paths
from corpora.formats.parts.companions import companions
from corpora.formats.parts.errors import InputError, quote
from corpora.formats.parts.workbook import SHEET_MARK

if TYPE_CHECKING:
    from bs4 import UnicodeDammit


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes
    encoding: str = ""
    """Named by the user; detected when empty."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """For a table, the user's choice of column for some fields."""

    @classmethod
    def from_path(cls, path: Path | str, encoding: str = "") -> "Source":
        sources = cls.all_in([Path(path)], encoding)
        if len(sources) != 1:
            raise InputError(f"holds {len(sources)} files, where one was expected", str(path))
        return sources[0]

    @classmethod
    def all_in(cls, paths: list[Path], encoding: str = "") -> list["Source"]:
        """Every file of data in the given files, folders and archives."""
        return without_companions([cls(name, data, encoding) for name, data in unpack_paths(paths)])

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).name.removesuffix(".gz").rsplit(".", 1)[0]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix

    @cached_property
    def decoded(self) -> str:
        text = self._decode().removeprefix("\ufeff")
        if "\0" in text:
            raise self.error("is not a text file", text.count("\n", 0, text.index("\0")) + 1)
        if not text or text.isspace():
            raise self.error("the file is empty", 1)
        return text

    @cached_property
    def text(self) -> str:
        return self.normalised(self.decoded)

    @staticmethod
    def normalised(text: str) -> str:
        """The text with composed accents and plain newlines."""
        text = text.replace("_x000D_", "\r")  # Excel's spelling, which pandas passes on to any file that it writes
        return unicodedata.normalize("NFC", re.sub(r"\r(?:\r*+\n)?", "\n", text))

    @staticmethod
    def checked(text: str, error: Callable[[str], Exception]) -> str:
        """The text, unless it has what no database stores, which JSON's escapes can spell."""
        if bad := re.search(r"[\0\ud800-\udfff]", text):
            raise error(f"\\u{ord(bad[0]):04x} is not a character of text")
        return text

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines. `str.splitlines` would also split at U+0085, which real contexts hold."""
        return enumerate(self.text.split("\n"), start=1)

    def field_lines(self) -> Iterator[tuple[int, list[str]]]:
        """The numbered lines that hold anything but a SENSEVAL comment, split at white space."""
        for number, line in self.lines():
            if fields := line.partition("!!")[0].split():
                yield number, fields

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(cause, self.name, line)

    @property
    def guessed_encoding(self) -> str:
        """The encoding, if it was a guess. It is not for ASCII, Unicode, or one that the user or the file names."""
        if self.encoding or self.data.isascii() or self._detected.detector.declared_encoding:
            return ""
        name = self._detected.original_encoding or ""
        return "" if name.startswith("utf") else name

    @cached_property
    def _detected(self) -> "UnicodeDammit":
        from bs4 import UnicodeDammit  # slow to import, and every process loads the formats

        return UnicodeDammit(self.data, exclude_encodings=["iso-8859-1"])

    def _decode(self) -> str:
        if not self.encoding or self.data.startswith((SHEET_MARK.encode(), codecs.BOM_UTF8)):
            return (self.data and self._detected.unicode_markup) or ""
        check_encoding(self.encoding)
        try:
            return self.data.decode(self.encoding)
        except UnicodeDecodeError as error:
            line = self.data.count(b"\n", 0, error.start) + 1
            raise self.error(f"byte {self.data[error.start]:#x} is not {self.encoding}", line) from error


def without_companions(sources: list[Source]) -> list[Source]:
    """The files but for READMEs and the like, unless there is nothing else."""
    left_out = companions([source.name for source in sources])
    return [source for source in sources if source.name not in left_out] or sources


def check_encoding(name: str) -> None:
    try:
        "".encode(codecs.lookup(name).name)
    except (LookupError, ValueError) as error:
        raise InputError(f"{quote(name)} is not a text encoding; try utf-8 or windows-1252") from error
