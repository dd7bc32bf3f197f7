"""A WordNet `dict` folder as a sense inventory. Senses are named by their keys, which outlast a version's offsets."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from corpora.formats.contract import Format, ReadFile
from corpora.formats.dictionaries import split_gloss
from corpora.formats.parts.errors import InputError, quote
from corpora.formats.records import Contents, SenseRecord
from corpora.formats.source import Source

_SYNSET = re.compile(r"^\d{8} \d\d [nvasr] [0-9a-f]{2} \S+ [0-9a-f] ", re.MULTILINE)
_INDEXES = re.compile(r"index\.(noun|verb|adj|adv|sense)|(noun|verb|adj|adv|sense)\.idx")
_COMPANIONS = re.compile(
    r"(noun|verb|adj|adv|cousin)\.exc|\w+\.vrb"
    r"|cntlist(\.rev)?|cousin\.tops|lexnames|verb\.Framestext|log\.grind.*|Makefile(\.\w+)?"
    r"|wnb|wn\w*\.man|(micro-)?wn\.x[bp]m"  # its browser, which Debian installs in the same folder
)
_ADJECTIVE_POSITION = re.compile(r"\((a|p|ip)\)$")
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
    words = [(_ADJECTIVE_POSITION.sub("", rest[at]).lower(), int(rest[at + 1], 16)) for at in range(0, size, 2)]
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
    for offset, (number, synset) in synsets.items():
        if synset.head and synset.head not in synsets:
            raise source.error(f"this adjective belongs to synset {synset.head}, which the file lacks", number)
        head = "{}:{:02}".format(*synsets[synset.head][1].words[0]) if synset.head else ":"
        definition, examples = split_gloss(synset.gloss)
        for word, lexical_id in dict(reversed(synset.words)).items():  # "Earth" and "earth" have the first one's key
            key = f"{word}%{_TYPES[synset.type]}:{synset.file}:{lexical_id:02}:{head}"
            pos = synset.type.replace("s", "a")
            contents.senses.append(SenseRecord(word, pos, key, definition, examples, synset=offset))
    return contents


def _read_index(source: Source) -> Contents:
    numbers: dict[str, int] = {}
    for number, line in source.lines():
        if line.strip() and not line.startswith("  "):
            try:
                numbers |= _sense_numbers(line.split())
            except (ValueError, IndexError):
                raise source.error(f"expected a word with its synsets, found {quote(line)}", number) from None
    return Contents(sense_numbers=numbers)


def _sense_numbers(fields: list[str]) -> dict[str, int]:
    """`index.sense` numbers one key on a line. The other indexes list a word's synsets, first sense first."""
    if "%" in fields[0] and fields[1].isdigit():
        return {fields[0]: int(fields[2])}
    lemma, pos, synsets, pointers, *rest = fields
    offsets = rest[int(pointers) + 2 :]
    if len(offsets) != int(synsets):
        raise ValueError
    return {_in_synset(lemma, pos, offset): number for number, offset in enumerate(offsets, 1)}


def _in_synset(lemma: str, pos: str, offset: str) -> str:
    return f"{lemma} {pos} {offset}"


def _number_senses(files: list[ReadFile]) -> None:
    """Rank the data files' senses by the indexes, as a data file's own order means nothing."""
    numbers = {name: number for file in files for name, number in file.contents.sense_numbers.items()}
    for file in (file for file in files if file.format is _DATA):
        ranked = []
        for sense in file.contents.senses:
            rank = numbers.get(sense.id) or numbers.get(_in_synset(sense.lemma, sense.pos, sense.synset))
            ranked.append(_with_rank(sense, rank))
        if 2 * sum(sense.rank is None for sense in ranked) > len(ranked):
            advice = "add the whole dict folder, or index.sense from the same WordNet"
            raise InputError(f"the numbers of its senses are in WordNet's index; {advice}", file.name)
        file.contents.senses = sorted(ranked, key=lambda sense: (sense.rank is None, sense.rank or 0))


def _with_rank(sense: SenseRecord, rank: int | None) -> SenseRecord:
    """For WordNet's 200,000 senses, `dataclasses.replace` takes twice as long."""
    return SenseRecord(
        sense.lemma, sense.pos, sense.id, sense.definition, sense.examples, rank=rank, synset=sense.synset
    )


def _is_data(source: Source) -> bool:
    return bool(_SYNSET.search(source.text, 0, 5000))


def _is_index(source: Source) -> bool:
    return bool(_INDEXES.fullmatch(PurePosixPath(source.name).name))


def _is_companion(source: Source) -> bool:
    path = PurePosixPath(source.name)
    return bool(_COMPANIONS.fullmatch(path.name)) or path.parent.name == "dbfiles"


_DATA = Format("WordNet data file", ("inventory",), _is_data, _read, reconcile=_number_senses)
FORMATS = [
    _DATA,
    Format("WordNet index", ("inventory",), _is_index, _read_index, priority=1),
    Format("WordNet file (not needed)", ("skip", "inventory"), _is_companion, lambda _: Contents(), priority=1),
]
