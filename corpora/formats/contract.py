"""What a file format provides. A module of this package that lists some in `FORMATS` is found by itself."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from corpora.formats.records import Contents
from corpora.formats.source import Source

if TYPE_CHECKING:
    from corpora.formats.judgement_table import JudgementRecord


class Layout(NamedTuple):
    """A table's columns, and the one that each field is read from."""

    header: list[str]
    columns: dict[str, str]


@dataclass(frozen=True)
class Format:
    label: str
    roles: tuple[str, ...]
    """The roles that such a file can have, the likeliest first."""
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Contents]
    priority: int = 0
    """Formats with a signature are tried before the bare columns of keys and sense maps, which have less than 0."""
    reconcile: Callable[[list["ReadFile"]], None] | None = None
    """Adjusts an import's files to each other, for a format whose files make sense only together."""
    fields: Mapping[str, tuple[str, ...]] | None = None
    """For a table whose columns the user may choose: each field, with its usual names."""
    restarts_ids: bool = False
    """Whether every such file numbers its documents and instances from the start."""
    layout: Callable[[Source], Layout] | None = None
    """For a file whose columns are not simply those of its header."""
    judgements: Callable[[Source], Iterable["JudgementRecord"]] | None = None
    """For a file of instances that also says what each annotator answered."""


@dataclass(frozen=True)
class ReadFile:
    name: str
    role: str
    format: Format
    contents: Contents
    doubt: str = ""
    """What the user should check of how it was read."""
