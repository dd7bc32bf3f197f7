"""Joins an import's files into one corpus."""

from collections import defaultdict
from dataclasses import replace

from corpora.formats import limits
from corpora.formats.contract import ReadFile
from corpora.formats.errors import InputError, quote
from corpora.formats.keying import apply_keys
from corpora.formats.names import key_spelling, language_code, loose_spelling, split_lexelt
from corpora.formats.records import CorpusRecord, InstanceRecord, LexeltRecord, SenseMap
from corpora.formats.sensemap import link


def assemble(files: list[ReadFile], language: str = "") -> CorpusRecord:
    for reconcile in dict.fromkeys(file.format.reconcile for file in files):
        if reconcile:
            reconcile(files)
    notes: list[str] = []
    lexelts = _lexelts(files, notes)
    instances = [instance for lexelt in lexelts for instance in lexelt.instances]
    notes += apply_keys([file for file in files if file.contents.answers], instances)
    for file in files:
        notes += _add_inventory(file, lexelts)
    for lexelt in lexelts:
        _unify_senses(lexelt)
    for split, consequence in (("train", "will not be trained on"), ("test", "will not be scored")):
        if count := sum(instance.split == split and not instance.senses for instance in instances):
            notes.append(f"{count:,} of the {split} instances have no gold sense, and {consequence} until they do.")
    return CorpusRecord(language or _language(files, notes), lexelts, _sense_map(files), notes)


def _lexelts(files: list[ReadFile], notes: list[str]) -> list[LexeltRecord]:
    lexelts: dict[str, LexeltRecord] = {}
    seen: dict[tuple[str, str, str], tuple[str, InstanceRecord]] = {}
    for file in files:
        repeats = unused_labels = 0
        for instance in file.contents.instances:
            _check_lengths(file, instance.line, instance.lexelt, instance.id, *instance.senses)
            if instance.split == "unlabelled" and instance.senses:
                instance.senses, unused_labels = (), unused_labels + 1
            identity = (instance.lexelt, instance.split, key_spelling(instance.id))
            first_file, first = seen.setdefault(identity, (file.name, instance))
            if first is instance:
                lexelt = LexeltRecord(instance.lexelt, *split_lexelt(instance.lexelt))
                lexelts.setdefault(instance.lexelt, lexelt).instances.append(instance)
            elif (first.context, first.senses) == (instance.context, instance.senses):
                repeats += 1
            else:
                cause = f"the id {quote(instance.id)} is already used by {first_file}, line {first.line}"
                raise InputError(cause, file.name, instance.line)
        for line in file.contents.answers:
            _check_lengths(file, line.line, *line.senses)
        if repeats:
            notes.append(f"{file.name}: {repeats:,} instances repeat earlier ones exactly, and were read once.")
        if unused_labels:
            notes.append(f"{file.name}: read as unlabelled, so the answers of {unused_labels:,} instances are unused.")
    if not lexelts:
        raise InputError("A corpus needs at least one file of training, test or unlabelled instances.")
    return list(lexelts.values())


def _check_lengths(file: ReadFile, line: int | None, *names: str) -> None:
    for name in names:
        if len(name) > limits.MAX_NAME_LENGTH:
            raise InputError(f"{quote(name)} is longer than {limits.MAX_NAME_LENGTH} characters", file.name, line)


def _add_inventory(file: ReadFile, lexelts: list[LexeltRecord]) -> list[str]:
    by_lemma: dict[str, list[LexeltRecord]] = defaultdict(list)
    for lexelt in lexelts:
        by_lemma[loose_spelling(lexelt.lemma)].append(lexelt)
    # An inventory may spell a word another way; its WordNet sense keys still tell which is meant.
    users = {s: lexelt for lexelt in lexelts for i in lexelt.instances for s in i.senses if "%" in s}
    for sense in file.contents.senses:
        if not by_lemma[loose_spelling(sense.lemma)] and sense.id in users:
            by_lemma[loose_spelling(sense.lemma)].append(users[sense.id])
    absent: dict[str, None] = {}
    for sense in file.contents.senses:
        _check_lengths(file, None, sense.id)
        alike = by_lemma[loose_spelling(sense.lemma)]
        alike = [lexelt for lexelt in alike if lexelt.lemma == sense.lemma] or alike
        owners = [lexelt for lexelt in alike if not lexelt.pos or sense.pos in (lexelt.pos, "")]
        for lexelt in owners:
            lexelt.senses.setdefault(sense.id, sense)
        if not owners:
            absent[sense.lemma] = None
    for lexelt in lexelts:
        if not lexelt.pos and len(listed := {sense.pos for sense in lexelt.senses.values()}) == 1:
            lexelt.pos = listed.pop()
    return [f"{file.name}: no instances of {len(absent):,} of its words: {', '.join([*absent][:5])}"] if absent else []


def _unify_senses(lexelt: LexeltRecord) -> None:
    """Spell each sense one way: with its spaces, where any file has them."""
    written = [*(sense for instance in lexelt.instances for sense in instance.senses), *lexelt.senses]
    spelling = {key_spelling(sense): sense for sense in sorted(set(written), reverse=True)}
    if len(spelling) > limits.MAX_SENSES_PER_WORD:
        raise InputError(f"{quote(lexelt.name)} has over {limits.MAX_SENSES_PER_WORD:,} senses; is the key right?")
    for instance in lexelt.instances:
        instance.senses = tuple(dict.fromkeys(spelling[key_spelling(sense)] for sense in instance.senses))
    respelt = (replace(sense, id=spelling[key_spelling(sense.id)]) for sense in lexelt.senses.values())
    lexelt.senses = {sense.id: sense for sense in respelt}


def _sense_map(files: list[ReadFile]) -> SenseMap:
    merged = SenseMap()
    for file in files:
        for child, (parent, children) in file.contents.sense_map.parents.items():
            _check_lengths(file, None, child, parent)
            if problem := link(merged, child, parent, children):
                raise InputError(problem, file.name)
    return merged


def _language(files: list[ReadFile], notes: list[str]) -> str:
    written = {file.contents.language for file in files} - {""}
    codes = {code for name in written if (code := language_code(name))}
    if len(codes) > 1:
        raise InputError(f"The files are in different languages ({', '.join(sorted(codes))}); name the one to use.")
    if not codes:
        notes.append("The files name no known language, so words will be analysed without lemmas or tags.")
    return codes.pop() if codes else "und"
