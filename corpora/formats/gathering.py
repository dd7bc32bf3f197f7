"""Puts an import's instances under their words, each once."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from corpora.formats import limits
from corpora.formats.contract import ReadFile
from corpora.formats.errors import InputError, counted, first_few, quote
from corpora.formats.names import key_spelling, split_lexelt
from corpora.formats.records import InstanceRecord, LexeltRecord
from corpora.formats.remarks import TELLING_LENGTH


def gather(files: list[ReadFile], stored: Sequence[LexeltRecord], notes: list[str]) -> list[LexeltRecord]:
    for reconcile in dict.fromkeys(file.format.reconcile for file in files):
        if reconcile:
            reconcile(files)
    _refuse_a_key_as_training_data(files)
    lexelts = {lexelt.name: lexelt for lexelt in stored}
    seen = {(i.lexelt, i.split, key_spelling(i.id)): ("", i) for lexelt in stored for i in lexelt.instances}
    # A stored instance may have moved to another split since its file was first added.
    by_text = {_with_text(i): i for lexelt in stored for i in lexelt.instances}
    for file in files:
        repeats: dict[str, list[InstanceRecord]] = defaultdict(list)
        for instance in file.contents.instances:
            check_lengths(file, instance.line, instance.lexelt, instance.id, *instance.senses)
            identity = (instance.lexelt, instance.split, key_spelling(instance.id))
            same = by_text.get(_with_text(instance))
            first_file, first = seen.setdefault(identity, ("", same) if same else (file.name, instance))
            first.file = first.file or file.name
            if first is instance:
                lexelt = LexeltRecord(instance.lexelt, *split_lexelt(instance.lexelt))
                lexelts.setdefault(instance.lexelt, lexelt).instances.append(instance)
            elif not first_file and first.context.text == instance.context.text:
                repeats[_difference(first, instance)].append(instance)
                if not first.senses:  # the corpus's own gold stands
                    first.senses, first.label_source = instance.senses, instance.label_source
            elif (first.context, first.senses) == (instance.context, instance.senses):
                repeats[""].append(instance)
            else:
                user = f"{first_file}, line {first.line}" if first_file else "another instance of the corpus"
                raise InputError(f"the id {quote(instance.id)} is already used by {user}", file.name, instance.line)
        for line in file.contents.answers:
            check_lengths(file, line.line, *line.senses)
        notes += [_on_repeats(file, difference, instances) for difference, instances in repeats.items()]
        notes += _settle_splits(file)
    return list(lexelts.values())


def check_lengths(file: ReadFile, line: int | None, *names: str) -> None:
    for name in names:
        if len(name) > limits.MAX_NAME_LENGTH:
            raise InputError(f"{quote(name)} is longer than {limits.MAX_NAME_LENGTH} characters", file.name, line)


def _with_text(instance: InstanceRecord) -> tuple[str, str, str]:
    return instance.lexelt, key_spelling(instance.id), instance.context.text


def _refuse_a_key_as_training_data(files: list[ReadFile]) -> None:
    """The test set with its answers filled in looks like any labelled data, and would be learnt by heart."""
    if any(file.role == "key" for file in files):
        return

    def content(i: InstanceRecord) -> tuple[object, ...]:
        return (i.lexelt, i.context.text, i.context.spans) if len(i.context.text) >= TELLING_LENGTH else _with_text(i)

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
        "target": stored.context.spans[0] != given.context.spans[0],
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
    return [f"{file.name}: read as unlabelled, so the answers of {len(labelled):,} instances are unused."] * bool(
        labelled
    )
