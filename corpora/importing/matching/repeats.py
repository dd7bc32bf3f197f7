"""Knows a row for an instance that came before, where ids cannot tell."""

import re
from collections import defaultdict
from collections.abc import Sequence

from corpora.formats.contract import ReadFile
from corpora.formats.parts.errors import first_few
from corpora.formats.parts.names import split_lexelt
from corpora.formats.records import InstanceRecord, LexeltRecord
from corpora.text.sentences import twin_key

_MADE_ID = re.compile(r"(.+)\.[0-9a-f]{12}")

_Sentence = tuple[str, str]


def has_made_id(instance: InstanceRecord) -> bool:
    """Whether its id was made from its content, as for a row with none or an occurrence in text."""
    made = _MADE_ID.fullmatch(instance.id)
    return made is not None and split_lexelt(made[1])[0] == split_lexelt(instance.lexelt)[0]


class Earlier:
    """The corpus's instances and those of an import's earlier files, by word, sentence and target."""

    def __init__(self, stored: Sequence[LexeltRecord]) -> None:
        self._stored = {id(instance) for word in stored for instance in word.instances}
        self._with_made_ids: set[str] = set()
        # Finding sentences is slow, so a word's instances wait here until a row needs them.
        self._waiting: dict[str, list[InstanceRecord]] = defaultdict(list)
        self._by_sentence: dict[tuple[str, _Sentence], list[InstanceRecord]] = defaultdict(list)
        self.add([instance for word in stored for instance in word.instances])

    def add(self, instances: list[InstanceRecord]) -> None:
        for instance in instances:
            self._waiting[instance.lexelt].append(instance)
            if has_made_id(instance):
                self._with_made_ids.add(instance.lexelt)

    def find(self, row: InstanceRecord) -> InstanceRecord | None:
        """The instance that the row repeats. Two that each have an id of their own are two instances."""
        if not has_made_id(row) and row.lexelt not in self._with_made_ids:
            return None
        for instance in self._waiting.pop(row.lexelt, ()):
            self._by_sentence[instance.lexelt, twin_key(instance.context)].append(instance)
        twins = self._by_sentence.get((row.lexelt, twin_key(row.context)), [])
        candidates = [twin for twin in twins if self._may_be(twin, row)]
        return max(candidates, key=lambda twin: (twin.split == row.split, twin.context == row.context), default=None)

    def _may_be(self, twin: InstanceRecord, row: InstanceRecord) -> bool:
        if not has_made_id(twin) and not has_made_id(row):
            return False
        if row.split == "test" or id(twin) not in self._stored:
            return (twin.split == "test") == (row.split == "test")
        return True  # it may have been set aside for testing since the row's sheet was made


def use_stored_names(file: ReadFile, stored: Sequence[LexeltRecord]) -> list[str]:
    """Join a table's `bank` to the corpus's `bank.n`, or the reverse, where neither has another such word."""
    by_lemma: dict[str, list[LexeltRecord]] = defaultdict(list)
    for word in stored:
        by_lemma[word.lemma].append(word)
    written: dict[str, set[str]] = defaultdict(set)
    for name in dict.fromkeys(instance.lexelt for instance in file.contents.instances):
        written[split_lexelt(name)[0]].add(name)
    renamed = {}
    for lemma, names in written.items():
        if len(names) == len(by_lemma[lemma]) == 1:
            name, word = min(names), by_lemma[lemma][0]
            if name != word.name and split_lexelt(name)[1] in ("", word.pos):
                renamed[name] = word.name
    for instance in file.contents.instances:
        instance.lexelt = renamed.get(instance.lexelt, instance.lexelt)
    pairs = [f"{name} as {own}" for name, own in renamed.items()]
    return [f"{file.name}: read as the corpus's words: {first_few(pairs)}."] if pairs else []
