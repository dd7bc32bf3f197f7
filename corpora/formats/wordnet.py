"""A WordNet `dict` folder as a sense inventory. Senses are named by their keys, which outlast a version's offsets."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from corpora.formats.contract import Format
from corpora.formats.dictionaries import split_gloss
from corpora.formats.errors import quote
from corpora.formats.records import Contents, SenseRecord
from corpora.formats.source import Source

_SYNSET = re.compile(r"^\d{8} \d\d [nvasr] [0-9a-f]{2} \S+ [0-9a-f] ", re.MULTILINE)
_COMPANIONS = re.compile(
    r"index\.(noun|verb|adj|adv|sense)|(noun|verb|adj|adv|sense)\.idx|(noun|verb|adj|adv|cousin)\.exc|\w+\.vrb"
    r"|cntlist(\.rev)?|cousin\.tops|lexnames|verb\.Framestext|log\.grind.*|Makefile(\.\w+)?"
)
_TYPES = {"n": 1, "v": 2, "a": 3, "r": 4, "s": 5}


class _Synset(NamedTuple):
    type: str
    file: str
    words: list[tuple[str, int]]
    head: str
    """The offset of the adjective that a satellite belongs to."""
    gloss: str


def _synset(line: str) -> _Synset:
    written, _, gloss = line.partition("|")
    _, file, kind, count, *rest = written.split()
    size = 2 * int(count, 16)
    words = [(re.sub(r"\((a|p|ip)\)$", "", rest[at]).lower(), int(rest[at + 1], 16)) for at in range(0, size, 2)]
    head = rest[rest.index("&", size) + 1] if kind == "s" else ""
    return _Synset(kind, file, words, head, gloss.strip())


def _read(source: Source) -> Contents:
    synsets: dict[str, tuple[int, _Synset]] = {}
    for number, line in source.lines():
        if line.strip() and not line.startswith("  "):  # the licence is indented
            try:
                if not _SYNSET.match(line) or "|" not in line:
                    raise ValueError
                synsets[line[:8]] = number, _synset(line)
            except (ValueError, IndexError):
                raise source.error(f"expected a synset with its gloss, found {quote(line)}", number) from None
    contents = Contents()
    for number, synset in synsets.values():
        if synset.head and synset.head not in synsets:
            raise source.error(f"this adjective belongs to synset {synset.head}, which the file lacks", number)
        head = "{}:{:02}".format(*synsets[synset.head][1].words[0]) if synset.head else ":"
        definition, examples = split_gloss(synset.gloss)
        for word, lexical_id in dict(reversed(synset.words)).items():  # "Earth" and "earth" have the first one's key
            key = f"{word}%{_TYPES[synset.type]}:{synset.file}:{lexical_id:02}:{head}"
            contents.senses.append(SenseRecord(word, synset.type.replace("s", "a"), key, definition, examples))
    return contents


def _is_companion(source: Source) -> bool:
    path = PurePosixPath(source.name)
    return bool(_COMPANIONS.fullmatch(path.name)) or path.parent.name == "dbfiles"


FORMATS = [
    Format("WordNet data file", ("inventory",), lambda source: bool(_SYNSET.search(source.text, 0, 5000)), _read),
    Format("WordNet index (not needed)", ("skip", "inventory"), _is_companion, lambda _: Contents(), priority=1),
]
