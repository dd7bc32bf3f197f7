"""A WordNet `dict` folder as a sense inventory. Senses are named by their keys, which outlast a version's offsets."""

import math
import re
from pathlib import PurePosixPath
from typing import NamedTuple

from corpora.formats.contract import Format, ReadFile
from corpora.formats.dictionaries import split_gloss
from corpora.formats.parts.errors import InputError, quote
from corpora.formats.parts.wordnets import Synset, Word, Wordnet, WordSense, check_names, joined
from corpora.formats.records import Contents
from corpora.formats.source import Source

_SYNSET = re.compile(r"^\d{8} \d\d [nvasr] [0-9a-f]{2} \S+ [0-9a-f] ", re.MULTILINE)
_INDEXES = re.compile(r"index\.(noun|verb|adj|adv|sense)|(noun|verb|adj|adv|sense)\.idx")
_COMPANIONS = re.compile(
    r"cousin\.exc|\w+\.vrb"
    r"|cntlist(\.rev)?|cousin\.tops|lexnames|verb\.Framestext|log\.grind.*|Makefile(\.\w+)?"
    r"|wnb|wn\w*\.man|(micro-)?wn\.x[bp]m"  # its browser, which Debian installs in the same folder
)
_ADJECTIVE_POSITION = re.compile(r"\((a|p|ip)\)$")
_EXCEPTIONS = {"noun.exc": "n", "verb.exc": "v", "adj.exc": "a", "adv.exc": "r"}
_TYPES = {"n": 1, "v": 2, "a": 3, "r": 4, "s": 5}


class _Line(NamedTuple):
    """A synset, as a data file has it."""

    type: str
    file: str
    words: list[tuple[str, int]]
    """Each with the number that tells it from the file's other senses of that word."""
    above: list[str]
    """The ids of its hypernyms or, for a satellite adjective, of its head."""
    gloss: str


def _synset_id(offset: str, kind: str) -> str:
    return f"{offset}-{kind.replace('s', 'a')}"


def _parse(line: str) -> _Line:
    written, _, gloss = line.partition("|")
    _, file, kind, count, *rest = written.split()
    size = 2 * int(count, 16)
    words = [(_ADJECTIVE_POSITION.sub("", rest[at]), int(rest[at + 1], 16)) for at in range(0, size, 2)]
    upwards = ("&",) if kind == "s" else ("@", "@i")
    pointers = range(size + 1, size + 1 + 4 * int(rest[size]), 4)
    above = [_synset_id(rest[at + 1], rest[at + 2]) for at in pointers if rest[at] in upwards]
    if kind == "s" and not above:
        raise ValueError
    return _Line(kind, file, words, above, gloss.strip())


def _read(source: Source) -> Contents:
    lines: dict[str, tuple[int, _Line]] = {}
    for number, text in source.lines():
        if text.strip() and not text.startswith("  "):  # the licence is indented
            try:
                if not _SYNSET.match(text) or "|" not in text:
                    raise ValueError
                line = _parse(text)
            except (ValueError, IndexError):
                raise source.error(f"expected a synset with its gloss, found {quote(text)}", number) from None
            lines[_synset_id(text[:8], line.type)] = number, line
    wordnet = Wordnet()
    for name, (number, line) in lines.items():
        head = ":"
        if line.type == "s":
            if line.above[0] not in lines:
                cause = f"this adjective belongs to synset {line.above[0][:8]}, which the file lacks"
                raise source.error(cause, number)
            head = "{}:{:02}".format(*lines[line.above[0]][1].words[0]).lower()
        lemmas = tuple(word.replace("_", " ") for word, _ in line.words)
        wordnet.synsets[name] = Synset(*split_gloss(line.gloss), lemmas, tuple(line.above))
        # "Earth" and "earth" have the first one's key.
        for lemma, lexical_id in {word.lower(): own for word, own in reversed(line.words)}.items():
            key = f"{lemma}%{_TYPES[line.type]}:{line.file}:{lexical_id:02}:{head}"
            check_names(source, number, key)
            wordnet.senses.setdefault((lemma, name[-1]), []).append(WordSense(key, name))
    return Contents(wordnets=[wordnet])


def _read_exceptions(source: Source) -> Contents:
    """A line has an irregular form, and then the lemmas that it may be of."""
    pos = _EXCEPTIONS[PurePosixPath(source.name).name]
    forms: dict[Word, list[str]] = {}
    for number, fields in source.field_lines():
        if len(fields) < 2:
            raise source.error(f"expected a form and its lemma, found {quote(fields[0])}", number)
        for lemma in fields[1:]:
            if lemma != fields[0]:
                forms.setdefault((lemma, pos), []).append(fields[0].replace("_", " "))
    return Contents(wordnets=[Wordnet(forms=forms)])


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
    return {_in_synset(lemma, _synset_id(offset, pos)): number for number, offset in enumerate(offsets, 1)}


def _in_synset(lemma: str, synset: str) -> str:
    return f"{lemma} {synset}"


def _join_files(files: list[ReadFile]) -> None:
    """Make one wordnet of the folder's files. The indexes order its senses, as a data file's order means nothing."""
    numbers = {name: number for file in files for name, number in file.contents.sense_numbers.items()}
    data = [file for file in files if file.format is _DATA]
    for file in data:
        for wordnet in file.contents.wordnets:
            _order_senses(file, wordnet, numbers)
    parts = [file for file in files if file.format in (_DATA, _FORMS)]
    whole = joined(wordnet for file in parts for wordnet in file.contents.wordnets)
    for file in parts:
        file.contents.wordnets = [whole] if data and file is data[0] else []


def _order_senses(file: ReadFile, wordnet: Wordnet, numbers: dict[str, int]) -> None:
    unnumbered = 0
    for (lemma, _), senses in wordnet.senses.items():
        own = {sense: numbers.get(sense.key) or numbers.get(_in_synset(lemma, sense.synset)) for sense in senses}
        unnumbered += not all(own.values())
        senses.sort(key=lambda sense: own[sense] or math.inf)
    if 2 * unnumbered > len(wordnet.senses):
        advice = "add the whole dict folder, or index.sense from the same WordNet"
        raise InputError(f"the numbers of its senses are in WordNet's index; {advice}", file.name)


def _is_data(source: Source) -> bool:
    return bool(_SYNSET.search(source.text, 0, 5000))


def _is_index(source: Source) -> bool:
    return bool(_INDEXES.fullmatch(PurePosixPath(source.name).name))


def _is_exceptions(source: Source) -> bool:
    return PurePosixPath(source.name).name in _EXCEPTIONS


def _is_companion(source: Source) -> bool:
    path = PurePosixPath(source.name)
    return bool(_COMPANIONS.fullmatch(path.name)) or path.parent.name == "dbfiles"


_DATA = Format("WordNet data file", ("inventory",), _is_data, _read, reconcile=_join_files)
_FORMS = Format("WordNet irregular forms", ("inventory",), _is_exceptions, _read_exceptions, 1, _join_files)
FORMATS = [
    _DATA,
    _FORMS,
    Format("WordNet index", ("inventory",), _is_index, _read_index, priority=1),
    Format("WordNet file (not needed)", ("skip", "inventory"), _is_companion, lambda _: Contents(), priority=1),
]
