"""Lets a model that is trained elsewhere join a run: the data to train it on, and the run that then includes it."""

from collections.abc import Iterator, Sequence

from django.core.exceptions import ValidationError
from django.db import transaction

from accounts.models import User
from corpora.batches import instance_batches, require_not_deleted
from corpora.browse import split_of
from corpora.formats.parts.writers import json_line
from corpora.gold.history import as_of, splits_before_moves
from corpora.gold.revisions import gold_of
from corpora.models import Instance, Sense, prefetch_text
from ensemble.models import Run
from ensemble.predictions.blocks import folds_by_instance
from ensemble.predictions.results import require_finished
from ensemble.runs.combining import launch_combination


def _trained_run(run: Run) -> Run:
    """The run itself, or the one that it was made from by joining."""
    require_finished(run)
    if "joins" in run.config:
        return run.corpus.runs.get(pk=run.config["joins"])
    if run.kind != Run.Kind.TRAINING:
        raise ValidationError(f"Run {run.pk} has no folds of its own. Choose a training run.")
    return run


def export_dataset(run: Run) -> Iterator[str]:
    """The run's instances as JSON Lines. Only those that it trained on have their gold, and a fold."""
    trained = _trained_run(run)
    added = Instance.objects.filter(lexelt__corpus=run.corpus, split="test", added__gt=trained.revision)
    if added.exists() or splits_before_moves(run.corpus_id, trained.revision).exists():
        cause = f"The test split has changed since run {trained.pk}, whose folds may now hold test sentences."
        raise ValidationError(f"{cause} Train again.", code="conflict")
    return _dataset_lines(trained)


def _dataset_lines(run: Run) -> Iterator[str]:
    fold_of: dict[int, int] = {}
    for keys, folds in run.words.values_list("instances", "folds"):
        fold_of |= folds_by_instance(keys, folds)
    for batch in instance_batches(run.corpus):
        instances = as_of(batch.select_related("lexelt").prefetch_related(prefetch_text()), run.corpus_id, run.revision)
        gold = gold_of(batch, run.revision)
        candidates = _inventories(run, {instance.lexelt_id for instance in instances})
        for instance in instances:
            if instance.excluded:
                continue
            is_trained_on = instance.pk in fold_of
            yield json_line(
                {
                    "instance": instance.pk,
                    "lexelt": instance.lexelt.name,
                    "id": instance.name,
                    "split": split_of(instance, instance.pk in gold),
                    "document": instance.document,
                    "context": instance.text,
                    "spans": instance.spans,
                    "candidates": candidates[instance.lexelt_id],
                    "fold": fold_of[instance.pk] + 1 if is_trained_on else None,
                    "gold": [sense.name for sense in gold[instance.pk]] if is_trained_on else [],
                }
            )
    require_not_deleted(run.corpus, run)


def _inventories(run: Run, lexelts: set[int]) -> dict[int, list[str]]:
    """Each word's listed senses in the inventory's order. One known only from labels would give those labels away."""
    senses = as_of(Sense.objects.filter(lexelt__in=lexelts), run.corpus_id, run.revision)
    listed: dict[int, list[str]] = {lexelt: [] for lexelt in lexelts}
    for sense in sorted(senses, key=lambda sense: (sense.rank is None, sense.rank or 0, sense.name)):
        if sense.origin == Sense.Origin.INVENTORY and not sense.retired:
            listed[sense.lexelt_id].append(sense.name)
    return listed


@transaction.atomic
def launch_joining(run: Run, author: User | None, systems: Sequence[int], combiner: str = "") -> Run:
    """A combination of the run's members and these uploaded systems, by default with the run's own combiner."""
    trained = _trained_run(run)
    joining = list(run.corpus.systems.filter(run=None, pk__in=systems))
    if not systems or len(joining) != len(set(systems)):
        raise ValidationError(f"Choose one or more uploaded systems of {run.corpus.name}.")
    if run == trained:
        members = list(run.systems.filter(votes=True).exclude(name__in=run.config.get("uncombined", ())))
    else:
        members = list(run.sources.all())
    joined = launch_combination(
        run.corpus,
        author,
        sorted({system.pk for system in [*members, *joining]}),
        combiner or run.config.get("consensus") or run.config["combiner"],
        run.config.get("weight_level", "interpolated"),
        run.revision,
    )
    added = joined.sources.filter(run=None).values_list("name", flat=True)
    joined.config |= {"joins": trained.pk, "label": f"{trained.title} with {', '.join(added)}"}
    joined.save(update_fields=["config"])
    return joined
