"""The member that answers from the words of the senses' definitions and examples."""

from collections import defaultdict
from weakref import WeakKeyDictionary

import numpy as np

from corpora.text.arrays import Floats
from corpora.text.lemmas import lemmatiser, normalise
from corpora.text.tokens import split_words
from corpora.text.word_classes import CONTENT
from ensemble.combiners.panel import normalised
from ensemble.learning.dataset import Targets
from ensemble.learning.members.base import Distribution, Member
from ensemble.learning.reading import Reading
from ensemble.learning.word import Entry

# Chosen on training sets with their labels hidden.
SHARPNESS = 3.0
PRIOR = 0.3
DOUBT = 0.5
"""The share that is spread evenly, as even a strong overlap is often wrong."""


class Lesk(Member):
    """Simplified Lesk: the listed sense whose gloss shares the most with the context.

    P(s) ∝ exp(SHARPNESS · Σ_t log((S + 1) / S_t) / distance(t)) / place(s) ** PRIOR, over the content words t
    that are in the gloss of s. S_t of the S glosses have t, and place(s) is where the inventory lists s.
    That is then mixed with a uniform distribution, which gets DOUBT.
    """

    def __init__(self) -> None:
        self._answered: WeakKeyDictionary[Reading, Floats] = WeakKeyDictionary()

    def predict_proba(self, targets: Targets) -> dict[str, Distribution]:
        answers = {}
        for name, word in targets.items():
            if senses := tuple(sense for sense in word.entry.inventory if sense in word.entry.glosses):
                if word.reading not in self._answered:
                    self._answered[word.reading] = _scores(word.reading, senses)
                answers[name] = Distribution(senses, self._answered[word.reading][word.rows])
        return answers


def _scores(reading: Reading, senses: tuple[str, ...]) -> Floats:
    """(contexts, senses) log probabilities."""
    scores = np.tile(-PRIOR * np.log1p(np.arange(len(senses))), (len(reading.contexts), 1))
    if len(senses) == 1:
        return scores
    analysis = reading.analysis
    users = _senses_using(reading.entry, senses)
    lemmas = analysis.layers["lemma"]
    counted = np.isin(analysis.classes, list(CONTENT.encode())) & (analysis.offsets != 0)
    shared = [symbol for symbol, text in enumerate(analysis.symbols) if text in users]
    for token in np.flatnonzero(counted & np.isin(lemmas, shared)):
        places = users[analysis.symbols[lemmas[token]]]
        rarity = np.log((len(senses) + 1) / len(places))
        scores[analysis.rows[token], places] += SHARPNESS * rarity / abs(analysis.offsets[token])
    shares = normalised(np.exp(scores - scores.max(axis=1, keepdims=True)))
    return np.asarray(np.log((1 - DOUBT) * shares + DOUBT / len(senses)))


def _senses_using(entry: Entry, senses: tuple[str, ...]) -> dict[str, list[int]]:
    """By lemma, the places of the senses whose glosses have it."""
    users = defaultdict(list)
    lemmatise = lemmatiser(entry.language)
    for place, sense in enumerate(senses):
        definition, examples = entry.glosses[sense]
        forms = map(normalise, split_words(" ".join([definition, *examples])))
        for lemma in set(map(lemmatise, forms)) - {normalise(entry.lemma)}:
            users[lemma].append(place)
    return users
