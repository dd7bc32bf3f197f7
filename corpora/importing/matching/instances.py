"""Puts an import's instances under their words, each once."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from corpora.formats.contract import ReadFile
from corpora.formats.parts import limits
from corpora.formats.parts.errors import InputError, counted, first_few, quote
from corpora.formats.parts.names import bare_spelling, key_spelling, made_id, split_lexelt
from corpora.formats.records import InstanceRecord, LexeltRecord
from corpora.importing.matching.repeats import Earlier, has_made_id, use_stored_names
from corpora.importing.matching.sets import name_sets, record_sets
from corpora.importing.matching.word_names import name_words
from corpora.text.context import overlap
from corpora.text.sentences import is_telling


def gather(
    files: list[ReadFile], stored: Sequence[LexeltRecord], notes: list[str], language: str = ""
) -> list[LexeltRecord]:
    """The stored words and the files' new ones, with their instances. What the user should know joins `notes`."""
    for reconcile in dict.fromkeys(file.format.reconcile for file in files):
        if reconcile:
            reconcile(files)
    notes += name_words(files, stored, language)
    _refuse_a_key_as_training_data(files)
    notes += name_sets(files, [instance for lexelt in stored for instance in lexelt.instances])
    words = _Words(stored)
    for file in files:
        if file.format.fields and file.contents.instances:
            notes += use_stored_names(file, stored)
        record_sets(file)
        on_splits = _settle_splits(file)
        notes += words.add(file) + on_splits
        for line in file.contents.answers:
            check_lengths(file, line.line, *line.senses)
    return list(words.by_name.values())


class _Words:
    """The words so far, and the ways of knowing an instance that one of them has."""

    def __init__(self, stored: Sequence[LexeltRecord]) -> None:
        self.by_name = {lexelt.name: lexelt for lexelt in stored}
        instances = [instance for lexelt in stored for instance in lexelt.instances]
        self._stored = set(map(id, instances))
        self._by_id = {_identity(instance): instance for instance in instances}
        # A stored instance may have moved to another split since its file was first added.
        self._by_text = {_with_text(instance): instance for instance in instances}
        self._by_near_id: dict[tuple[str, str, str], list[InstanceRecord]] = defaultdict(list)
        for instance in instances:
            self._by_near_id[_with_near_id(instance)].append(instance)
        self._earlier = Earlier(stored)

    def add(self, file: ReadFile) -> list[str]:
        """Take the file's new instances, and its labels for known ones that have none. Returns notes on the known."""
        new, repeats = [], defaultdict[str, list[InstanceRecord]](list)
        renamed = []
        for row in file.contents.instances:
            check_lengths(file, row.line, row.lexelt, row.id, *row.senses, *row.judged_senses)
            first = self._known(row) or row
            if _shares_only_a_number(first, row):
                renamed.append(row.id)
                row.id = made_id(row.lexelt, row.context)
                first = self._known(row) or row
            self._by_id.setdefault(_identity(row), first)
            first.file = first.file or file.name
            if first is row:
                word = self.by_name.setdefault(row.lexelt, LexeltRecord(row.lexelt, *split_lexelt(row.lexelt)))
                word.instances.append(row)
                new.append(row)
            else:
                self._check_repeat(file, first, row)
                repeats[_difference(first, row)].append(row)
                _complete(first, row)
        self._earlier.add(new)
        notes = [_on_repeats(file, difference, rows) for difference, rows in repeats.items()]
        if renamed:
            cause = "ids that another text or target has, and were made anew"
            notes.append(f"{file.name}: {cause}: {len(renamed):,} ({first_few(renamed, 3)}).")
        return notes

    def _known(self, row: InstanceRecord) -> InstanceRecord | None:
        if known := self._by_id.get(_identity(row)) or self._by_text.get(_with_text(row)):
            return known
        alike = self._by_near_id.get(_with_near_id(row), [])
        return alike[0] if len(alike) == 1 else self._earlier.find(row)

    def _check_repeat(self, file: ReadFile, first: InstanceRecord, row: InstanceRecord) -> None:
        """An id means one instance, and the files of one import must agree on its senses."""
        is_stored = id(first) in self._stored
        user = "another instance of the corpus" if is_stored else f"{first.file}, line {first.line}"
        disagrees = not is_stored and "senses" in _difference(first, row)
        if has_made_id(first) or has_made_id(row):
            if disagrees:
                raise InputError(f"this sentence and target have other senses in {user}", file.name, row.line)
        elif disagrees or first.context.text != row.context.text or (not is_stored and first.context != row.context):
            raise InputError(f"the id {quote(row.id)} is already used by {user}", file.name, row.line)


def _shares_only_a_number(known: InstanceRecord, row: InstanceRecord) -> bool:
    """A tool numbers texts, from 1 in each project. Only together with a word does its id say which target is meant."""
    if not row.marking or has_made_id(known) or has_made_id(row):
        return False
    if known.context.text != row.context.text:
        return True
    return row.word_from_target and not overlap(known.context.spans[0], row.context.spans[0])


def _complete(first: InstanceRecord, repeat: InstanceRecord) -> None:
    """An instance takes what it lacks from a row that repeats it. Its own gold stands."""
    if not first.senses and (repeat.senses or repeat.label_source):
        first.senses, first.label_source = repeat.senses, repeat.label_source
    first.fields = repeat.fields | first.fields
    if first.id != repeat.id and not has_made_id(repeat):
        first.other_id = repeat.id


def _identity(instance: InstanceRecord) -> tuple[str, str, str]:
    return instance.lexelt, instance.split, key_spelling(instance.id)


def check_lengths(file: ReadFile, line: int | None, *names: str) -> None:
    for name in names:
        if len(name) > limits.MAX_NAME_LENGTH:
            raise InputError(f"{quote(name)} is longer than {limits.MAX_NAME_LENGTH} characters", file.name, line)


def _with_text(instance: InstanceRecord) -> tuple[str, str, str]:
    return instance.lexelt, key_spelling(instance.id), instance.context.text


def _with_near_id(instance: InstanceRecord) -> tuple[str, str, str]:
    return instance.lexelt, bare_spelling(instance.id), instance.context.text


def _refuse_a_key_as_training_data(files: list[ReadFile]) -> None:
    """The test set with its answers filled in looks like any labelled data, and would be learnt by heart."""
    if any(file.role == "key" for file in files):
        return

    def content(i: InstanceRecord) -> tuple[object, ...]:
        return (i.lexelt, i.context.text, i.context.spans) if is_telling(i.context) else _with_text(i)

    asked = {content(i): f.name for f in files for i in f.contents.instances if i.split == "test" and not i.senses}
    for file in files:
        own = file.contents.instances
        if any(i.senses for i in own) and all(i.split == "train" and content(i) in asked for i in own):
            test = asked[content(own[0])]
            advice = "give it the role Key, or import it as the test data in that file's place"
            raise InputError(f"these are the test instances of {test} with answers; {advice}", file.name, own[0].line)


def _difference(stored: InstanceRecord, given: InstanceRecord) -> str:
    labels = [set(map(key_spelling, each.senses)) for each in (stored, given)]
    differs = {
        "senses": all(labels) and labels[0] != labels[1],
        "split": (stored.split == "test") != (given.split == "test"),
        "target": stored.context.text == given.context.text and stored.context.spans[0] != given.context.spans[0],
    }
    return " and ".join(name for name, found in differs.items() if found)


def _on_repeats(file: ReadFile, difference: str, instances: list[InstanceRecord]) -> str:
    start = f"{file.name}: {counted(len(instances), 'instance')}"
    if not difference:
        return f"{start} came before, and will not be added twice."
    lines = first_few([f"line {each.line} ({each.id[:60]})" for each in instances[:4]], 3)
    return f"{start} differed from the corpus in the {difference}, and the corpus kept its own: {lines}"


def _settle_splits(file: ReadFile) -> list[str]:
    instances = file.contents.instances
    if len(sizes := Counter(instance.split for instance in instances)) > 1:
        return [f"{file.name}: it says which are which: {', '.join(f'{n:,} {split}' for split, n in sizes.items())}."]
    labelled = [instance for instance in instances if instance.split == "unlabelled" and instance.senses]
    for instance in labelled:
        instance.senses, instance.label_source = (), ""
    if not labelled:
        return []
    unused = f"the answers of {counted(len(labelled), 'instance')} are unused"
    return [f"{file.name}: read as unlabelled, so {unused}. To make them gold, add it as training data."]
