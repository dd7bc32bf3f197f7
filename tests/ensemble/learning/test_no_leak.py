"""No held-out label reaches a held-out prediction, whatever the shape of the corpus."""

import random
from dataclasses import replace

import numpy as np
import pytest

from ensemble.learning.config import PRESETS
from ensemble.learning.dataset import Dataset
from ensemble.learning.mapping.training import learn_mapping
from ensemble.learning.pipeline import run_in_memory
from ensemble.learning.reading import MemoryCache
from ensemble.learning.splitting import with_folds
from ensemble.learning.word import Entry, Word
from tests.toy_words import CUES, FILLERS, config_of, context

SIZES = (1, 1, 1, 2, 2, 5, 5, 14)
PHRASE = "bank_holiday%1:28:00::"


def draw_label(rng):
    """Mostly a common sense; sometimes a phrase, two senses, or one that nothing else has."""
    kinds = [*((sense,) for sense in CUES), (PHRASE,), ("money", "U"), (f"a{rng.randrange(10**6)}",)]
    return rng.choices(kinds, [4, 3, 2, 2, 1, 2])[0]


def draw_word(rng, number, size, listed):
    texts = []
    for _ in range(size):
        left = rng.choices([*FILLERS, *CUES["money"], *CUES["river"]], k=5)
        texts.append(f"{' '.join(left)} <bank> {rng.choice(['holiday', *FILLERS[:2]])} {rng.choice(CUES['row'])}")
    inventory = tuple(rng.sample([*CUES, PHRASE], 4)) if listed else ()
    glosses = {sense: (" ".join(CUES[sense]), ()) for sense in inventory if sense in CUES and number % 2}
    entry = Entry(f"bank{number}", "bank", rng.choice("nv"), "en", inventory, glosses)
    ids = tuple(f"{rng.choice(['train', 'train', 'unlabelled'])}:{number}.{row}" for row in range(size))
    return Word(entry, ids, tuple(map(context, texts)), tuple(draw_label(rng) for _ in texts))


def predictions(words, config, cache):
    """By word, row and system: the answer, and each sense's probability."""
    words = [with_folds(word, config.seed) for word in words]
    found = {}
    mapping = learn_mapping(Dataset.of(words, config, cache)) if config.encoders else None
    for word, by_system in zip(words, run_in_memory(words, config, cache, mapping).values(), strict=True):
        for system, answers in by_system.items():
            for row, (best, shares) in enumerate(zip(answers.best, answers.distribution, strict=True)):
                distribution = {word.senses[column]: shares[column] for column in np.flatnonzero(shares)}
                found[word.name, row, system] = word.senses[best] if best >= 0 else None, distribution
    return found


@pytest.mark.parametrize("listed", [False, True], ids=["no inventory", "inventory"])
@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("seed", range(2))
def test_changing_adding_or_removing_held_out_labels_changes_no_held_out_prediction(preset, listed, seed, request):
    rng, cache = random.Random(f"{preset} {listed} {seed}"), MemoryCache()
    config = config_of(preset, request)
    words = [draw_word(rng, number, size, listed) for number, size in enumerate(SIZES)]
    folds = {word.name: with_folds(word, config.seed).folds for word in words}
    held_out = folds["bank0"][0]

    def relabelled(label):
        return [
            replace(word, gold=tuple(label(word, row) if fold == held_out else word.gold[row] for row, fold in rows))
            for word in words
            for rows in [enumerate(folds[word.name])]
        ]

    before = predictions(words, config, cache)
    changed = predictions(relabelled(lambda word, row: draw_label(rng)), config, cache)
    assert changed != before
    watched = [key for key in before if folds[key[0]][key[1]] == held_out]
    assert [changed[key] for key in watched] == [before[key] for key in watched]

    # Read backwards, this is the adding of labels.
    kept = {key[:2] for key in watched[:1]} | {key[:2] for key in rng.sample(watched, 1)}
    removed = predictions(
        relabelled(lambda word, row: word.gold[row] if (word.name, row) in kept else ()), config, cache
    )
    watched = [key for key in watched if key[:2] in kept]
    assert [removed[key] for key in watched] == [before[key] for key in watched]
