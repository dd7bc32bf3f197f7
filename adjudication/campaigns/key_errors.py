"""What the systems that answered the test split say against its key."""

import numpy as np
from django.core.exceptions import ValidationError

from ensemble.evaluation.ranking import Verdict
from ensemble.learning.blending import blend
from ensemble.models import ENSEMBLE, LANGUAGE_MODEL, Run, System
from ensemble.predictions import arrays, cache
from ensemble.predictions.arrays import NONE, Mask
from ensemble.predictions.candidates import candidates_of
from ensemble.predictions.results import Results


def require_visible_key(results: Results) -> None:
    """A list of the instances on which systems contradict the key would give their scores away."""
    if results.run.hides_test:
        raise ValidationError("This corpus hides test scores, and so the test key's suspects, until a run is final.")


def verdict_on_key(results: Results) -> Verdict:
    """How probable each test label is, by the blend of the uploaded systems and the run.

    A training run's members have much in common, so they vote once, through their consensus's probabilities.
    """
    rows = results.scope("test") & results.labelled
    is_trained = results.run.trained_run is not None
    voters = [*results.answering(results.group("uploaded" if is_trained else "both"), rows).values()]
    if results.run.kind == Run.Kind.TRAINING:
        voters.append(results.consensus)
    elif is_trained:
        voters += results.answering({name: results.systems[name] for name in (ENSEMBLE, LANGUAGE_MODEL)}, rows).values()
    state = (arrays.identity(results.corpus), results.gold.version, results.run.revision, results.run.hides_test)
    key = ("verdict", state, *((system.pk, system.updated_at) for system in voters))
    return cache.get_or_compute(key, lambda: _weigh(results, voters, rows))


def _weigh(results: Results, voters: list[System], rows: Mask) -> Verdict:
    """The blend is fitted to the key itself. Its few coefficients cannot learn the key's mistakes."""
    verdict = Verdict(np.zeros(len(rows)), np.full(len(rows), NONE), np.zeros(len(rows)))
    if not any(results.answered(system)[rows].any() for system in voters):
        return verdict
    candidates = candidates_of(results, voters, rows, learnt_from=rows)
    probabilities = blend(candidates, with_other_labels=True).probabilities
    for_others = probabilities * ~candidates.gold
    rivals = candidates.best(for_others)
    answered = candidates.instances[rivals]
    verdict.for_key[answered] = candidates.total(probabilities * candidates.gold)[rivals]
    verdict.for_rival[answered] = for_others[rivals]
    verdict.rival[answered] = np.where(for_others[rivals] > 0, candidates.senses[rivals], NONE)
    return verdict
