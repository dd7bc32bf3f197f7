"""A run that combines stored systems, built in or uploaded, with no retraining."""

from collections.abc import Iterator, Sequence

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from accounts.models import User
from corpora.gold import resolve_revision
from corpora.history import splits_before_moves
from corpora.models import Corpus, Instance
from ensemble import blocks
from ensemble.arrays import NONE
from ensemble.blocks import KEY, Keys, Predictions
from ensemble.combiners import COMBINERS
from ensemble.combiners.weights import LEVELS
from ensemble.evaluation.folds import NO_FOLD, assign_folds
from ensemble.learning.config import ConfigError
from ensemble.learning.fingerprint import library_versions
from ensemble.learning.output import Answers
from ensemble.learning.recombine import StoredWord, combine_stored
from ensemble.models import CONSENSUS, PredictionBlock, Run, System, TrainedWord
from ensemble.results import Results
from ensemble.runs import finished_runs
from ensemble.training import FOLD, record_scores, run_of
from jobs import lifecycle
from jobs.kinds import Assignment, Commit, JobKind, Stage, register

MAX_SYSTEMS = 200


def combinable(corpus: Corpus) -> QuerySet[System]:
    systems = corpus.systems.filter(run=None) | corpus.systems.filter(run__in=finished_runs(corpus))
    return systems.select_related("run").defer("run__weights")


def has_held_out(system: System) -> bool:
    """Whether it has answers for the training split, which a combiner may learn from."""
    return "train" in (system.run.scores if system.run else system.coverage)


def launch_combination(
    corpus: Corpus,
    author: User | None,
    systems: Sequence[int],
    combiner: str,
    weight_level: str = "interpolated",
    revision: str | int | None = None,
) -> Run:
    chosen = list(combinable(corpus).filter(pk__in=systems[: MAX_SYSTEMS + 1]))
    if not 0 < len(systems) <= MAX_SYSTEMS or len(chosen) != len(set(systems)):
        raise ValidationError(f"Choose from 1 to {MAX_SYSTEMS} systems, all of {corpus.name}.")
    if combiner not in COMBINERS or weight_level not in LEVELS:
        raise ValidationError(f"The combiners are {', '.join(COMBINERS)}; the levels, {', '.join(LEVELS)}.")
    method = COMBINERS[combiner]
    for system in chosen:
        if method.needs_distributions and not system.has_distribution:
            raise ValidationError(f"{method.label} needs distributions, and {system.label} gives none. Try a vote.")
        if method.learns and not has_held_out(system):
            raise ValidationError(
                f"{method.label} learns from held-out answers for the training split, and {system.label} has none. "
                "Export a run's folds and upload out-of-fold answers, or choose a combiner without weights."
            )
    label = f"{method.label} of {len(chosen)} system{'s' * (len(chosen) > 1)}"
    config = {"label": label, "combiner": combiner, "weight_level": weight_level, "systems": [s.name for s in chosen]}
    number = resolve_revision(corpus, revision)
    oldest = min((system.run.revision for system in chosen if system.run), default=number)
    if splits_before_moves(corpus.pk, min(oldest, number)).filter(revision__number__lte=max(oldest, number)).exists():
        raise ValidationError("A test split was set aside between these systems' training and now. Train again.")
    with lifecycle.starting(COMBINATION, corpus.folder) as job:
        run = corpus.runs.create(job=job, kind=Run.Kind.COMBINATION, author=author, config=config, revision=number)
        run.sources.set(chosen)
    return run


def vote_if_untrained(corpus: Corpus, author: User | None) -> None:
    """Reports belong to runs, so a corpus that has only uploaded answers gets a run: their vote."""
    uploaded = list(corpus.systems.filter(run=None).values_list("id", flat=True)[:MAX_SYSTEMS])
    latest = corpus.runs.first()
    if not corpus.runs.filter(kind=Run.Kind.TRAINING).exists() and not (
        latest and set(latest.sources.values_list("id", flat=True)) == set(uploaded)
    ):
        launch_combination(corpus, author, uploaded, "vote")


def _combine(task: Assignment) -> Commit:
    run = run_of(task.job)
    results = Results(run)
    sources, folds_from = results.group(), _run_with_folds(run)
    words = list(_stored_words(results, sources, folds_from))
    task.report(0.5, "Combining")
    combined = combine_stored(
        [word for word, *_ in words], [*sources], run.config["combiner"], run.config["weight_level"]
    )
    folds = f"run {folds_from.pk}'s folds" if folds_from else "five folds"
    summary = (
        f"The weights were fitted on the systems' held-out answers for {combined.held_out:,} training instances. "
        f"A training instance is answered with weights from the other four of {folds}; as the models behind those "
        "answers saw its fold, the cross-validated score may be a little high. Test scores are not affected."
        if combined.held_out
        else "This combiner has no weights, so nothing was fitted."
    )
    run.analysis, run.weights, run.versions = {"summary": summary, "missing": []}, combined.weights, library_versions()

    def commit() -> None:
        run.save(update_fields=["analysis", "weights", "versions"])
        label = f"Consensus ({COMBINERS[run.config['combiner']].label})"
        system = run.systems.create(corpus=run.corpus, name=CONSENSUS, label=label, role=System.Role.CONSENSUS)
        for word, lexelt, instances, senses in words:
            answers = combined.answers[word.name]
            blocks.store(
                Predictions.choosing(lexelt, instances, senses, answers.distribution, answers.best).blocks(system)
            )

    return commit


def _run_with_folds(run: Run) -> Run | None:
    """The run whose folds the held-out answers followed: a source's, or else the latest."""
    trained = finished_runs(run.corpus).filter(kind=Run.Kind.TRAINING)
    return trained.filter(systems__combined_in=run).first() or trained.first()


def _stored_words(
    results: Results, sources: dict[str, System], folds_from: Run | None
) -> Iterator[tuple[StoredWord, int, Keys, Keys]]:
    choices = results.choices(sources.values())
    training = results.in_split(Instance.Split.TRAIN) & results.labelled
    for key, lexelt in results.lexelts.items():
        rows = np.flatnonzero(results.rows.lexelts == key)
        instances = results.rows.instances[rows]
        stored = list(blocks.read(PredictionBlock.objects.filter(lexelt=key, system__in=sources.values())))
        gold = [results.gold.senses(row) if training[row] else () for row in rows.tolist()]
        used = {sense for _, block in stored for sense in block.senses.tolist()}.union(*gold)
        senses = sorted(used, key=lambda sense: results.senses[sense].name)
        column_of = {sense: column for column, sense in enumerate(senses)} | {NONE: NONE}
        distributions = {system.pk: np.zeros((len(rows), len(senses))) for system in sources.values()}
        for system, block in stored:
            columns = [column_of[sense] for sense in block.senses.tolist()]
            distributions[system][np.searchsorted(instances, block.instances)[:, None], columns] = block.distribution
        answers = {
            name: Answers(distributions[system.pk], np.array([column_of[sense] for sense in chosen[rows].tolist()]))
            for (name, system), chosen in zip(sources.items(), choices, strict=True)
        }
        named = tuple(tuple(results.senses[sense].name for sense in own) for own in gold)
        folds = _folds(folds_from, key, instances, named)
        word = StoredWord(lexelt.name, lexelt.pos, tuple(results.senses[s].name for s in senses), folds, named, answers)
        if senses:
            yield word, key, instances, np.array(senses, KEY)


def _folds(run: Run | None, lexelt: int, instances: Keys, gold: tuple[tuple[str, ...], ...]) -> Keys:
    ids = [f"{split}:{name}" for split, name in Instance.objects.filter(lexelt=lexelt).values_list("split", "name")]
    folds = np.array(assign_folds(ids, [bool(senses) for senses in gold], 0), np.int64)
    if run and (trained := TrainedWord.objects.filter(run=run, lexelt=lexelt).first()):
        theirs, known = np.full(len(instances), NO_FOLD), np.frombuffer(trained.instances, KEY)
        theirs[np.searchsorted(instances, known)] = np.frombuffer(trained.folds, FOLD)
        folds = np.where((folds != NO_FOLD) & (theirs != NO_FOLD), theirs, folds)
    return folds


COMBINATION = register(
    JobKind(
        "combination",
        (Stage("Combining", _combine, share=9), Stage("Scoring", record_scores)),
        user_errors=(ConfigError,),
    )
)
