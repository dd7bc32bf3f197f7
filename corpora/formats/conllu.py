"""CoNLL-U, the format of Universal Dependencies, as running text that comes with its analysis."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from corpora.formats.contract import Format
from corpora.formats.parts import limits
from corpora.formats.parts.errors import quote
from corpora.formats.records import Contents, Document
from corpora.formats.source import Source
from corpora.text.context import ParsedWord

_COLUMNS = 10
_ID = re.compile(r"(\d{1,6})(?:([-.])(\d{1,6}))?")
_Rows = list[tuple[int, list[str]]]


@dataclass
class _Draft:
    name: str
    pieces: list[str] = field(default_factory=list)
    length: int = 0
    sentences: list[tuple[ParsedWord, ...]] = field(default_factory=list)

    def write(self, text: str) -> tuple[int, int]:
        self.pieces.append(text)
        self.length += len(text)
        return self.length - len(text), self.length


def _read(source: Source) -> Contents:
    drafts = [_Draft(source.name)]
    for new_document, rows in _blocks(source):
        if new_document is not None:
            drafts.append(_Draft(new_document or f"{source.name}#{len(drafts)}"))
        if rows:
            drafts[-1].sentences.append(tuple(_words(source, rows, drafts[-1])))
            drafts[-1].write("\n")
    return Contents(documents=[Document(d.name, "".join(d.pieces), d.sentences) for d in drafts if d.sentences])


def _blocks(source: Source) -> Iterator[tuple[str | None, _Rows]]:
    """Each sentence's rows, and the name of the document that it opens, if it does."""
    document: str | None = None
    rows: _Rows = []
    for number, line in source.lines():
        if not line.strip():
            yield document, rows
            document, rows = None, []
        elif opening := re.match(r"#\s*newdoc(?:\s+id\s*=(.*))?", line):
            document = (opening[1] or "").strip()
        elif not line.startswith("#"):
            cells = [cell.strip() for cell in line.strip().split("\t")]
            if len(cells) != _COLUMNS or not _ID.fullmatch(cells[0]) or not cells[1]:
                raise source.error(f"expected an id and nine more columns between tabs, found {quote(line)}", number)
            if len(rows) >= limits.MAX_SENTENCE_WORDS:
                raise source.error(f"a sentence has at most {limits.MAX_SENTENCE_WORDS:,} words", number)
            rows.append((number, cells))
    yield document, rows


def _words(source: Source, rows: _Rows, draft: _Draft) -> Iterator[ParsedWord]:
    """The words of a contraction, such as Spanish *del*, all have its span."""
    size = sum(cells[0].isdecimal() for _, cells in rows)
    index = covered = 0
    span, gap = (0, 0), ""
    for line, (name, form, *analysis, head, dependency, _, misc) in rows:
        if "." in name:
            continue
        if int(name.partition("-")[0]) != index + 1:
            raise source.error(f"expected word {index + 1}, found {name}; an empty line ends each sentence", line)
        if index >= covered:
            draft.write(gap)
            span = draft.write(form)
            gap = "" if "SpaceAfter=No" in misc else " "
        if "-" in name:
            covered = int(name.partition("-")[2])
            continue
        if head != "_" and not (head.isdecimal() and len(head) < 7 and int(head) <= size):
            raise source.error(f"the head {quote(head)} is not a word of this sentence", line)
        known = ["" if cell == "_" else cell for cell in (*analysis, dependency)]
        yield ParsedWord(*span, index if head in ("_", "0") else int(head) - 1, form, *known)
        index += 1


def _recognises(source: Source) -> bool:
    return source.suffix == ".conllu" or bool(re.match(r"\s*(#.*\n\s*)*+1(-\d+)?(\t[^\t\n]+){9}\s*\n", source.text))


FORMATS = [Format("CoNLL-U treebank", ("text",), _recognises, _read)]
