"""What an import tells its user of likely mistakes, and of how its instances were chosen."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container

from corpora.formats.contract import ReadFile
from corpora.formats.parts.errors import first_few, quote, tally
from corpora.formats.parts.names import split_lexelt
from corpora.formats.records import InstanceRecord, LexeltRecord
from corpora.importing.matching.inventory_gaps import SHARED_LABELS
from corpora.importing.matching.misspelt_labels import KnownLabels
from corpora.importing.matching.occurrences import Sampling
from corpora.text.sentences import is_telling, twin_key

# In SENSEVAL-2 English, 2.6% of the test instances have a sense that the training data lacks.
_USUAL_UNSEEN = 0.05


def guessed_encodings(files: list[ReadFile]) -> list[str]:
    doubts = [file.doubt for file in files if file.doubt]
    notes = doubts[:5]
    if len(doubts) > 5:
        notes.append(f"The encoding of {len(doubts) - 5:,} more files was guessed.")
    if doubts:
        notes.append("If any of that is garbled, import the files again, naming their encoding or saved as UTF-8.")
    return notes


def on_files(files: list[ReadFile]) -> list[str]:
    """The readers' own notes. A folder of like files gets each note once."""
    named = defaultdict(list)
    for file in files:
        for note in file.contents.notes:
            named[note].append(file.name)
    return [f"{first_few(names, 3)}: {note}" for note, names in named.items()]


def unused_labels(files: list[ReadFile]) -> list[str]:
    """Count and name the labels that the readers left out, over all the files."""
    by_heading: dict[str, Counter[str]] = defaultdict(Counter)
    for file in files:
        for heading, labels in file.contents.unused_labels.items():
            by_heading[heading].update(labels)
    return [f"{heading}, left out: {tally(labels)}" for heading, labels in by_heading.items() if labels]


def untrained_labels(lexelts: list[LexeltRecord], settled: Container[int]) -> list[str]:
    """Note an unusual share of test labels that the training data lacks, in words that have no inventory."""
    unseen, count, checked = Counter[str](), 0, 0
    for lexelt in lexelts:
        trained = {sense for instance in lexelt.instances if instance.split != "test" for sense in instance.senses}
        if lexelt.senses or not trained:
            continue
        for instance in lexelt.instances:
            if instance.split != "test" or not instance.senses or id(instance) in settled:
                continue
            checked += 1
            if new := [sense for sense in instance.senses if sense not in trained and sense not in SHARED_LABELS]:
                unseen.update(new)
                count += 1
    if count <= _USUAL_UNSEEN * checked:
        return []
    commonest = first_few([sense for sense, _ in unseen.most_common()], 5)
    return [f"Test instances with a sense that the training data lacks: {count:,}. The commonest: {commonest}"]


def leaked_contexts(lexelts: list[LexeltRecord], brought: Container[int]) -> list[str]:
    """Note test sentences that are also in the training data, if this import `brought` either."""
    leaked = []
    for lexelt in lexelts:
        tested = [each for each in lexelt.instances if each.split == "test" and is_telling(each.context)]
        if not tested:
            continue
        trained = {twin_key(each.context): each for each in lexelt.instances if each.split != "test" and each.senses}
        for each in tested:
            twin = trained.get(twin_key(each.context))
            if twin and (id(each) in brought or id(twin) in brought):
                leaked.append(each.id)
    if not leaked:
        return []
    note = f"Test instances whose sentence is also in the training data: {len(leaked):,} ({first_few(leaked, 3)})."
    return [f"{note} Their twins there are left out of training."]


def missing_gold(instances: list[InstanceRecord]) -> list[str]:
    notes = []
    for split, consequence in (("train", "will not be trained on"), ("test", "will not be scored")):
        if count := sum(instance.split == split and not instance.senses for instance in instances):
            have, do = ("has", "it does") if count == 1 else ("have", "they do")
            notes.append(f"{count:,} of the {split} instances {have} no gold sense, and {consequence} until {do}.")
    return notes


def lookalike_labels(lexelts: list[LexeltRecord]) -> list[str]:
    """Note labels of one word that may be one sense, spelt two ways."""
    found = []
    for lexelt in lexelts:
        labels = {*lexelt.senses, *(sense for instance in lexelt.instances for sense in instance.senses)}
        known, told = KnownLabels(labels), set[str]()
        for label in sorted(labels):
            if label not in told and (others := known.resembled_by(label)):
                found.append(f"{quote(label)} is not {' and '.join(map(quote, others))} ({lexelt.name})")
                told.update(others)
    return [f"Kept as separate senses, though they may be meant alike: {first_few(found)}"] if found else []


def spelt_alike(lexelts: list[LexeltRecord]) -> list[str]:
    """Note words whose names differ only in case, Unicode form or a missing part of speech."""
    spellings = defaultdict(list)
    for lexelt in lexelts:
        spellings[unicodedata.normalize("NFKC", lexelt.name).casefold().strip(".")].append(lexelt.name)
    for spelling, names in spellings.items():
        if (lemma := split_lexelt(spelling)[0]) != spelling and lemma in spellings:  # one lacks its part of speech
            spellings[lemma] += names
    alike = [" and ".join(names) for names in spellings.values() if len(names) > 1]
    return [f"Kept as separate words, though spelt almost alike: {'; '.join(alike[:10])}"] if alike else []


def origin(files: list[ReadFile], sampling: Sampling) -> str:
    """How the import chose its instances, for its revision and the data card."""
    listed = sum(len(file.contents.instances) for file in files)
    steps = [f"Instances imported as their files had them: {listed:,}."] if listed else []
    if documents := sum(len(file.contents.documents) for file in files):
        drawn = f"up to {sampling.per_word:,} at random (seed {sampling.seed})" if sampling.per_word else "all"
        steps.append(f"Documents searched: {documents:,}. Repeated sentences were dropped.")
        steps.append(f"Occurrences kept for each word: {drawn}.")
        if left_out := [f"{form} ({word})" for word, forms in sampling.left_out.items() for form in forms]:
            steps.append(f"Forms left out: {', '.join(left_out)}.")
    return " ".join(steps)
