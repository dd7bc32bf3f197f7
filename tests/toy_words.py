"""Small made-up words and matrices for the learner's tests."""

import random
import re
from dataclasses import replace

import numpy as np
from scipy import sparse

from corpora.text.analyser import BuiltInAnalyser
from corpora.text.analysis import Analysis
from corpora.text.context import Context
from ensemble.evaluation.folds import NO_FOLD, deal
from ensemble.features.catalogue import with_derived_layers
from ensemble.features.counts import Query, Training
from ensemble.features.extract import Features
from ensemble.learning.config import make_config
from ensemble.learning.pipeline import train_words
from ensemble.learning.reading import MemoryCache
from ensemble.learning.word import Entry, Word

CUES = {
    "money": ["loan", "cash", "account", "manager", "deposit"],
    "river": ["water", "fish", "mud", "boat", "reed"],
    "row": ["switch", "lamp", "screen", "battery", "dial"],
}
FILLERS = ["the", "old", "man", "saw", "a", "near", "day", "went", "to", "big", "town", "of", "and", "small", "road"]


def context(marked, **extras):
    """From text with the target in <angle brackets> and satellites in {braces}."""
    text, spans = "", {"<": [], "{": []}
    for part in re.split(r"(<.*?>|\{.*?\})", marked, flags=re.S):
        if part[:1] in spans:
            spans[part[0]].append((len(text), len(text) + len(part) - 2))
            part = part[1:-1]
        text += part
    return Context(text, tuple(spans["<"]), tuple(spans["{"]), **extras)


def analyse(*marked, language="en", pos="", tag_form="full"):
    contexts = [context(each) if isinstance(each, str) else each for each in marked]
    return with_derived_layers(Analysis.of(BuiltInAnalyser(language).analyse(contexts, pos)), tag_form)


def word_of(examples, name="bank.n", language="en", inventory=(), glosses=None):
    """From pairs of marked text and space-separated senses; no senses makes a test instance."""
    lemma, _, pos = name.partition(".")
    ids = tuple(f"{name}.{number}" for number in range(len(examples)))
    contexts, gold = (
        tuple(context(text) for text, _ in examples),
        tuple(tuple(senses.split()) for _, senses in examples),
    )
    entry = Entry(name, lemma, pos, language, inventory or tuple(glosses or ()), glosses or {})
    return with_gold(Word(entry, ids, contexts, ()), gold)


def with_gold(word, gold):
    """Labelled instances are dealt to folds, twins or not."""
    dealt = deal([name for name, senses in zip(word.ids, gold, strict=True) if senses], seed=0)
    return replace(word, gold=tuple(gold), folds=tuple(dealt.get(name, NO_FOLD) for name in word.ids))


def with_entry(word, **changes):
    return replace(word, entry=replace(word.entry, **changes))


def train_word(word, config, cache=None):
    [output] = train_words([word], config, MemoryCache() if cache is None else cache)
    return output


def noisy_word(seed, training=40, test=8, name="bank.n"):
    """Cues that mostly fit the sense, a few double labels, and a collocational sense."""
    rng = random.Random(seed)
    examples = []
    for number in range(training + test):
        sense = rng.choices(list(CUES), [5, 3, 2])[0]
        tokens = rng.choices(FILLERS, k=8)
        tokens += [rng.choice(CUES[sense if rng.random() < 0.75 else rng.choice(list(CUES))]) for _ in range(3)]
        rng.shuffle(tokens)
        tokens.insert(5, "<bank>")
        if rng.random() < 0.12:
            tokens[6], sense = "holiday", "bank_holiday"
        elif rng.random() < 0.1:
            sense += " U"
        examples.append((" ".join(tokens), sense if number < training else ""))
    return word_of(examples, name)


def config_of(preset, request, **options):
    """The small encoder stands in for those of `best`, which are slow."""
    encoders = [request.getfixturevalue("small_encoder")] if preset == "best" else []
    return make_config(preset, encoders=encoders, **options)


def features_of(rows, templates=None):
    matrix = sparse.csr_array(np.array(rows, float))
    width = matrix.shape[1]
    return Features(matrix, np.arange(width, dtype=np.uint64), np.array(templates or [0] * width))


def fit(classifier, rows, senses, templates=None):
    """The fitted classifier, and a function from rows to a query for it."""
    training = Training(features_of(rows, templates), np.eye(max(senses) + 1)[senses])
    return classifier.fit(training), lambda asked, allowed=None: Query(training, features_of(asked, templates), allowed)
