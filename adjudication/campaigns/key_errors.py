"""What the systems that answered the test split say against its key."""

import numpy as np
from django.core.exceptions import ValidationError

from ensemble.evaluation.ranking import Ballot, Verdict, weigh_against_key
from ensemble.models import Run, System
from ensemble.predictions import arrays
from ensemble.predictions.results import Results


def require_visible_key(results: Results) -> None:
    """A list of the instances on which systems contradict the key would give their scores away."""
    if results.run.hides_test:
        raise ValidationError("This corpus hides test scores, and so the test key's suspects, until a run is final.")


def verdict_on_key(results: Results) -> Verdict:
    """The vote of the uploaded systems and the run.

    A training run's members have much in common, so they vote once, through their consensus's probabilities.
    """
    rows = results.scope("test") & results.labelled
    is_trained = results.run.kind == Run.Kind.TRAINING
    voters = results.answering(results.group("uploaded" if is_trained else "both"), rows)
    ballots = [_answers(results, system, rows) for system in voters.values()]
    if is_trained:
        ballots.append(_probabilities(results, rows & results.learned))
    return weigh_against_key(ballots, len(rows))


def _answers(results: Results, system: System, rows: arrays.Mask) -> Ballot:
    column, credit = results.column(system), results.credit(system)
    credits = arrays.credits_against(results.corpus, results.gold, "fine", lambda: results.senses)
    against = rows[column.rows] & (credits.of(results.gold.set_of[column.rows], column.senses) == 0)
    rivals = column.rows[against], column.senses[against], column.weights[against]
    return Ballot(credit.score(rows).precision, credit.earned * rows, *rivals)


def _probabilities(results: Results, rows: arrays.Mask) -> Ballot:
    system = results.consensus
    column, credit = results.column(system), results.credit(system)
    against = np.flatnonzero(rows & ~credit.right)
    for_key = results.gold_probabilities([system])[system.pk] * rows
    return Ballot(credit.score(rows).precision, for_key, against, column.best[against], column.confidence[against])
