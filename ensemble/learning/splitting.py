"""Decides which of a word's labels are trained on, and in which fold."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from corpora.text.context import Context
from corpora.text.sentences import is_telling, twin_key
from ensemble.evaluation.folds import FOLDS, NO_FOLD, deal, shuffled_place
from ensemble.learning.word import Word


def with_folds(word: Word, seed: int, given: Mapping[str, int] | None = None, held_out: Collection[str] = ()) -> Word:
    """The word with a fold for each label that may be trained on, and without the others.

    Twins, which have the same sentence and target, share a fold. The twin of a test instance is not trained on,
    unless it is short enough to recur by chance.
    `given` has the folds of some ids; by default the training split is dealt. `held_out` ids are in a test document.
    """
    if given is None:
        given = deal((name for name in word.ids if name.startswith("train:")), seed)
    twins = defaultdict(list)
    for row, context in enumerate(word.contexts):
        twins[twin_key(context)].append(row)

    folds = [NO_FOLD] * len(word.ids)
    for rows in twins.values():
        ids = [word.ids[row] for row in rows]
        tested = any(word.ids[row].startswith("test:") and is_telling(word.contexts[row]) for row in rows)
        if tested or any(name in held_out for name in ids):
            continue
        place, first = min((shuffled_place(name, seed), name) for name in ids)
        for row in rows:
            if word.gold[row]:
                # Text that came without labels gets them one at a time, so it has no fixed set to deal.
                folds[row] = given.get(first, place % FOLDS)
    return in_folds(word, folds)


def without_twins(word: Word, tested: Iterable[Context]) -> Word:
    """The word without the labels of the instances that have the sentence and target of any of these."""
    keys = {twin_key(context) for context in tested if is_telling(context)}
    pairs = zip(word.contexts, word.folds, strict=True)
    return in_folds(word, [NO_FOLD if twin_key(context) in keys else fold for context, fold in pairs])


def in_folds(word: Word, folds: Collection[int]) -> Word:
    """The word with these folds, and with no label outside them."""
    gold = tuple(() if fold == NO_FOLD else senses for senses, fold in zip(word.gold, folds, strict=True))
    kept = tuple(fold if senses else NO_FOLD for senses, fold in zip(gold, folds, strict=True))
    return replace(word, gold=gold, folds=kept)
