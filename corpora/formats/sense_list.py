"""A sense list as a table: a row for each sense, with its word and, optionally, its definition and parent."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from corpora.formats.contract import Format
from corpora.formats.instance_table import FIELDS as INSTANCE_FIELDS
from corpora.formats.instance_table import is_some_table
from corpora.formats.parts.errors import quote
from corpora.formats.parts.names import NearMisses, key_spelling, part_of_speech, split_lexelt
from corpora.formats.parts.tables import InputTable, Row
from corpora.formats.parts.writers import csv_line, reinstated
from corpora.formats.records import Contents, SenseMap, SenseRecord
from corpora.formats.sensemap import link
from corpora.formats.source import Source

FIELDS = {
    "lemma": ("lemma", "headword", "word"),
    "lexelt": ("lexelt",),
    "pos": ("pos", "part_of_speech"),
    "sense": ("sense_id", "senseid", "sense_no", "sense_number", "sense"),
    "definition": ("definition", "gloss", "meaning", "description"),
    "examples": ("examples", "example"),
    "parent": ("parent", "parent_id", "parent_sense"),
    "forms": ("forms",),
    "left_out": ("left_out",),
    "retired": ("retired",),
    "inventory_rank": ("inventory_rank",),
    "number": ("sense_number", "sense_no", "sense_rank"),
}
OWN_FIELDS = [field for field in FIELDS if field not in INSTANCE_FIELDS]
_UNLISTED = "unlisted"
_EXAMPLE_SEPARATOR = " | "


def _table(source: Source) -> InputTable | None:
    return InputTable.find(source, FIELDS, suffices)


def suffices(found: Collection[str]) -> bool:
    return "sense" in found and ("lemma" in found or "lexelt" in found)


def _read(source: Source) -> Contents:
    if (table := _table(source)) is None:
        guess = InputTable.likeliest(source)
        found = f"; say which they are among {quote(', '.join(guess.header), 200)}" if guess else ""
        raise source.error(f"expected a header with the columns lemma and sense{found}", (guess and guess.line) or 1)
    table = table.whole()
    words: dict[tuple[str, str, str], dict[str, tuple[Row, SenseRecord]]] = {}
    for row in table.rows(FIELDS):
        sense = _sense(row)
        own = words.setdefault((sense.lemma, sense.pos, sense.lexelt), {})
        first, _ = own.setdefault(key_spelling(sense.id), (row, sense))
        if first is not row:
            raise row.error(f"sense {quote(sense.id)} of {quote(sense.lemma)} is listed twice; see line {first.line}")
    if not words:
        raise source.error("no sense is listed under the header", table.line)
    for senses in words.values():
        _respell_parents(senses)
        _check_parents(senses)
    listed = [sense for senses in words.values() for _, sense in senses.values()]
    return Contents(senses=listed, notes=table.note_on_unread(FIELDS))


def _sense(row: Row) -> SenseRecord:
    lemma, pos = (row.name("lemma"), "") if row.name("lemma") else split_lexelt(row.name("lexelt"))
    for field, value in (("lemma", lemma), ("sense", row.name("sense"))):
        if not value:
            raise row.error(f"the {field} is missing")
    stated = part_of_speech(row.name("pos")) if row.name("pos") else pos
    if stated is None:
        raise row.error(f"{quote(row.name('pos'))} is not a part of speech; use n, v, a or r")
    definition, examples = (reinstated(Source.normalised(row.text(f))).strip() for f in ("definition", "examples"))
    retired = row.name("retired").lower()
    if retired == "merged" and not row.name("parent"):
        raise row.error("a merged sense needs the sense that it became as its parent")
    rank = row.name("inventory_rank").lower()
    if not re.fullmatch(rf"[0-9]{{0,9}}|{_UNLISTED}", rank):
        raise row.error(f"the inventory_rank {quote(rank)} is neither a whole number nor “{_UNLISTED}”")
    if not rank and re.fullmatch(r"[0-9]{1,9}", row.text("number").strip()):
        rank = row.text("number").strip()
    return SenseRecord(
        reinstated(lemma),
        stated,
        reinstated(row.name("sense")),
        definition,
        _examples(examples),
        reinstated(row.name("parent")),
        _forms(row.name("forms"), lemma),
        retired in ("yes", "true", "1", "merged"),
        _forms(row.name("left_out"), lemma),
        retired == "merged",
        rank=int(rank) if rank.isdigit() else None,
        from_labels=rank == _UNLISTED,
        lexelt=reinstated(row.name("lexelt")),
    )


def _forms(cell: str, lemma: str) -> tuple[str, ...]:
    separator = r"[,;|/]" if re.search(r"[,;|/]", cell) or re.search(r"[\s_]", lemma) else r"\s"
    return _filled(re.split(separator, reinstated(cell)))


def _examples(cell: str) -> tuple[str, ...]:
    """A JSON list holds those that have the separator in them."""
    with suppress(ValueError, RecursionError):
        if cell.startswith('["') and all(isinstance(each, str) for each in json.loads(cell)):
            return _filled(Source.checked(each, ValueError) for each in json.loads(cell))
    return _filled(cell.split(_EXAMPLE_SEPARATOR))


def _filled(parts: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, parts)))


def _respell_parents(senses: dict[str, tuple[Row, SenseRecord]]) -> None:
    """pandas writes the parent 1 as 1.0, as its column has gaps."""
    listed = NearMisses(sense.id for _, sense in senses.values())
    for name, (row, sense) in senses.items():
        if sense.parent and key_spelling(sense.parent) not in senses:
            senses[name] = row, replace(sense, parent=listed.meant_by(sense.parent))


def _check_parents(senses: dict[str, tuple[Row, SenseRecord]]) -> None:
    tree = SenseMap()
    for name, (row, sense) in senses.items():
        if not sense.parent:
            continue
        if key_spelling(sense.parent) not in senses:
            raise row.error(f"the parent {quote(sense.parent)} is not a sense of {quote(sense.lemma)}; give it a row")
        if problem := link(tree, name, key_spelling(sense.parent), 1):
            raise row.error(problem)


def sense_list_lines(senses: Iterable[SenseRecord]) -> Iterator[str]:
    names = ["lemma", "pos", "sense", "definition", "examples", "parent", "forms", "left_out", "retired"]
    yield csv_line([*names, "lexelt", "inventory_rank"])
    for s in senses:
        examples = _EXAMPLE_SEPARATOR.join(s.examples)
        if _examples(examples) != s.examples:  # they would not read back
            examples = json.dumps(s.examples, ensure_ascii=False)
        forms = ("".join(f"{form}; " for form in listed).strip() for listed in (s.forms, s.left_out))
        retired = "yes" if s.retired else ""
        if s.merged:
            retired = "merged"
        rank = _UNLISTED if s.from_labels else s.rank
        yield csv_line([s.lemma, s.pos, s.id, s.definition, examples, s.parent, *forms, retired, s.lexelt, rank])


FORMATS = [
    Format("Sense list", ("inventory",), lambda source: _table(source) is not None, _read, fields=FIELDS),
    Format("Table", ("inventory",), is_some_table, _read, -2, fields=FIELDS),
]
