"""Chooses the words to look for in an import's text, and gives them what is found."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from corpora.formats.contract import ReadFile
from corpora.formats.parts.errors import InputError, first_few, quote
from corpora.formats.parts.names import key_spelling, lexelt_name
from corpora.formats.parts.wordnets import Word
from corpora.formats.records import Document, LexeltRecord
from corpora.importing.matching.frequent_words import Offer, frequent_words
from corpora.importing.matching.inventories import add_listed_words, give_forms
from corpora.importing.matching.occurrences import Occurrences, Sampling
from corpora.importing.matching.repeats import Earlier
from corpora.importing.matching.wordnets import StoredWordnets, sense_records, spellings_of, wordnets_of
from corpora.text.finding import Entry, form_of, shortfall

Progress = Callable[[float], None]


def documents_of(files: Sequence[ReadFile]) -> list[Document]:
    return [document for file in files for document in file.contents.documents]


def offer_words(files: Sequence[ReadFile], language: str) -> list[Offer]:
    return frequent_words(documents_of(files), language, wordnets_of(files))


def add_wanted_words(files: list[ReadFile], lexelts: list[LexeltRecord], shared: StoredWordnets | None) -> None:
    """Add to `lexelts` the words of the lists of words or, with none, of the sense lists. Each gets its known forms."""
    known = len(lexelts)
    if wanted := [word for file in files for word in file.contents.words]:
        _add_words(wanted, lexelts)
        for file in files:
            give_forms(file.contents.senses, lexelts)
    else:
        for file in files:
            add_listed_words(file, lexelts)
    spellings = spellings_of(lexelts)
    for wordnet in wordnets_of(files):
        give_forms(list(sense_records(wordnet.part(spellings))), lexelts)
    if shared and (new := lexelts[known:]):
        for wordnet in shared(spellings_of(new)):
            give_forms(list(sense_records(wordnet)), new)


def _add_words(wanted: list[Word], lexelts: list[LexeltRecord]) -> None:
    """`bank` is no new word beside `bank.n`, whichever of them the corpus has."""
    parts_of_speech = defaultdict(set)
    for lexelt in lexelts:
        parts_of_speech[key_spelling(lexelt.lemma)].add(lexelt.pos)
    for lemma, pos in sorted(wanted, key=lambda word: not word[1]):
        had = parts_of_speech[lemma]
        if not (had & {pos, ""} if pos else had):
            had.add(pos)
            lexelts.append(LexeltRecord(lexelt_name(lemma, pos), lemma, pos))


def find_occurrences(
    files: list[ReadFile], lexelts: list[LexeltRecord], language: str, progress: Progress, is_wordnet: bool = False
) -> Occurrences:
    entries = [Entry(word.name, word.lemma, word.pos, word.forms, word.left_out) for word in lexelts]
    return Occurrences(documents_of(files), language, entries, progress, is_wordnet)


def search_text(
    files: list[ReadFile], lexelts: list[LexeltRecord], language: str, sampling: Sampling, progress: Progress
) -> list[str]:
    """Give the words their occurrences, and return notes. With no word named, a wordnet's are all looked for."""
    is_plain = any(not document.sentences for document in documents_of(files))
    notes = [missed] if is_plain and (missed := shortfall(language)) else []
    if lexelts:
        occurrences = find_occurrences(files, lexelts, language, progress)
        return notes + _add_occurrences(lexelts, occurrences, sampling)
    offered = ", ".join(offer.word for offer in offer_words(files, language))
    if not (wordnets := wordnets_of(files)):
        advice = f" Its commonest content words are: {offered}." if offered else ""
        raise InputError(f"Text needs a list of words (--words) or a sense list, to say what to find.{advice}")
    forms = {word: wordnet.forms.get(word, []) for wordnet in wordnets for word in wordnet.senses}
    listed = [LexeltRecord(lexelt_name(*word), *word, forms=[*own]) for word, own in forms.items()]
    occurrences = find_occurrences(files, listed, language, progress, is_wordnet=True)
    lexelts += [word for word in listed if word.name in occurrences.words]
    note = "No list of words was given, so every word of the wordnet was looked for."
    if offered:
        note += f" The commonest with several senses, for a list: {offered}."
    return [*notes, note, *_add_occurrences(lexelts, occurrences, sampling)]


def _add_occurrences(lexelts: list[LexeltRecord], occurrences: Occurrences, sampling: Sampling) -> list[str]:
    if unknown := sampling.left_out.keys() - {lexelt.name for lexelt in lexelts}:
        raise InputError(f"There is no word {quote(min(unknown))} to leave forms out of.")
    absent, unmet = [], []
    for lexelt in lexelts:
        if forms := sampling.left_out.get(lexelt.name):
            met = {form for form, _, _ in occurrences.forms(lexelt.name)}
            unmet += [f"{form} ({lexelt.name})" for form in forms if form_of(form) not in met]
        known = {instance.id for instance in lexelt.instances}
        found = list(occurrences.instances(lexelt.name, sampling))
        earlier = Earlier([lexelt])
        lexelt.instances += [each for each in found if each.id not in known and not earlier.find(each)]
        lexelt.left_out += map(form_of, sampling.left_out.get(lexelt.name, ()))
        if not found:
            absent.append(lexelt.name)
    notes = []
    if occurrences.repeats:
        notes.append(f"Occurrences dropped as their sentence came before: {occurrences.repeats:,}.")
    if unmet:
        notes.append(f"Forms to leave out that are not in the text: {first_few(unmet, 30)}.")
    if absent:
        note = f"Not found in the text: {first_few(absent, 30)}."
        if not all(lexelt.instances for lexelt in lexelts):
            note += " To look in more text, add it together with the list."
        notes.append(note)
    return notes
