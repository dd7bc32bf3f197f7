"""Sense maps: `sense n parent n grandparent …`, where n counts that parent's children."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from corpora.formats.contract import Format
from corpora.formats.parts.errors import quote
from corpora.formats.records import Contents, SenseMap
from corpora.formats.source import Source

MAX_DEPTH = 50
# Such a line would pass for one sense that has no parent.
_OTHER_SEPARATORS = re.compile(r"""[,;|]["']?\d+["']?[,;|]""")


def read_sense_map(source: Source) -> SenseMap:
    sense_map = SenseMap()
    for number, fields in source.field_lines():
        if not _is_chain(fields) or _OTHER_SEPARATORS.search(fields[0]):
            cause = f"expected “sense n parent …” separated by spaces, with n a count, found {quote(' '.join(fields))}"
            raise source.error(cause, number)
        for child, count, parent in zip(fields[0::2], fields[1::2], fields[2::2], strict=False):
            if problem := link(sense_map, child, parent, int(count)):
                raise source.error(problem, number)
    return sense_map


def link(sense_map: SenseMap, child: str, parent: str, children: int) -> str:
    """Add a link, or say why the map would no longer be a forest."""
    above = [parent, *(ancestor for ancestor, _ in sense_map.ancestors(parent))]
    if child in above:
        return f"a cycle: {quote(child)} would be its own ancestor"
    if len(above) > MAX_DEPTH:
        return f"senses are nested more than {MAX_DEPTH} deep"
    known, _ = sense_map.parents.setdefault(child, (parent, children))
    if known != parent:
        return f"{quote(child)} has two parents, {quote(known)} and {quote(parent)}"
    return ""


def links_any(sense_map: SenseMap, senses: Iterable[str]) -> bool:
    """Whether any of the senses, in their key spelling, has a parent or is one. If not, there is only one grain."""
    linked = {*sense_map.parents, *(parent for parent, _ in sense_map.parents.values())}
    return not linked.isdisjoint(senses)


def note_if_idle(file: str, sense_map: SenseMap, senses: Iterable[str]) -> list[str]:
    """Note a sense map that links none of the `senses`, which are in their key spelling."""
    used = set(senses)
    note = f"{file}: it links none of the senses in use, so only the fine grain is scored. Is it for another corpus?"
    return [note] if used and not links_any(sense_map, used) else []


def sense_map_lines(sense_map: SenseMap) -> Iterator[str]:
    for sense in sorted(sense_map.parents):
        yield " ".join([sense, *(f"{children} {parent}" for parent, children in sense_map.ancestors(sense))]) + "\n"


def _is_chain(fields: list[str]) -> bool:
    counts = fields[1::2]
    return len(fields) % 2 == 1 and all(n.isascii() and n.isdigit() and len(n) < 5 and int(n) > 0 for n in counts)


def _recognises(source: Source) -> bool:
    """A key with short numeric ids has the same shape, but repeats its first field and never has it alone."""
    rows = [fields for _, fields in islice(source.field_lines(), 200)]
    chains = [row for row in rows if _is_chain(row)]
    varied = len({row[0] for row in rows}) > len(rows) / 2
    return len(chains) >= 0.9 * len(rows) and varied and any(len(row) > 1 for row in chains)


FORMATS = [
    Format("SENSEVAL sense map", ("sensemap",), _recognises, lambda s: Contents(sense_map=read_sense_map(s)), -1)
]
