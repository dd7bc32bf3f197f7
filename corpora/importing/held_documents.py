"""Keeps a document that is held out for a word out of that word's training data, when more of it is added."""

from collections.abc import Callable

from corpora.formats.records import InstanceRecord
from corpora.gold.history import amend
from corpora.gold.withheld import in_test_documents, shorter_names
from corpora.models import Corpus, Instance, Revision

_TEST = Instance.Split.TEST


def held_out_documents(corpus: Corpus) -> Callable[[int, str], bool]:
    """Whether a word's document is wholly in the test split. Setting aside leaves excluded instances behind."""
    placed = Instance.objects.filter(lexelt__corpus=corpus).exclude(document="").order_by()
    pairs = placed.values_list("lexelt", "document").distinct()
    others = set(pairs.filter(excluded=False).exclude(split=_TEST))
    held = set(pairs.filter(split=_TEST)) - others
    shortened = {(word, tail) for word, document in held for tail in shorter_names(document)}

    def is_held_out(word: int, document: str) -> bool:
        if (word, document) in others:
            return False
        return (word, document) in shortened or any((word, tail) in held for tail in shorter_names(document))

    return is_held_out


def hold_out(revision: Revision, new: dict[int, InstanceRecord]) -> list[str]:
    """Move new occurrences from held-out documents to the test split, and give notes on it.

    An instance that has a line stays in the split that its file gave it.
    """
    found = [key for key, record in new.items() if not record.line and record.split == Instance.Split.UNLABELLED]
    stated = _count_withheld(revision, {key for key, record in new.items() if record.split != _TEST} - set(found))
    amend(revision, [(each, {"split": _TEST}) for each in Instance.objects.only("split").in_bulk(found).values()])
    notes = []
    if found:
        notes.append(
            f"New instances put in the test split, as their word's others from that document are: {len(found):,}."
        )
    if stated:
        note = f"New instances outside the test split whose word and document are held out in it: {stated:,}."
        notes.append(f"{note} They are left out of training.")
    return notes


def _count_withheld(revision: Revision, keys: set[int]) -> int:
    """How many of these new instances training will leave out, by the rule that it goes by."""
    if not keys:
        return 0
    own = Instance.objects.filter(lexelt__corpus=revision.corpus_id)
    words = own.filter(added=revision.number).values("lexelt")
    instances = own.filter(lexelt__in=words).only("lexelt", "split", "document", "excluded", "added")
    return len(keys & in_test_documents(list(instances), revision.corpus_id, revision.number))
