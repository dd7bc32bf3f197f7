"""WN-LMF, the Global WordNet Association's XML. Each language in a file makes one wordnet."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field

from corpora.formats.contract import Format
from corpora.formats.parts import limits
from corpora.formats.parts.errors import counted, quote
from corpora.formats.parts.names import is_sense_key, key_spelling, language_code
from corpora.formats.parts.tags import Token, scan
from corpora.formats.parts.wordnets import Synset, Wordnet, WordSense, check_names
from corpora.formats.records import Contents
from corpora.formats.source import Source

_PARTS_OF_SPEECH = {"n": "n", "v": "v", "a": "a", "s": "a", "r": "r"}
# Open English WordNet writes the key `bank%1:17:01::` as the id `oewn-bank__1.17.01..`.
_KEY_IN_ID = re.compile(r".+__([1-5])\.(\d\d)\.(\d\d)\.(.*)\.(\d*)")


@dataclass(slots=True)
class _Sense:
    id: str
    synset: str
    stated_key: str
    number: float
    offset: int
    examples: list[str] = field(default_factory=list)


@dataclass(slots=True)
class _Entry:
    language: str
    offset: int
    is_external: bool
    """Its lemma is in another file, which this one extends."""
    lemma: str = ""
    pos: str = ""
    forms: list[str] = field(default_factory=list)
    senses: list[_Sense] = field(default_factory=list)


@dataclass(slots=True)
class _Synset:
    is_satellite: bool = False
    definitions: list[str] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)
    hypernyms: list[str] = field(default_factory=list)


class _Reader:
    """Collects the entries and synsets of all a file's lexicons, as one may use another's synsets."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.entries: list[_Entry] = []
        self.synsets: dict[str, _Synset] = {}
        self._language = ""
        self._entry: _Entry | None = None
        self._synset: _Synset | None = None

    def read(self) -> None:
        texts: list[str] = []
        is_closed = False
        for token in scan(self._source):
            if token.kind == "start":
                texts = []
                self._start(token)
            elif token.kind == "end":
                self._end(token.value, texts)
                is_closed = token.value == "lexicalresource"
            else:
                texts.append(token.value)
        if not is_closed:
            raise self._error(
                "the file ends inside <LexicalResource>; it was cut short", len(self._source.text.rstrip())
            )

    def _start(self, token: Token) -> None:
        name, given = token.value, token.attributes
        if name in ("lexicon", "lexiconextension"):
            self._language = language_code(given.get("language", "").partition("-")[0]) or ""
        elif name in ("lexicalentry", "externallexicalentry"):
            self._entry = _Entry(self._language, token.offset, name != "lexicalentry")
            self.entries.append(self._entry)
        elif name in ("synset", "externalsynset"):
            self._synset = self.synsets.setdefault(self._name(token, "id"), _Synset(given.get("partofspeech") == "s"))
        elif self._entry:
            self._start_in_entry(self._entry, token)
        elif self._synset and name == "synsetrelation":
            upwards = ("similar",) if self._synset.is_satellite else ("hypernym", "instance_hypernym")
            if given.get("reltype") in upwards:
                self._synset.hypernyms.append(self._name(token, "target"))

    def _start_in_entry(self, entry: _Entry, token: Token) -> None:
        given = token.attributes
        if token.value == "lemma":
            entry.lemma = self._name(token, "writtenForm")
            entry.pos = _PARTS_OF_SPEECH.get(given.get("partofspeech", ""), "")
        elif token.value == "form":
            entry.forms.append(self._name(token, "writtenForm"))
        elif token.value == "sense":
            number = int(given["n"]) if re.fullmatch(r"[1-9][0-9]{0,8}", given.get("n", "")) else math.inf
            names = self._name(token, "id"), self._name(token, "synset")
            entry.senses.append(_Sense(*names, given.get("dc:identifier", ""), number, token.offset))

    def _end(self, name: str, texts: list[str]) -> None:
        if name.endswith("lexicalentry"):
            self._entry = None
        elif name in ("synset", "externalsynset"):
            self._synset = None
        elif name in ("definition", "example") and (text := " ".join("".join(texts).split())):
            if self._synset:
                (self._synset.examples if name == "example" else self._synset.definitions).append(text)
            elif self._entry and self._entry.senses:
                self._entry.senses[-1].examples.append(text)

    def _name(self, token: Token, attribute: str) -> str:
        value = " ".join(token.attributes.get(attribute.lower(), "").split())
        if not value:
            raise self._error(f"this element needs the attribute {attribute}", token.offset)
        if len(value) > limits.MAX_NAME_LENGTH:
            check_names(self._source, self._source.line_at(token.offset), value)
        return value

    def _error(self, cause: str, offset: int) -> Exception:
        return self._source.error(cause, self._source.line_at(offset))


def _read(source: Source) -> Contents:
    reader = _Reader(source)
    reader.read()
    by_language = defaultdict(list)
    for entry in reader.entries:
        if entry.senses and not entry.is_external:
            _check(source, entry, reader.synsets)
            by_language[entry.language].append(entry)
    if not by_language:
        raise source.error("no <LexicalEntry> has a <Sense>", 1)
    contents = Contents(wordnets=[_wordnet(language, own, reader.synsets) for language, own in by_language.items()])
    if external := sum(len(entry.senses) for entry in reader.entries if entry.is_external):
        contents.notes.append(f"left out {counted(external, 'sense')} whose lemma is in a lexicon that it extends.")
    return contents


def _check(source: Source, entry: _Entry, synsets: dict[str, _Synset]) -> None:
    if not entry.lemma:
        raise source.error("this <LexicalEntry> has no <Lemma>", source.line_at(entry.offset))
    for sense in entry.senses:
        if sense.synset not in synsets:
            raise source.error(f"the file has no synset {quote(sense.synset)}", source.line_at(sense.offset))


def _wordnet(language: str, entries: list[_Entry], synsets: dict[str, _Synset]) -> Wordnet:
    wordnet = Wordnet(language)
    lemmas: dict[str, dict[str, None]] = defaultdict(dict)
    for entry in entries:
        word = key_spelling(entry.lemma), entry.pos
        if entry.forms:
            wordnet.forms.setdefault(word, []).extend(entry.forms)
        for sense in sorted(entry.senses, key=lambda sense: sense.number):
            lemmas[sense.synset][entry.lemma] = None
            listed = WordSense(_key(entry, sense), sense.synset, tuple(sense.examples))
            wordnet.senses.setdefault(word, []).append(listed)
    above = [name for own in lemmas for name in synsets[own].hypernyms if name in synsets]
    for name in [*lemmas, *above]:
        given = synsets[name]
        definition = given.definitions[0] if given.definitions else ""
        wordnet.synsets[name] = Synset(definition, tuple(given.examples), tuple(lemmas[name]), tuple(given.hypernyms))
    return wordnet


def _key(entry: _Entry, sense: _Sense) -> str:
    """The sense's WordNet key where the file gives one, as labels use those. Otherwise its id."""
    key = sense.stated_key
    if not is_sense_key(key) and (parts := _KEY_IN_ID.fullmatch(sense.id)):
        key = f"{key_spelling(entry.lemma).lower()}%{':'.join(parts.groups())}"
    return key if is_sense_key(key) and len(key) <= limits.MAX_NAME_LENGTH else sense.id


def _recognises(source: Source) -> bool:
    opening = source.text[:5000]
    return opening.lstrip().startswith("<") and "<LexicalResource" in opening


FORMATS = [Format("WN-LMF wordnet", ("inventory",), _recognises, _read, priority=2)]
