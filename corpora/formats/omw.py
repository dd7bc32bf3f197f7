"""A table of the Open Multilingual Wordnet, such as `wn-data-ita.tab`. A sense is named by its synset."""

import re
from collections import defaultdict

from corpora.formats.contract import Format
from corpora.formats.parts.errors import quote
from corpora.formats.parts.names import key_spelling, language_code
from corpora.formats.parts.wordnets import Synset, Wordnet, WordSense, check_names
from corpora.formats.records import Contents
from corpora.formats.source import Source

_SYNSET = re.compile(r"\d{8}-[nvasr]")
_ROW = re.compile(rf"^{_SYNSET.pattern}\t(\w+:)?(lemma|def|exe)\t", re.MULTILINE)
_KIND = re.compile(r"(?:(?!lemma|def|exe)([a-z]{2,3}):)?(.+)")
_READ = ("lemma", "def", "exe")
_NO_WORD = ("GAP!", "PSEUDOGAP!")
"""MultiWordNet's marks for a concept that the language has no word for."""


def _read(source: Source) -> Contents:
    # By language, as a table of several says which on each row.
    said: dict[str, dict[str, dict[str, list[str]]]] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    stated = ""
    for number, line in source.lines():
        cells = [cell.strip() for cell in line.strip().split("\t")]
        if line.startswith("#"):
            stated = stated or "".join(cells[1:2])
        elif line.strip():
            if len(cells) < 2 or not _SYNSET.fullmatch(cells[0]) or not (kind := _KIND.fullmatch(cells[1])):
                raise source.error(f"expected a synset, a kind and a value between tabs, found {quote(line)}", number)
            if kind[2] in _READ and _has_stray_cell(kind[2], cells[2:]):
                raise source.error(f"a row of the kind {kind[2]} has more cells than this format allows", number)
            if value := _value(kind[2], cells[2:]):
                check_names(source, number, value if kind[2] == "lemma" else "")
                said[kind[1] or stated][cells[0].replace("-s", "-a")][kind[2]].append(value)
    wordnets = [_wordnet(language, synsets) for language, synsets in said.items()]
    if not any(wordnet.senses for wordnet in wordnets):
        raise source.error("no row gives a lemma", 1)
    return Contents(wordnets=[wordnet for wordnet in wordnets if wordnet.senses])


def _has_stray_cell(kind: str, cells: list[str]) -> bool:
    """A value is one cell. A number may stand before a definition or an example, and after a lemma, as its count."""
    cells = cells[::-1] if kind == "lemma" else cells
    has_number = len(cells) > 1 and cells[0].isdecimal()
    return len(cells) > (2 if has_number else 1)


def _value(kind: str, cells: list[str]) -> str:
    """A definition or an example has its number before it."""
    if kind != "lemma" and cells and cells[0].isdecimal():
        return " ".join(cells[1:])
    return cells[0] if cells and cells[0] not in _NO_WORD else ""


def _wordnet(language: str, synsets: dict[str, dict[str, list[str]]]) -> Wordnet:
    wordnet = Wordnet(language_code(language) or "")
    for name, said in synsets.items():
        lemmas = tuple(dict.fromkeys(lemma.replace("_", " ") for lemma in said["lemma"]))
        wordnet.synsets[name] = Synset("; ".join(said["def"]), tuple(said["exe"]), lemmas)
        for lemma in dict.fromkeys(map(key_spelling, lemmas)):
            wordnet.senses.setdefault((lemma, name[-1]), []).append(WordSense(name, name))
    return wordnet


def _recognises(source: Source) -> bool:
    return bool(_ROW.search(source.text, 0, 5000))


FORMATS = [Format("Open Multilingual Wordnet table", ("inventory",), _recognises, _read, priority=2)]
