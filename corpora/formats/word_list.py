"""The words to look for in text, one a line: `bank`, or `bank.n` for one part of speech."""

import re
from collections.abc import Iterator

from corpora.formats.contract import Format
from corpora.formats.parts import limits
from corpora.formats.parts.errors import quote
from corpora.formats.parts.names import part_of_speech, split_lexelt
from corpora.formats.parts.tables import InputTable
from corpora.formats.parts.wordnets import Word, check_names
from corpora.formats.parts.workbook import SHEET_MARK
from corpora.formats.records import Contents
from corpora.formats.source import Source

_FIELDS = {
    "lemma": ("lemma", "lemmas", "lexelt", "headword", "word", "words"),
    "pos": ("pos", "part_of_speech"),
}
_HEADINGS = ("lemma", "lemmas", "lexelt", "lexelts", "words")
_FILE_NAMES = re.compile(r"(.*[-_ .])?(words|word_?list|lemmas|lemmata|lexelts|targets)")
_BRACKETED = re.compile(r"(.+?)\s*\((\w+\.?)\)")
_SEPARATORS = re.compile(r"[,;\t，、]")


def _read(source: Source) -> Contents:
    words: dict[Word, None] = {}
    for line, written, pos in _entries(source):
        words[_word(source, line, written, pos)] = None
    if not words:
        raise source.error("no word is listed; write one a line, such as bank or bank.n", 1)
    return Contents(words=list(words))


def _entries(source: Source) -> Iterator[tuple[int, str, str]]:
    """Each word as it is written, with its line and what a second column says of its part of speech."""
    if table := _table(source):
        for row in table.rows(_FIELDS):
            yield row.line, row.name("lemma"), row.name("pos")
        return
    if source.text.startswith(SHEET_MARK):
        raise source.error("expected a column with the heading lemma", 1)
    lines = [(number, line) for number, line in source.lines() if line.strip() and not line.lstrip().startswith("#")]
    for number, line in lines:
        cells = [cell for written in _SEPARATORS.split(line) if (cell := written.strip().strip('"'))]
        if number == lines[0][0] and len(lines) > 1 and len(cells) == 1 and cells[0].lower() in _HEADINGS:
            continue
        if len(cells) == 2 and part_of_speech(cells[1]) is not None:
            yield number, cells[0], cells[1]
        else:
            yield from ((number, cell, "") for cell in cells)


def _table(source: Source) -> InputTable | None:
    """Outside a spreadsheet, `word, line` is two words. So a heading needs `pos` beside it, or the file's suffix."""
    is_table = source.suffix in (".csv", ".tsv", ".jsonl") or source.text.startswith(SHEET_MARK)
    return InputTable.find(source, _FIELDS, lambda found: "lemma" in found and (is_table or "pos" in found))


def _word(source: Source, line: int, written: str, stated: str) -> Word:
    lemma, pos = split_lexelt(written)
    if (bracketed := _BRACKETED.fullmatch(written)) and part_of_speech(bracketed[2]) is not None:
        lemma, stated = bracketed[1], stated or bracketed[2]
    named = part_of_speech(stated) if stated else pos
    if named is None:
        raise source.error(f"{quote(stated)} is not a part of speech; use n, v, a or r", line)
    parts = lemma.replace("_", " ").split()
    if not any(map(str.isalnum, lemma)) or len(parts) > limits.MAX_LEMMA_WORDS:
        raise source.error(f"expected a lemma such as bank or bank.n, found {quote(written)}", line)
    check_names(source, line, f"{lemma}.{named}")
    return "_".join(parts), named


def _recognises(source: Source) -> bool:
    """By its name, or by lines that are each one word with its part of speech. Running text may be one word a line."""
    lines = [line.strip() for line in source.text[:5000].split("\n")[:50] if line.strip()]
    if _FILE_NAMES.fullmatch(source.stem.lower()) and source.suffix != ".xml":
        return all(len(line.split()) <= limits.MAX_LEMMA_WORDS for line in lines)
    return all(" " not in line and split_lexelt(line)[1] for line in lines)


FORMATS = [Format("List of words", ("words",), _recognises, _read, -1)]
