"""A wordnet, whichever format it came in: words whose senses point to the synsets that they share."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from corpora.formats.parts import limits
from corpora.formats.parts.errors import quote
from corpora.formats.parts.names import loose_spelling
from corpora.formats.source import Source

Word = tuple[str, str]
"""A lemma and its part of speech."""


class Synset(NamedTuple):
    definition: str = ""
    examples: tuple[str, ...] = ()
    lemmas: tuple[str, ...] = ()
    """As they are written in text, with their capitals and spaces."""
    hypernyms: tuple[str, ...] = ()
    """Synset ids. An adjective has the head of its cluster."""


class WordSense(NamedTuple):
    key: str
    synset: str
    examples: tuple[str, ...] = ()
    """Of this word alone, besides its synset's."""


@dataclass(slots=True)
class Wordnet:
    language: str = ""
    senses: dict[Word, list[WordSense]] = field(default_factory=dict)
    """Each word's, first sense first. Every synset that they name is in `synsets`."""
    synsets: dict[str, Synset] = field(default_factory=dict)
    forms: dict[Word, list[str]] = field(default_factory=dict)
    """Irregular inflections."""

    def part(self, spellings: Collection[str]) -> "Wordnet":
        """The same wordnet with only the words that have these loose spellings."""
        senses = {word: own for word, own in self.senses.items() if loose_spelling(word[0]) in spellings}
        return Wordnet(self.language, senses, self.synsets, self.forms)


def hypernyms_of(synset: Synset, synsets: Mapping[str, Synset]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each hypernym's id and lemmas. One that belongs to another wordnet is left out."""
    return ((name, synsets[name].lemmas) for name in synset.hypernyms if name in synsets)


def check_names(source: Source, line: int, *names: str) -> None:
    """All of a wordnet is stored, so its lemmas and ids must fit whether or not the corpus uses them."""
    for name in names:
        if len(name) > limits.MAX_NAME_LENGTH:
            raise source.error(f"{quote(name)} is longer than {limits.MAX_NAME_LENGTH} characters", line)


def joined(wordnets: Iterable[Wordnet]) -> Wordnet:
    """The parts of one wordnet, which came in several files."""
    whole = Wordnet()
    for part in wordnets:
        whole.language = whole.language or part.language
        whole.synsets |= part.synsets
        for word, senses in part.senses.items():
            whole.senses.setdefault(word, []).extend(senses)
        for word, forms in part.forms.items():
            whole.forms.setdefault(word, []).extend(forms)
    return whole
