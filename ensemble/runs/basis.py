"""Lets a run on a large corpus build on an earlier one.

Every label bears a little on the mapping and on the combiners' weights, and so on every answer. Until enough labels
have changed to matter, a run keeps both, and then only the words that changed have to be answered again.
"""

import hashlib
from collections.abc import Collection

from django.db import connection
from django.db.models import Max

from corpora.models import Amendment, Instance, Label
from ensemble.learning.config import Config
from ensemble.learning.fingerprint import learner_identity
from ensemble.models import PredictionBlock, Run, TrainedWord
from ensemble.runs.launching import finished_runs

MOST_CHANGED = 0.01
"""Of the labels."""
_WORDS_A_QUERY = 900


def learning_fingerprint(run: Run) -> str:
    """Of all that the mapping and the weights depend on, but for the labels."""
    instances = Instance.objects.filter(lexelt__corpus=run.corpus_id).aggregate(Max("id"))
    amendments = Amendment.objects.filter(revision__corpus=run.corpus_id, revision__number__lte=run.revision)
    imports = run.corpus.revisions.filter(number__lte=run.revision, source="import").aggregate(Max("number"))
    learner = learner_identity(Config.from_dict(run.config), run.corpus.language)
    facts = (learner, run.by_sentence, instances, amendments.aggregate(Max("id")), imports)
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def find_basis(run: Run) -> Run | None:
    """The latest run whose mapping and weights this one may keep."""
    alike = finished_runs(run.corpus).filter(learnt_with=run.learnt_with, revision__lte=run.revision)
    if not (earlier := alike.first()):
        return None
    labels = Label.objects.filter(revision__corpus=run.corpus_id, number__lte=run.revision)
    changed = labels.filter(number__gt=earlier.learnt_at).count()
    return earlier if changed <= MOST_CHANGED * labels.count() else None


def unchanged(run: Run, words: Collection[TrainedWord]) -> set[int]:
    """The lexelts of those of the run's words that its basis has answered from the same data."""
    if run.basis_id is None:
        return set()
    same = TrainedWord.objects.filter(run=run.basis_id, lexelt__in=[word.lexelt_id for word in words])
    theirs = dict(same.values_list("lexelt", "fingerprint"))
    return {word.lexelt_id for word in words if theirs.get(word.lexelt_id) == word.fingerprint}


def copy_answers(run: Run, lexelts: Collection[int]) -> None:
    """Give the run's systems what those of its basis answered for these words, without reading it."""
    if not lexelts or run.basis_id is None:
        return
    # The lock keeps the basis from being deleted meanwhile. If it is gone, the unit fails and can be retried.
    basis = Run.objects.select_for_update().only("id").get(pk=run.basis_id, corpus=run.corpus_id)
    theirs = dict(basis.systems.values_list("name", "id"))
    table, quote = PredictionBlock._meta.db_table, connection.ops.quote_name
    columns = ", ".join(map(quote, ("lexelt_id", "first", "last", "answers", "instances", "senses", "distribution")))
    keys = sorted(lexelts)
    with connection.cursor() as cursor:
        for name, system in run.systems.filter(name__in=theirs).values_list("name", "id"):
            for start in range(0, len(keys), _WORDS_A_QUERY):
                some = keys[start : start + _WORDS_A_QUERY]
                cursor.execute(
                    f"INSERT INTO {table} (system_id, {columns}) SELECT %s, {columns} FROM {table} "
                    f"WHERE system_id = %s AND lexelt_id IN ({', '.join(['%s'] * len(some))})",
                    [system, theirs[name], *some],
                )
