"""A run that combines stored systems, built in or uploaded, with no retraining."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from accounts.models import User
from corpora.formats.parts.errors import counted
from corpora.gold.history import splits_before_moves
from corpora.gold.revisions import labels_at, lock, resolve_revision
from corpora.models import Corpus
from corpora.split_policy import EARLY_SCORES
from ensemble.combiners import COMBINERS
from ensemble.combiners.weights import LEVELS
from ensemble.evaluation.folds import NO_FOLD
from ensemble.learning.fingerprint import library_versions
from ensemble.learning.output import Answers
from ensemble.learning.recombine import combine_stored
from ensemble.models import CONSENSUS, Run, System
from ensemble.predictions import blocks
from ensemble.predictions.arrays import NONE
from ensemble.predictions.blocks import BlockWriter
from ensemble.predictions.results import Results
from ensemble.runs.blending import BLEND, BLEND_LABEL, WordAnswers, blend_sources
from ensemble.runs.launching import finished_runs, run_of
from ensemble.runs.sources import Sources, SourceWord
from ensemble.runs.words import plan_batches
from jobs import lifecycle
from jobs.kinds import Assignment, Commit

MAX_SYSTEMS = 200
_READING = "Reading the answers"
METHODS = {name: combiner.label for name, combiner in COMBINERS.items()} | {BLEND: BLEND_LABEL}
"""What a combination can be made by, with their labels."""

_Outcome = tuple[list[WordAnswers], list[dict[str, Any]], str]
"""The answers, the weights as a run keeps them, and a summary."""


def combinable(corpus: Corpus) -> QuerySet[System]:
    systems = corpus.systems.filter(run=None) | corpus.systems.filter(run__in=finished_runs(corpus))
    return systems.select_related("run").defer("run__weights")


def has_held_out(system: System) -> bool:
    """Whether it has answers for the training split, which a combiner may learn from."""
    if system.run:
        return "train" in system.run.scores
    # An instance that came unlabelled joins training when it gets gold.
    joined = labels_at(system.corpus.revision).filter(revision__corpus=system.corpus, instance__split="unlabelled")
    return "train" in system.coverage or ("unlabelled" in system.coverage and joined.exists())


@transaction.atomic
def launch_combination(
    corpus: Corpus,
    author: User | None,
    systems: Sequence[int],
    combiner: str = "",
    weight_level: str = "interpolated",
    revision: str | int | None = None,
    learn_on: str = "",
) -> Run:
    """`learn_on` is a field's filter, such as `set=semeval2007`: weights are fitted there, and scored elsewhere."""
    lock(corpus.pk)  # or a system could be deleted meanwhile
    chosen = list(combinable(corpus).filter(pk__in=systems[: MAX_SYSTEMS + 1]))
    if not 0 < len(systems) <= MAX_SYSTEMS or len(chosen) != len(set(systems)):
        raise ValidationError(f"Choose from 1 to {MAX_SYSTEMS} systems, all of {corpus.name}.")
    combiner = combiner or (BLEND if learn_on else "vote")
    if combiner not in METHODS or weight_level not in LEVELS:
        raise ValidationError(f"The combiners are {', '.join(METHODS)}; the levels, {', '.join(LEVELS)}.")
    _check_combiner(combiner, chosen, learn_on)
    number = resolve_revision(corpus, revision)
    noun = "systems" if len(chosen) > 1 else "system"
    label = f"{METHODS[combiner]} of {len(chosen)} {noun}"
    config = {"label": label, "combiner": combiner, "weight_level": weight_level, "systems": [s.name for s in chosen]}
    if combiner == BLEND:
        del config["weight_level"]
    if learn_on:
        config["learn_on"] = learn_on
    oldest = min((system.run.revision for system in chosen if system.run), default=number)
    if splits_before_moves(corpus.pk, min(oldest, number)).filter(revision__number__lte=max(oldest, number)).exists():
        raise ValidationError("A test split was set aside between these systems' training and now. Train again.")
    with lifecycle.starting("combination", corpus.folder) as job:
        optimistic = any(system.run.optimistic for system in chosen if system.run)
        run = corpus.runs.create(
            job=job, kind=Run.Kind.COMBINATION, author=author, config=config, revision=number, optimistic=optimistic
        )
        run.sources.set(chosen)
        if learn_on:
            _check_set(Results(run), chosen, learn_on)
    return run


def _check_combiner(combiner: str, systems: list[System], learn_on: str) -> None:
    if combiner == BLEND:
        if not learn_on:
            raise ValidationError(f"{BLEND_LABEL} needs a set to learn on, such as set=semeval2007.")
        return
    method = COMBINERS[combiner]
    if learn_on and not method.learns:
        raise ValidationError(f"{method.label} has no weights, so it has nothing to learn on {learn_on}.")
    for system in systems:
        if method.needs_distributions and not system.has_distribution:
            raise ValidationError(f"{method.label} needs distributions, and {system.label} gives none. Try a vote.")
        if method.needs_labels and not learn_on and not has_held_out(system):
            raise ValidationError(
                f"{method.label} learns from held-out answers for the training split, and {system.label} has none. "
                "Choose a set to learn on, export a run's folds and upload out-of-fold answers, "
                "or choose a combiner without weights."
            )


def _check_set(results: Results, systems: list[System], learn_on: str) -> None:
    """A refusal here rolls the run back."""
    if results.run.hides_test and not EARLY_SCORES.mask(results.rows.splits[results.learnt_on]).all():
        raise ValidationError(f"This corpus hides test scores, and weights learnt on {learn_on} would give them away.")
    labelled = results.learnt_on & results.labelled & results.scope()
    if not labelled.any():
        raise ValidationError(f"No instance of {learn_on} has gold, so there is nothing to learn from.")
    for system in systems:
        if not results.answered(system)[labelled].any():
            raise ValidationError(f"{system.label} has no answer for {learn_on}, so its weight cannot be learnt there.")
    if not any(results.answered(system)[~results.learnt_on].any() for system in systems):
        raise ValidationError(f"These systems answer nothing but {learn_on}, so nothing would be left to score.")


def vote_if_untrained(corpus: Corpus, author: User | None) -> None:
    """Reports belong to runs, so a corpus that has only uploaded answers gets a run: their vote."""
    uploaded = list(corpus.systems.filter(run=None).values_list("id", flat=True)[:MAX_SYSTEMS])
    if not uploaded or corpus.runs.filter(kind=Run.Kind.TRAINING).exists():
        return
    latest = corpus.runs.first()
    if latest is None or set(latest.sources.values_list("id", flat=True)) != set(uploaded):
        vote = launch_combination(corpus, author, uploaded, "vote")
        Run.objects.filter(pk=vote.pk).update(automatic=True)


def combine(task: Assignment) -> Commit:
    run = run_of(task.job)
    results, sources = Results(run), Sources(run)
    task.report(0.1, _READING)
    method = _blend if run.config["combiner"] == BLEND else _combine_by_word
    words, run.weights, summary = method(results, sources, task)
    if "joins" in run.config:
        _fall_back(words, System.objects.get(run=run.config["joins"], name=CONSENSUS))
    run.analysis, run.versions = {"summary": summary, "missing": []}, library_versions()
    if any(system.run and system.run.analysis.get("shipped_mapping") for system in sources.systems.values()):
        run.analysis["shipped_mapping"] = True
    if not sources.answers_training:
        run.analysis["skips_training"] = True

    def commit() -> None:
        run.save(update_fields=["analysis", "weights", "versions"])
        label = f"Consensus ({METHODS[run.config['combiner']]})"
        system = run.systems.create(corpus=run.corpus, name=CONSENSUS, label=label, role=System.Role.CONSENSUS)
        writer = BlockWriter()
        for each in words:
            writer.add(each.lexelt, each.instances, each.senses, {system.pk: each.answers})
        writer.store()

    return commit


def _fall_back(words: list[WordAnswers], consensus: System) -> None:
    """Where nobody answers, as for a word with no labels, keep the guess of the run that was joined."""
    unanswered = {word.lexelt: word for word in words if (word.answers.best == NONE).any()}
    for _, block in blocks.read(consensus.blocks.all()):
        if (word := unanswered.get(block.lexelt)) is None:
            continue
        column_of = {sense: column for column, sense in enumerate(word.senses.tolist())}
        for row in np.flatnonzero(word.answers.best == NONE).tolist():
            instance = int(word.instances[row])
            if guess := block.distribution_of(instance):
                word.answers.distribution[row, [column_of[sense] for sense in guess]] = [*guess.values()]
                word.answers.best[row] = column_of[int(block.answers_between(instance, instance)["sense"][0])]


def _blend(results: Results, sources: Sources, task: Assignment) -> _Outcome:
    blended = blend_sources(results, sources, task.report)
    weights = [{"combiner": BLEND, "level": "all", "scope": "", "weights": blended.weights}]
    return blended.words, weights, _describe_set(results.run, sources, blended.labels)


def _combine_by_word(results: Results, sources: Sources, task: Assignment) -> _Outcome:
    run = results.run
    # Systems that answer only a test set say nothing of most of a large corpus's words.
    answerable = set(results.rows.lexelts[sources.answerable].tolist())
    batches = [answerable.intersection(batch.payload["lexelts"]) for batch in plan_batches(run)]
    words, report = list[SourceWord](), task.part(0.1, 0.4)
    for number, lexelts in enumerate(batches):
        report(number / len(batches), _READING)
        if lexelts:
            words += sources.words(lexelts)
    combined = combine_stored(
        [each.word for each in words],
        [*sources.systems],
        run.config["combiner"],
        run.config["weight_level"],
        task.part(0.4, 0.95),
    )
    answered = []
    for each in words:
        own, kept = combined.answers[each.word.name], ~results.learnt_on[results.rows.of(each.instances)]
        answers = Answers(own.distribution[kept], own.best[kept])
        answered.append(WordAnswers(each.lexelt, each.instances[kept], each.senses, answers))
    if COMBINERS[run.config["combiner"]].only_calibrates:
        return answered, [], _describe_calibration(run, sources, combined.held_out)
    if "learn_on" in run.config:
        return answered, combined.weights, _describe_set(run, sources, combined.held_out)
    return answered, combined.weights, _describe(sources, words, combined.held_out)


def _describe_set(run: Run, sources: Sources, labels: int) -> str:
    fitted = f"The weights were fitted on {counted(labels, 'labelled instance')} of {run.config['learn_on']}."
    return " ".join([fitted, "The run neither answers that set nor is scored on it.", *_note_on_silent(sources)])


def _describe_calibration(run: Run, sources: Sources, labels: int) -> str:
    if "learn_on" in run.config:
        basis = f"{counted(labels, 'labelled instance')} of {run.config['learn_on']}, which the run leaves out"
    elif labels:
        basis = f"the systems' held-out answers for {counted(labels, 'training instance')}"
    else:
        basis = "other corpora and systems, so they are only rough. A set to learn on would mend that"
    return " ".join(
        [f"No label swayed the answers. The confidences were fitted on {basis}.", *_note_on_silent(sources)]
    )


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
    return " ".join([*sentences, *_note_on_silent(sources)])


def _note_on_silent(sources: Sources) -> list[str]:
    if not sources.silent_on_training:
        return []
    outcome = "is that of the others" if sources.answers_training else "cannot be measured"
    cause = f"There are no answers for the training split from {', '.join(sources.silent_on_training)}"
    return [f"{cause}, so the combination's cross-validation {outcome}."]
