"""The answer for a word with no training instance, from the words of its senses' definitions and examples."""

from collections import defaultdict

import numpy as np

from corpora.text.analysis import Analysis
from corpora.text.arrays import Floats
from corpora.text.lemmas import lemmatiser, normalise
from corpora.text.tokens import split_words
from corpora.text.word_classes import CONTENT
from ensemble.combiners.panel import ABSTAINS, normalised
from ensemble.learning.config import Config
from ensemble.learning.output import Answers
from ensemble.learning.word import Word

# Chosen on training sets with their labels hidden.
SHARPNESS = 3.0
PRIOR = 0.3
DOUBT = 0.5
"""The share that is spread evenly, as even a strong overlap is often wrong."""


def lesk(word: Word, analysis: Analysis, config: Config) -> Floats | None:
    """(contexts, senses) by simplified Lesk. None if the word has labels, or no glosses.

    P(s) ∝ exp(SHARPNESS · Σ_t log((S + 1) / S_t) / distance(t)) / place(s) ** PRIOR, over the content words t
    that are in the gloss of s. S_t of the S glosses have t, and place(s) is where the inventory lists s.
    That is then mixed with a uniform distribution, which gets DOUBT.
    """
    if not config.lesk or any(word.gold) or not word.glosses:
        return None
    users, lemmas = _senses_using(word), analysis.layers["lemma"]
    counted = np.isin(analysis.classes, list(CONTENT.encode())) & (analysis.offsets != 0)
    scores = np.tile(-PRIOR * np.log1p(np.arange(len(word.glosses))), (len(analysis), 1))
    shared = [symbol for symbol, text in enumerate(analysis.symbols) if text in users]
    for token in np.flatnonzero(counted & np.isin(lemmas, shared)):
        places = users[analysis.symbols[lemmas[token]]]
        rarity = np.log((len(word.glosses) + 1) / len(places))
        scores[analysis.rows[token], places] += SHARPNESS * rarity / abs(analysis.offsets[token])
    shares = normalised(np.exp(scores - scores.max(axis=1, keepdims=True)))
    distribution = np.zeros((len(analysis), len(word.senses)))
    distribution[:, [*map(word.senses.index, word.glosses)]] = (1 - DOUBT) * shares + DOUBT / len(word.glosses)
    return distribution


def backed_off(consensus: Answers, guesses: Floats | None) -> Answers:
    """The consensus, with the guesses where it abstains."""
    if guesses is None:
        return consensus
    silent = consensus.best == ABSTAINS
    distribution = np.where(silent[:, None], guesses, consensus.distribution)
    return Answers(distribution, np.where(silent, guesses.argmax(axis=1), consensus.best))


def _senses_using(word: Word) -> dict[str, list[int]]:
    """By lemma, the places of the senses whose glosses have it."""
    users, lemmatise = defaultdict(list), lemmatiser(word.language)
    for place, (definition, examples) in enumerate(word.glosses.values()):
        forms = map(normalise, split_words(" ".join([definition, *examples])))
        for lemma in set(map(lemmatise, forms)) - {normalise(word.lemma)}:
            users[lemma].append(place)
    return users
