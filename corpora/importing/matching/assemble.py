"""Joins an import's files into one corpus."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from dataclasses import replace

from corpora.formats import manifest
from corpora.formats.contract import ReadFile
from corpora.formats.parts import limits
from corpora.formats.parts.errors import InputError, first_few, quote
from corpora.formats.parts.names import NOT_THIS_WORD, key_spelling
from corpora.formats.records import CorpusRecord, LexeltRecord, SenseMap, SenseRecord
from corpora.formats.sensemap import link, note_if_idle
from corpora.importing.matching import inventory_gaps, remarks
from corpora.importing.matching.fields import apply_fields
from corpora.importing.matching.instances import check_lengths, gather
from corpora.importing.matching.inventories import add_listed_words, add_senses, give_senses
from corpora.importing.matching.keys import apply_keys
from corpora.importing.matching.languages import language_of
from corpora.importing.matching.misspelt_labels import KnownLabels
from corpora.importing.matching.occurrences import Sampling
from corpora.importing.matching.searching import add_wanted_words, find_occurrences, search_text
from corpora.importing.matching.wordnets import (
    StoredWordnets,
    as_sense_list,
    keep_language,
    sense_records,
    spellings_of,
    wordnets_of,
)


def assemble(
    files: list[ReadFile],
    language: str = "",
    sampling: Sampling | None = None,
    stored: Sequence[LexeltRecord] = (),
    progress: Callable[[float], None] = lambda _: None,
    is_release: bool = False,
    shared: StoredWordnets | None = None,
) -> CorpusRecord:
    """Join the files' instances, keys, senses and sense maps.

    `stored` are the words of a corpus that the files are added to. They are changed, and are part of the result.
    A release spells its words exactly, and keeps those that have senses but no instance.
    `shared` looks up new words in the inventories that the corpus has.
    """
    doubts = remarks.guessed_encodings(files)
    on_instances: list[str] = []
    settled = {id(instance) for lexelt in stored for instance in lexelt.instances if instance.senses}
    lexelts = gather(files, stored, on_instances, language)
    notes = [*doubts, *remarks.on_files(files), *remarks.unused_labels(files), *on_instances]
    language = language or language_of(files, notes)
    keep_language(files, language, notes)
    sampling = sampling or Sampling()
    has_text = any(file.contents.documents for file in files)
    if has_text:
        add_wanted_words(files, lexelts, shared)
        notes += search_text(files, lexelts, language, sampling, progress)
    elif listing := next((file for file in files if file.contents.words), None):
        raise InputError("a list of words needs text beside it to find them in", listing.name)
    instances = [instance for lexelt in lexelts for instance in lexelt.instances]
    stored_names = {lexelt.name for lexelt in stored}
    lexelts = [lexelt for lexelt in lexelts if lexelt.instances or lexelt.name in stored_names]
    if not instances:
        raise InputError(
            " ".join(["None of the list's words is in the text. Check the language and the lemmas.", *doubts])
            if has_text
            else "A corpus needs at least one file of training, test or unlabelled instances, or of text."
        )
    notes += apply_keys(files, instances) + apply_fields(files, instances)
    lists_other_words = False
    wordnets = wordnets_of(files)
    spellings = spellings_of(lexelts) if wordnets else set()
    for file in (file for file in files if file.contents.senses or file.contents.wordnets):
        is_released = is_release and posixpath.basename(file.name) == manifest.SENSE_LIST
        if is_released:
            add_listed_words(file, lexelts, is_release=True)
        lists_other_words |= add_senses(as_sense_list(file, spellings), lexelts, is_released)
    if shared and (new := [word for word in lexelts if word.name not in stored_names and not word.senses]):
        notes += _add_shared_senses(new, shared)
    notes += _respell_labels(lexelts, settled)
    for lexelt in lexelts:
        _unify_senses(lexelt)
    notes += inventory_gaps.unlisted_labels(lexelts, settled) + inventory_gaps.other_wordnet(lexelts, settled)
    # A list for some of the corpus's words and no others is meant so.
    if wordnets or (lists_other_words and not has_text):
        notes += inventory_gaps.unlisted_words(lexelts)
    notes += remarks.untrained_labels(lexelts, settled)
    notes += remarks.lookalike_labels(lexelts) + remarks.spelt_alike(lexelts)
    for file in (file for file in files if file.role == "sensemap"):
        used = map(key_spelling, {sense for instance in instances for sense in instance.senses})
        notes += note_if_idle(file.name, file.contents.sense_map, used)
    read = {id(instance) for file in files for instance in file.contents.instances}
    notes += remarks.leaked_contexts(lexelts, read)
    passing_notes = remarks.missing_gold([instance for instance in instances if id(instance) in read])
    _add_judged_senses(files, lexelts)
    origin = remarks.origin(files, sampling)
    return CorpusRecord(language, lexelts, _sense_map(files), notes, origin, passing_notes, wordnets)


def _add_shared_senses(new: list[LexeltRecord], shared: StoredWordnets) -> list[str]:
    """Give new words their senses from the inventories that came earlier, and note those that have none."""
    wordnets = list(shared(spellings_of(new)))
    for wordnet in wordnets:
        give_senses(list(sense_records(wordnet)), [word for word in new if not word.senses])
    return inventory_gaps.unlisted_words(new) if wordnets else []


def matched_forms(
    files: list[ReadFile],
    language: str,
    stored: Sequence[LexeltRecord],
    progress: Callable[[float], None],
    shared: StoredWordnets | None = None,
) -> dict[str, list[tuple[str, int, str]]]:
    """By word, what `assemble` would find in the text: each form, its count and an example. Empty if none is named."""
    lexelts = gather(files, stored, [], language)
    keep_language(files, language, [])
    add_wanted_words(files, lexelts, shared)
    if not lexelts:
        return {}
    occurrences = find_occurrences(files, lexelts, language, progress)
    return {lexelt.name: occurrences.forms(lexelt.name) for lexelt in lexelts}


def _respell_labels(lexelts: list[LexeltRecord], settled: Container[int]) -> list[str]:
    """Read `Money`, `1.0` and `a,b` as the listed senses `money`, `1`, and `a` and `b`, unless they are senses too."""
    respelt: dict[str, None] = {}
    for lexelt in lexelts:
        listed = KnownLabels([*lexelt.senses, *(name for name, is_listed in lexelt.stored_senses.items() if is_listed)])
        exact = {*map(key_spelling, [*lexelt.senses, *lexelt.stored_senses]), "U", "P"}
        for instance in (instance for instance in lexelt.instances if id(instance) not in settled):
            senses = []
            for label in instance.senses:
                meant = [label] if key_spelling(label) in exact else listed.meant_by(label)
                if meant != [label]:
                    respelt[f"{quote(label)} as {' and '.join(map(quote, meant))} ({lexelt.name})"] = None
                senses += meant
            instance.senses = tuple(senses)
    return [f"Labels read as listed senses: {first_few(respelt)}"] if respelt else []


def _add_judged_senses(files: list[ReadFile], lexelts: list[LexeltRecord]) -> None:
    """A sense that only a disputed judgement names must exist too, for that judgement to be stored."""
    judged: dict[str, dict[str, None]] = defaultdict(dict)
    for instance in (instance for file in files for instance in file.contents.instances if instance.marking):
        judged[instance.lexelt] |= dict.fromkeys(instance.judged_senses)
    for word in (word for word in lexelts if word.name in judged):
        labels = [*word.senses, *word.stored_senses, *(sense for each in word.instances for sense in each.senses)]
        known, exact = KnownLabels(labels), {*map(key_spelling, labels), NOT_THIS_WORD}
        for name in (name for label in judged[word.name] for name in known.meant_by(label)):
            if key_spelling(name) not in exact:
                word.senses[name] = SenseRecord(word.lemma, word.pos, name, from_labels=True)


def _unify_senses(lexelt: LexeltRecord) -> None:
    """Spell each sense one way: with its spaces, where any file has them."""
    for instance in lexelt.instances:
        if (whole := " or ".join(instance.senses)) in lexelt.senses:  # one listed sense, and not two
            instance.senses = (whole,)
    written = [*(sense for instance in lexelt.instances for sense in instance.senses), *lexelt.senses]
    spelling = {key_spelling(sense): sense for sense in sorted(set(written), reverse=True)}
    if len(spelling) > limits.MAX_SENSES_PER_WORD:
        raise InputError(f"{quote(lexelt.name)} has over {limits.MAX_SENSES_PER_WORD:,} senses; is the key right?")
    for instance in lexelt.instances:
        instance.senses = tuple(dict.fromkeys(spelling[key_spelling(sense)] for sense in instance.senses))
    named = {spelling[key_spelling(name)]: sense for name, sense in lexelt.senses.items()}
    lexelt.senses = {name: sense if sense.id == name else replace(sense, id=name) for name, sense in named.items()}


def _sense_map(files: list[ReadFile]) -> SenseMap:
    merged = SenseMap()
    for file in files:
        for child, (parent, children) in file.contents.sense_map.parents.items():
            check_lengths(file, None, child, parent)
            if problem := link(merged, child, parent, children):
                raise InputError(problem, file.name)
    return merged
