"""Notes on the labels and words that an import's inventory lacks. `settled` instances had their labels before."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator

from corpora.formats.parts.errors import counted, first_few, tally
from corpora.formats.parts.names import is_sense_key
from corpora.formats.records import LexeltRecord

SHARED_LABELS = ("U", "P")
# WordNet 3.0 has every key of the data sets made for it, and lacks 1.2% of the SENSEVAL-2 key's, which are from 1.7.
_MOST_MISSES = 0.002
_FEWEST_MISSING_KEYS = 5


def unlisted_labels(lexelts: list[LexeltRecord], settled: Container[int]) -> list[str]:
    """Count and name the labels that their word's inventory lacks, as typing errors may be."""
    unlisted = Counter[str]()
    for lexelt in filter(_has_inventory, lexelts):
        labels = (label for _, label in _new_labels(lexelt, settled))
        unlisted.update(f"{label} ({lexelt.name})" for label in labels if not _is_listed(label, lexelt))
    if not unlisted:
        return []
    return [f"Labels that the definitions lack, kept as senses of their own: {tally(unlisted)}"]


def unlisted_words(lexelts: list[LexeltRecord]) -> list[str]:
    """Count and name the words that the inventory has no sense for."""
    unlisted = [lexelt for lexelt in lexelts if not _has_inventory(lexelt)]
    if not unlisted:
        return []
    note = f"The definitions lack {counted(len(unlisted), 'word')}: {first_few([word.name for word in unlisted])}."
    if labels := Counter(label for word in unlisted for each in word.instances for label in each.senses):
        note += f" Their labels are kept as senses of their own: {tally(labels)}"
    return [note]


def other_wordnet(lexelts: list[LexeltRecord], settled: Container[int]) -> list[str]:
    """Note a split with too many sense keys that the inventory lacks. Each split may come from another source."""
    keys, missing = Counter[str](), defaultdict[str, Counter[str]](Counter)
    for lexelt in lexelts:
        # A key of another lemma, as `post_office` among the labels of `post`, is unlisted in every version.
        lemmas = {sense.partition("%")[0] for sense in _listed_senses(lexelt) if is_sense_key(sense)}
        for split, label in _new_labels(lexelt, settled):
            if label.partition("%")[0] in lemmas and is_sense_key(label):
                keys[split] += 1
                if not _is_listed(label, lexelt):
                    missing[split][label] += 1
    notes = []
    for split, misses in missing.items():
        share = misses.total() / keys[split]
        if share > _MOST_MISSES and len(misses) >= _FEWEST_MISSING_KEYS:
            notes.append(
                f"The definitions may be from another version of WordNet than the {split} labels: they lack "
                f"{misses.total():,} of those {keys[split]:,} sense keys ({share:.1%}). "
                "If so, import the files afresh with the version that they were labelled with."
            )
    return notes


def _new_labels(lexelt: LexeltRecord, settled: Container[int]) -> Iterator[tuple[str, str]]:
    """Each with its instance's split."""
    for instance in lexelt.instances:
        if id(instance) not in settled:
            for label in instance.senses:
                yield instance.split, label


def _listed_senses(lexelt: LexeltRecord) -> Iterator[str]:
    yield from lexelt.senses
    yield from (name for name, is_listed in lexelt.stored_senses.items() if is_listed)


def _has_inventory(lexelt: LexeltRecord) -> bool:
    return any(_listed_senses(lexelt))


def _is_listed(label: str, lexelt: LexeltRecord) -> bool:
    if label in lexelt.senses or label in SHARED_LABELS:
        return True
    spellings = (label, label.replace("_", " "))  # a key writes a space so
    return any(map(lexelt.stored_senses.get, spellings))
