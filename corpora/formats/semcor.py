"""SemCor's tagged files: the SGML that Princeton published, and NLTK's copy, which quotes its attributes.

Each lemma and part of speech is a lexelt. As in the unified XML, a context is a sentence with the one on either side.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from corpora.formats.contract import Format
from corpora.formats.parts import limits
from corpora.formats.parts.errors import quote
from corpora.formats.parts.names import lexelt_name
from corpora.formats.parts.tags import unescape
from corpora.formats.records import SPLITS, Contents, InstanceRecord
from corpora.formats.source import Source
from corpora.text.context import Context, Span

_PIECE = re.compile(
    r"""<(?P<word>wf|punc)\b(?P<tagging>[^<>]*+)>(?P<text>[^<]*+)</(?P=word)\s*+>
      | <(?P<tag>/?(?:contextfile|context|p|s))\b(?P<attributes>[^<>]*+)>
      | <!--.*?(?:-->|\Z) | <[?!][^<>]*+>
      | (?P<stray>\S[^\n]{0,100})""",
    re.VERBOSE | re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""\b(\w++)=(?:"([^"]*)"|'([^']*)'(?!\S)|(\S*))""")
_LEXICAL_SENSE = re.compile(r"[1-5]:\d\d:\d\d:[^:\s]*:\d*")
_ADJECTIVE_POSITION = re.compile(r"\((?:a|p|ip)\)(?=:)")
_PARTS_OF_SPEECH = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
_PAPERS = re.compile(r"(README|INSTALL|LICENSE)(\..*)?")

_NAMES = "Names tagged only as a person, group or location"
_LOST = "Labels whose sense SemCor marks as lost from WordNet (wnsn=0)"


class _Target(NamedTuple):
    span: Span
    """Within its sentence."""
    lexelt: str
    senses: tuple[str, ...]
    line: int


@dataclass
class _Sentence:
    document: str
    number: int
    words: list[str] = field(default_factory=list)
    targets: list[_Target] = field(default_factory=list)
    next_offset: int = 0

    def add(self, word: str) -> Span:
        start = self.next_offset
        self.words.append(word)
        self.next_offset += len(word) + 1
        return start, start + len(word)


class _Reader:
    """Reads one file's sentences, and counts the labels that make no instance."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._line, self._counted_to = 1, 0
        self.unused: dict[str, Counter[str]] = {_NAMES: Counter(), _LOST: Counter()}

    def sentences(self) -> Iterator[_Sentence]:
        document, number, sentence = "", 0, None
        for piece in _PIECE.finditer(self._source.text):
            if piece["word"] and sentence:
                self._add_word(sentence, piece)
            elif piece["word"] or piece["stray"]:
                raise self._error(f"expected a <wf> or <punc> within an <s>, found {quote(piece[0])}", piece)
            elif piece["tag"] in ("context", "/context", "s") and sentence:
                raise self._error("the last <s> was not closed", piece)
            elif piece["tag"] == "context":
                document, number = _attributes(piece["attributes"]).get("filename") or self._source.stem, 0
            elif piece["tag"] == "/context":
                document = ""
            elif piece["tag"] == "s":
                if not document:
                    raise self._error("<s> is outside any <context>", piece)
                number += 1
                sentence = _Sentence(document, number)
            elif piece["tag"] == "/s" and sentence:
                yield sentence
                sentence = None
        if document:
            last = self._source.line_at(len(self._source.text.rstrip()))
            raise self._source.error("the file ends inside <context>; it was cut short", last)

    def _add_word(self, sentence: _Sentence, piece: re.Match[str]) -> None:
        word = " ".join(unescape(piece["text"]).replace("_", " ").split()) or piece["text"].strip()
        if not word:
            raise self._error(f"<{piece['word']}> has no word in it", piece)
        span = sentence.add(word)
        if len(sentence.words) > limits.MAX_SENTENCE_WORDS:
            raise self._error(f"a sentence has at most {limits.MAX_SENTENCE_WORDS:,} words", piece)
        if "lexsn" in piece["tagging"] and (senses := self._senses(piece)):
            lemma, _, lexical_sense = senses[0].partition("%")
            lexelt = lexelt_name(lemma, _PARTS_OF_SPEECH[lexical_sense[0]])
            sentence.targets.append(_Target(span, lexelt, senses, self._line_of(piece)))

    def _senses(self, piece: re.Match[str]) -> tuple[str, ...]:
        """A tagged word's sense keys, less those that are of no use as labels."""
        tagging = _attributes(piece["tagging"])
        lemma = tagging.get("lemma", "").lower()
        # WordNet 1.6 wrote a head adjective's position, as in `some(a)`, into the key. Later versions do not.
        lexical_senses = _ADJECTIVE_POSITION.sub("", tagging.get("lexsn", "")).split(";")
        if not lemma or not all(map(_LEXICAL_SENSE.fullmatch, lexical_senses)):
            cause = f"expected a lemma and a lexsn such as 1:14:00::, found {quote(piece['tagging'].strip(), 100)}"
            raise self._error(cause, piece)
        if "pn" in tagging:
            self.unused[_NAMES][lemma] += 1
            return ()
        keys = [f"{lemma}%{lexical_sense}" for lexical_sense in lexical_senses]
        numbers = tagging.get("wnsn", "").split(";")
        lost = [key for key, number in zip(keys, numbers, strict=False) if number == "0"]
        if lost:
            self.unused[_LOST].update(lost)
        return tuple(key for key in keys if key not in lost)

    def _line_of(self, piece: re.Match[str]) -> int:
        self._line += self._source.text.count("\n", self._counted_to, piece.start())
        self._counted_to = piece.start()
        return self._line

    def _error(self, cause: str, piece: re.Match[str]) -> Exception:
        return self._source.error(cause, self._line_of(piece))


def _attributes(written: str) -> dict[str, str]:
    return {name: unescape(double or single or bare) for name, double, single, bare in _ATTRIBUTE.findall(written)}


def _read(source: Source) -> Contents:
    reader = _Reader(source)
    sentences = list(reader.sentences())
    contents = Contents(language="en", unused_labels=reader.unused)
    for index, sentence in enumerate(sentences):
        before = _words_within(sentence.document, sentences[max(0, index - 1) : index])
        after = _words_within(sentence.document, sentences[index + 1 : index + 2])
        text = " ".join([*before, *sentence.words, *after])  # one string for all of the sentence's targets
        shift = sum(map(len, before)) + len(before)
        for place, ((start, end), lexelt, senses, line) in enumerate(sentence.targets):
            name = f"{sentence.document}.s{sentence.number:03}.t{place:03}"
            context = Context(text, ((shift + start, shift + end),))
            contents.instances.append(InstanceRecord(lexelt, name, context, senses, sentence.document, line=line))
    if not contents.instances and not any(reader.unused.values()):
        raise source.error("no <wf> in the file has a sense (lexsn)", 1)
    return contents


def _words_within(document: str, sentences: list[_Sentence]) -> list[str]:
    return [word for sentence in sentences if sentence.document == document for word in sentence.words]


def _is_tagged_file(source: Source) -> bool:
    opening = source.text[:2000].lstrip()
    return opening.startswith("<") and "<contextfile" in opening


def _is_paper(source: Source) -> bool:
    if not _PAPERS.fullmatch(PurePosixPath(source.name).name):
        return False
    return bool(re.search("SemCor|Semantic Concordance", source.text[:2000]))


FORMATS = [
    Format("SemCor document", SPLITS, _is_tagged_file, _read, priority=1),
    Format("SemCor's own notes (not needed)", ("skip", *SPLITS), _is_paper, lambda _: Contents(), priority=1),
]
