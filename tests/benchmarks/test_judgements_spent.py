from functools import partial

import numpy as np

from benchmarks.judgements_spent import Simulation
from benchmarks.standing import Standing
from benchmarks.words import KeyedWord
from ensemble.learning.config import make_config
from ensemble.learning.pipeline import run_in_memory
from ensemble.learning.reading import MemoryCache
from ensemble.learning.splitting import in_folds
from ensemble.runs.launching import launch
from ensemble.runs.words import load_words
from tests.toy_words import with_entry


def test_the_simulation_answers_as_a_run_that_never_had_the_hidden_labels(sample, user, monkeypatch):
    monkeypatch.setattr("benchmarks.judgements_spent.make_config", partial(make_config, encoders=[]))  # no download
    run = launch(sample, user, "paper")
    stored = load_words(run, [lexelt.pk for lexelt in sample.lexelts.all()[:2]])
    words = [
        KeyedWord(**vars(word), key=((),) * len(word.ids), documents=("",) * len(word.ids))
        for word in (with_entry(each.word, language="und") for each in stored)
    ]
    simulation = Simulation(words, MemoryCache())
    known = simulation.pool & (np.arange(len(simulation.pool)) % 2 == 0)
    flags = iter(known)
    hidden = [in_folds(word, [fold if next(flags) else -1 for fold in word.folds]) for word in simulation.words]
    real = Standing.of(simulation.words, run_in_memory(hidden, simulation.config), simulation.config.members)
    np.testing.assert_allclose(simulation.train(known).margin[~known], real.margin[~known], atol=1e-6)
