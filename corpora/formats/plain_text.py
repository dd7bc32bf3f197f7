"""Running text, in which an inventory's words are looked for. A file is one document."""

import re

from corpora.formats.contract import Format
from corpora.formats.records import Contents, Document
from corpora.formats.source import Source

NAME = "Plain text"
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _recognises(source: Source) -> bool:
    return source.suffix in (".txt", ".text", ".md") and not re.fullmatch("read.?me|licen[cs]e", source.stem.lower())


def _read(source: Source) -> Contents:
    return Contents(documents=[Document(source.name, _CONTROLS.sub(" ", source.text))])


FORMATS = [Format(NAME, ("text",), _recognises, _read, -3)]
