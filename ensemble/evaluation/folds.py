"""Cross-validation folds. They follow from ids, documents and the seed, so no label can move an instance's fold."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

FOLDS = 5
NO_FOLD = -1
FEWEST_DOCUMENTS = 2 * FOLDS
_LARGE_WORD = 20


def shuffled_place(name: str, seed: int) -> int:
    """A number that orders names at random, the same way for the same seed."""
    return int.from_bytes(hashlib.blake2b(f"{seed} {name}".encode(), digest_size=8).digest())


def deal(names: Iterable[str], seed: int) -> dict[str, int]:
    """The fold of each name. Sizes differ by at most one."""
    shuffled = sorted(names, key=lambda name: shuffled_place(name, seed))
    # Otherwise every word with one instance would be in the first fold.
    first = shuffled_place(shuffled[0], seed) if 0 < len(shuffled) < FOLDS else 0
    return {name: (first + place) % FOLDS for place, name in enumerate(shuffled)}


def document_folds(sizes: Mapping[tuple[int, str], int], seed: int) -> dict[str, int]:
    """The fold of each document, from the number of instances of each word in each. Empty if they won't serve.

    They won't where there are few, or where a "document" is the name of a whole source or of one word's file:
    holding it out would leave nothing to learn from.
    """
    documents: Counter[str] = Counter()
    by_word: dict[int, list[int]] = defaultdict(list)
    for (word, document), size in sizes.items():
        if document:
            documents[document] += size
            by_word[word].append(size)
    if len(documents) < FEWEST_DOCUMENTS or 2 * max(documents.values()) > documents.total():
        return {}
    large_words = [own for own in by_word.values() if sum(own) >= _LARGE_WORD]
    if 2 * sum(map(max, large_words)) > sum(map(sum, large_words)):
        return {}
    return deal(documents, seed)
