"""A run that combines stored systems, built in or uploaded, with no retraining."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from accounts.models import User
from corpora.gold.history import splits_before_moves
from corpora.gold.revisions import resolve_revision
from corpora.models import Corpus
from ensemble.combiners import COMBINERS
from ensemble.combiners.weights import LEVELS
from ensemble.evaluation.folds import NO_FOLD
from ensemble.learning.fingerprint import library_versions
from ensemble.learning.recombine import combine_stored
from ensemble.models import CONSENSUS, Run, System
from ensemble.predictions.blocks import BlockWriter
from ensemble.runs.launching import finished_runs
from ensemble.runs.sources import Sources, SourceWord
from ensemble.runs.training import run_of
from ensemble.runs.words import plan_batches
from jobs import lifecycle
from jobs.kinds import Assignment, Commit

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
    noun = "systems" if len(chosen) > 1 else "system"
    label = f"{method.label} of {len(chosen)} {noun}"
    config = {"label": label, "combiner": combiner, "weight_level": weight_level, "systems": [s.name for s in chosen]}
    number = resolve_revision(corpus, revision)
    oldest = min((system.run.revision for system in chosen if system.run), default=number)
    if splits_before_moves(corpus.pk, min(oldest, number)).filter(revision__number__lte=max(oldest, number)).exists():
        raise ValidationError("A test split was set aside between these systems' training and now. Train again.")
    with lifecycle.starting("combination", corpus.folder) as job:
        optimistic = any(system.run.optimistic for system in chosen if system.run)
        run = corpus.runs.create(
            job=job, kind=Run.Kind.COMBINATION, author=author, config=config, revision=number, optimistic=optimistic
        )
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


def combine(task: Assignment) -> Commit:
    run = run_of(task.job)
    sources = Sources(run)
    words = [word for batch in plan_batches(run) for word in sources.words(batch.payload["lexelts"])]
    task.report(0.5, "Combining")
    combined = combine_stored(
        [each.word for each in words], [*sources.systems], run.config["combiner"], run.config["weight_level"]
    )
    run.analysis = {"summary": _describe(sources, words, combined.held_out), "missing": []}
    run.weights, run.versions = combined.weights, library_versions()

    def commit() -> None:
        run.save(update_fields=["analysis", "weights", "versions"])
        label = f"Consensus ({COMBINERS[run.config['combiner']].label})"
        system = run.systems.create(corpus=run.corpus, name=CONSENSUS, label=label, role=System.Role.CONSENSUS)
        writer = BlockWriter()
        for each in words:
            writer.add(each.lexelt, each.instances, each.senses, {system.pk: combined.answers[each.word.name]})
        writer.store()

    return commit


def _describe(sources: Sources, words: list[SourceWord], held_out: int) -> str:
    sentences = ["This combiner has no weights, so nothing was fitted."]
    if held_out:
        folds = f"run {sources.folds_from.pk}'s folds" if sources.folds_from else "five folds"
        sentences = [
            f"The weights were fitted on the systems' held-out answers for {held_out:,} training instances.",
            f"A training instance is answered with weights from the other four of {folds}.",
        ]
        trained = [each.word for each in words if (each.word.folds != NO_FOLD).any()]
        if lacking := [name for name in sources.systems if not all(name in word.inner for word in trained)]:
            sentences.append(
                f"The models behind the answers of {', '.join(lacking)} for those four saw its fold, "
                "so the cross-validated score may be a little high. Test scores are not affected."
            )
    if sources.silent_on_training:
        outcome = "is that of the others" if sources.answers_training else "cannot be measured"
        sentences.append(
            f"There are no answers for the training split from {', '.join(sources.silent_on_training)}, "
            f"so the combination's cross-validation {outcome}."
        )
    return " ".join(sentences)
