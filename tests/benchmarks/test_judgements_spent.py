from dataclasses import replace

import numpy as np

from benchmarks.judgements_spent import Simulation
from benchmarks.standing import Standing
from benchmarks.words import KeyedWord
from ensemble.learning.pipeline import MemoryCache, run_in_memory
from ensemble.runs import launch
from ensemble.words import load_word


def test_the_simulation_answers_as_a_run_that_never_had_the_hidden_labels(sample, user):
    run = launch(sample, user, "paper")
    stored = [load_word(run, lexelt.pk)[0] for lexelt in sample.lexelts.all()[:2]]
    words = [KeyedWord(**vars(word) | {"language": "und"}, key=((),) * len(word.ids)) for word in stored]
    simulation = Simulation(words, MemoryCache())
    known = simulation.pool & (np.arange(len(simulation.pool)) % 2 == 0)
    flags = iter(known)
    hidden = [
        replace(word, gold=tuple(senses * bool(next(flags)) for senses in word.gold)) for word in simulation.words
    ]
    real = Standing.of(simulation.words, run_in_memory(hidden, simulation.config), simulation.config.members)
    np.testing.assert_allclose(simulation.train(known).margin[~known], real.margin[~known], atol=1e-6)
