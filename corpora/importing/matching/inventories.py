"""Gives an import's words the senses that its inventories list for them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from corpora.formats.contract import ReadFile
from corpora.formats.parts.names import key_spelling, lexelt_name, loose_spelling
from corpora.formats.records import LexeltRecord, SenseRecord
from corpora.importing.matching.instances import check_lengths
from corpora.text.finding import form_of


class _Owners:
    """Finds the words that a sense of one inventory belongs to."""

    def __init__(self, senses: list[SenseRecord], lexelts: Iterable[LexeltRecord], is_release: bool = False) -> None:
        self._is_release = is_release
        self._headwords = {(key_spelling(sense.lemma), sense.pos) for sense in senses}
        self._by_lemma: dict[str, list[LexeltRecord]] = defaultdict(list)
        for lexelt in lexelts:
            self.add(lexelt.lemma, lexelt)

    def add(self, lemma: str, lexelt: LexeltRecord) -> None:
        self._by_lemma[loose_spelling(lemma)].append(lexelt)

    def knows(self, lemma: str) -> bool:
        return loose_spelling(lemma) in self._by_lemma

    def of(self, sense: SenseRecord, loosely: bool = False) -> list[LexeltRecord]:
        """The words that a sense belongs to. `loosely` lets accents differ, where no word is spelt exactly so."""
        lemma = key_spelling(sense.lemma)
        alike = self._by_lemma.get(loose_spelling(lemma), [])
        if named := [word for word in alike if word.name == sense.lexelt]:
            return named
        if self._is_release:
            same = [] if sense.lexelt else [word for word in alike if key_spelling(word.lemma) == lemma]
            return [word for word in same if word.pos == sense.pos] or [word for word in same if not word.pos]
        candidates = [word for word in alike if key_spelling(word.lemma).lower() == lemma.lower()]
        if loosely and not candidates:
            candidates = alike
        candidates = [word for word in candidates if not word.pos or sense.pos in (word.pos, "")]
        return [word for word in candidates if key_spelling(word.lemma) == lemma or not self._has_own_entry(word)]

    def _has_own_entry(self, word: LexeltRecord) -> bool:
        """Where `Polish` is listed, it takes nothing from `polish`."""
        parts_of_speech = (word.pos, "") if word.pos else ("n", "v", "a", "r", "")
        return any((key_spelling(word.lemma), pos) in self._headwords for pos in parts_of_speech)


def add_listed_words(file: ReadFile, lexelts: list[LexeltRecord], is_release: bool = False) -> None:
    """Add to `lexelts` the inventory's words that have no instance, and give every word its listed forms."""
    owners = _Owners(file.contents.senses, lexelts, is_release)
    for sense in file.contents.senses:
        words = owners.of(sense)
        if not words:
            name = sense.lexelt if is_release and sense.lexelt else lexelt_name(sense.lemma, sense.pos)
            check_lengths(file, None, name)
            words = [LexeltRecord(name, sense.lemma, sense.pos)]
            lexelts += words
            owners.add(sense.lemma, words[0])
        for word in words:
            _take_forms(word, sense)


def give_forms(senses: list[SenseRecord], lexelts: list[LexeltRecord]) -> None:
    """Give each word the forms that are listed with its senses."""
    owners = _Owners(senses, lexelts)
    for sense in senses:
        for word in owners.of(sense):
            _take_forms(word, sense)


def add_senses(file: ReadFile, lexelts: list[LexeltRecord], is_release: bool = False) -> bool:
    """Give each word its senses from the inventory. Returns whether it also lists other words."""
    check_lengths(file, None, *(sense.id for sense in file.contents.senses))
    return give_senses(file.contents.senses, lexelts, is_release)


def give_senses(senses: list[SenseRecord], lexelts: list[LexeltRecord], is_release: bool = False) -> bool:
    """Give each word those of the senses that are its own. Returns whether any are left over."""
    owners = _Owners(senses, lexelts, is_release)
    # An inventory may spell a word another way; its WordNet sense keys still tell which is meant.
    users: dict[str, LexeltRecord] = {}
    for lexelt in lexelts:
        for instance in lexelt.instances:
            users.update((label, lexelt) for label in instance.senses if "%" in label)
    for sense in senses:
        if sense.id in users and not owners.knows(sense.lemma):
            owners.add(sense.lemma, users[sense.id])
    has_other_words = False
    for sense in senses:
        words = owners.of(sense, loosely=True)
        for word in words:
            _take_sense(word, sense)
            _take_forms(word, sense)
        if not words:
            has_other_words = True
    for lexelt in lexelts:
        listed = {sense.pos for sense in lexelt.senses.values()}
        if not lexelt.pos and len(listed) == 1:
            lexelt.pos = listed.pop()
    return has_other_words


def _take_sense(lexelt: LexeltRecord, sense: SenseRecord) -> None:
    """The first inventory to list a sense defines it, and the first to number it ranks it."""
    first = lexelt.senses.setdefault(sense.id, sense)
    if first.rank is None and sense.rank is not None:
        lexelt.senses[sense.id] = replace(first, rank=sense.rank)


def _take_forms(lexelt: LexeltRecord, sense: SenseRecord) -> None:
    lexelt.forms += sense.forms
    lexelt.left_out += map(form_of, sense.left_out)
