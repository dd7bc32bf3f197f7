"""Takes from a wordnet the senses of an import's own words. The rest of it is stored apart, and shared."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

from corpora.formats.contract import ReadFile
from corpora.formats.parts.errors import InputError
from corpora.formats.parts.names import loose_spelling
from corpora.formats.parts.wordnets import Synset, Wordnet
from corpora.formats.records import Contents, LexeltRecord, SenseRecord

StoredWordnets = Callable[[Collection[str]], Iterable[Wordnet]]
"""Gives the parts of a corpus's inventories that have these loose spellings."""


def wordnets_of(files: Iterable[ReadFile]) -> list[Wordnet]:
    return [wordnet for file in files for wordnet in file.contents.wordnets]


def keep_language(files: Iterable[ReadFile], language: str, notes: list[str]) -> None:
    """Of a file with wordnets in several languages, keep the corpus's. What the user should know joins `notes`."""
    for file in files:
        wordnets = file.contents.wordnets
        if fitting := [wordnet for wordnet in wordnets if wordnet.language in (language, "")]:
            file.contents.wordnets = fitting
        elif len(wordnets) > 1:
            codes = ", ".join(wordnet.language for wordnet in wordnets)
            raise InputError(f"its wordnets are in {codes}, and the corpus is in {language}; name one", file.name)
        elif wordnets:
            notes.append(f"{file.name}: its language is {wordnets[0].language}, and the corpus's is {language}.")


def spellings_of(lexelts: Iterable[LexeltRecord]) -> set[str]:
    """What to look up for these words. A sense key may spell its word another way than the corpus does."""
    lemmas = set()
    for lexelt in lexelts:
        lemmas.add(lexelt.lemma)
        lemmas.update(label.partition("%")[0] for each in lexelt.instances for label in each.senses if "%" in label)
    return set(map(loose_spelling, lemmas))


def as_sense_list(file: ReadFile, spellings: Collection[str]) -> ReadFile:
    """The file, with its wordnets' senses for these words listed as any inventory's are."""
    if not file.contents.wordnets:
        return file
    parts = [wordnet.part(spellings) for wordnet in file.contents.wordnets]
    senses = [sense for part in parts for sense in sense_records(part)]
    return replace(file, contents=Contents(senses=senses))


def sense_records(wordnet: Wordnet) -> Iterator[SenseRecord]:
    """Nouns come first, for a word that has no part of speech and so takes the senses of them all."""
    for lemma, pos in sorted(wordnet.senses, key=lambda word: "nvar".find(word[1])):
        forms = tuple(wordnet.forms.get((lemma, pos), ()))
        for rank, sense in enumerate(wordnet.senses[lemma, pos], 1):
            synset = wordnet.synsets[sense.synset]
            definition = synset.definition or _synonyms(lemma, synset)
            yield SenseRecord(
                lemma, pos, sense.key, definition, sense.examples + synset.examples, forms=forms, rank=rank
            )


def _synonyms(lemma: str, synset: Synset) -> str:
    """Many wordnets define few of their synsets, and then only the other lemmas tell the senses apart."""
    return ", ".join(other for other in synset.lemmas if loose_spelling(other) != loose_spelling(lemma))
