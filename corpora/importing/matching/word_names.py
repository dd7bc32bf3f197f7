"""Names the word of a target that came with none, so that “Banks” and “bank” are one word."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from corpora.formats.contract import ReadFile
from corpora.formats.parts.errors import first_few
from corpora.formats.parts.names import is_sense_key, key_spelling, lexelt_name, made_id, split_lexelt
from corpora.formats.records import InstanceRecord, LexeltRecord
from corpora.importing.matching.languages import language_of
from corpora.importing.matching.repeats import has_made_id
from corpora.text.lemmas import base_form_kind, dictionary_lemma

_SENSE_KEY_TYPES = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
_LONGEST_ENDING = 2


@dataclass
class _Known:
    """A word that the corpus, an inventory or another file has."""

    name: str
    pos: str
    senses: set[str] = field(default_factory=set)


def name_words(files: list[ReadFile], stored: Sequence[LexeltRecord], language: str) -> list[str]:
    """Give a lexelt to each instance that has only its target's form. Returns a note of what was chosen."""
    unnamed = [each for file in files for each in file.contents.instances if each.word_from_target]
    if not unnamed:
        return []
    language = language or language_of(files, [])
    known = _known_words(files, stored)
    bases = {form: _base_form(form, language) for form in dict.fromkeys(map(_form, unnamed))}
    lemmas = _lemmas(bases)
    forms_of: dict[str, dict[str, None]] = defaultdict(dict)
    for instance in unnamed:
        form = _form(instance)
        spellings = dict.fromkeys([form.casefold(), bases[form].casefold()])
        candidates = [word for spelling in spellings for word in known.get(spelling, {}).values()]
        _rename(instance, _word_for(instance, candidates, lemmas[form]))
        forms_of[instance.lexelt][form.lower()] = None
    named = [f"{name} ({first_few(forms, 4)})" for name, forms in forms_of.items()]
    return [f"No column names the word, so it was taken from each target: {first_few(named)}."]


def _form(instance: InstanceRecord) -> str:
    return key_spelling(" ".join(instance.context.text[slice(*instance.context.spans[0])].split()))


def _base_form(form: str, language: str) -> str:
    """The dictionary's lemma. It keeps a capital only in German, where a noun has one."""
    lemma = form if language == "de" else form.lower()
    if base_form_kind(language) == "lemmas" and form.isalpha():
        lemma = dictionary_lemma(lemma, language)
    return lemma if language == "de" else lemma.lower()


def _lemmas(bases: dict[str, str]) -> dict[str, str]:
    """Each form's lemma. A lemmatiser that sees no context takes “ground” for “grind”, so it needs support.

    That is another form with the same lemma, or a short regular ending. A form that is another's lemma stays itself.
    """
    forms_of: dict[str, set[str]] = defaultdict(set)
    for form, base in bases.items():
        forms_of[base.casefold()].add(form.casefold())
    spelling: dict[str, str] = {}
    lemmas = {}
    for form, base in bases.items():
        own, lemma = form.casefold(), base.casefold()
        is_regular = own.startswith(lemma[:-1]) and 0 <= len(own) - len(lemma) <= _LONGEST_ENDING
        is_supported = own == lemma or (own not in forms_of and (is_regular or len(forms_of[lemma]) > 1))
        chosen = base if is_supported else form.lower()
        lemmas[form] = spelling.setdefault(chosen.casefold(), chosen)
    return lemmas


def _known_words(files: list[ReadFile], stored: Sequence[LexeltRecord]) -> dict[str, dict[str, _Known]]:
    """By each spelling that it has, and then by lemma and part of speech."""
    words: dict[tuple[str, str], _Known] = {}
    by_spelling: dict[str, dict[str, _Known]] = defaultdict(dict)
    for name, forms, senses in _mentions(files, stored):
        lemma, pos = split_lexelt(name)
        word = words.setdefault((lemma.casefold(), pos), _Known(name, pos))
        word.senses.update(senses)
        for spelling in (lemma, *forms):
            by_spelling[key_spelling(spelling).casefold()][word.name] = word
    return by_spelling


def _mentions(
    files: list[ReadFile], stored: Sequence[LexeltRecord]
) -> Iterator[tuple[str, Sequence[str], Sequence[str]]]:
    """A word's name, with some of its forms and senses."""
    for word in stored:
        yield word.name, word.forms, list(word.stored_senses)
    for file in files:
        yield from ((each.lexelt, (), each.senses) for each in file.contents.instances if not each.word_from_target)
    for file in files:
        for sense in file.contents.senses:
            yield sense.lexelt or lexelt_name(sense.lemma, sense.pos), sense.forms, [sense.id]


def _word_for(instance: InstanceRecord, candidates: list[_Known], lemma: str) -> str:
    """A known word that has the form, and among several the label. Else the word of a sense key, or the lemma."""
    pos = split_lexelt(instance.lexelt)[1]
    labels = {*instance.senses, *instance.judged_senses}
    candidates = [word for word in candidates if not pos or word.pos in (pos, "")]
    with_label = [word for word in candidates if word.senses & labels]
    if with_label:
        return with_label[0].name
    if key := min(filter(is_sense_key, labels), default=""):
        word, _, rest = key.partition("%")
        return lexelt_name(word, _SENSE_KEY_TYPES[rest[0]])
    if len({word.pos for word in candidates} - {""}) <= 1 and candidates:
        return candidates[0].name
    return lexelt_name(lemma, pos)


def _rename(instance: InstanceRecord, lexelt: str) -> None:
    if has_made_id(instance):
        instance.id = made_id(lexelt, instance.context)
    instance.lexelt = lexelt
