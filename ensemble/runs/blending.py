"""Makes a combination's answers by the blend, which works on all words at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from corpora.text.arrays import Floats
from ensemble.learning.blending import Candidates, blend
from ensemble.learning.output import Answers
from ensemble.predictions.blocks import KEY, Keys
from ensemble.predictions.candidates import candidates_of
from ensemble.predictions.results import Results
from ensemble.runs.sources import Sources

BLEND = "blend"
BLEND_LABEL = "Blend"


@dataclass(frozen=True)
class WordAnswers:
    lexelt: int
    instances: Keys
    senses: Keys
    answers: Answers


@dataclass(frozen=True)
class Blended:
    words: list[WordAnswers]
    weights: dict[str, float]
    """By system."""
    labels: int
    """How many instances it learnt from."""


def blend_sources(results: Results, sources: Sources, report: Callable[[float, str], None]) -> Blended:
    """The answers for every instance that the systems answered, but for the set that the run learns on."""
    learnt_from = results.learnt_on & results.labelled
    candidates = candidates_of(results, [*sources.systems.values()], sources.answerable, learnt_from)
    report(0.4, "Fitting the weights")
    blended = blend(candidates)
    report(0.7, "Answering")
    words = list(_by_word(results, candidates, blended.probabilities))
    weights = dict(zip(sources.systems, blended.weights.round(4).tolist(), strict=True))
    return Blended(words, weights, int(candidates.labelled[candidates.starts].sum()))


def _by_word(results: Results, candidates: Candidates, probabilities: Floats) -> Iterator[WordAnswers]:
    lexelts = results.rows.lexelts[candidates.instances]
    kept = np.flatnonzero(~results.learnt_on[candidates.instances])
    kept = kept[np.argsort(lexelts[kept], kind="stable")]
    for own in np.split(kept, np.flatnonzero(np.diff(lexelts[kept])) + 1) if len(kept) else ():
        rows, places = np.unique(candidates.instances[own], return_inverse=True)
        senses, columns = np.unique(candidates.senses[own], return_inverse=True)
        distribution = np.zeros((len(rows), len(senses)))
        distribution[places, columns] = probabilities[own]
        answers = Answers(distribution, distribution.argmax(axis=1))
        yield WordAnswers(int(lexelts[own[0]]), results.rows.instances[rows], senses.astype(KEY), answers)
