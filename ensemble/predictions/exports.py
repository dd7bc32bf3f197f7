"""A system's predictions, and a run's folds, as streams of lines."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery, TextField
from django.db.models.functions import Coalesce
from rest_framework import serializers

from corpora.batches import BATCH_SIZE, instance_batches, require_not_deleted
from corpora.fields import FILTER_HELP, choose
from corpora.formats.answers import answer_line, write_answer
from corpora.formats.parts.writers import csv_line, json_line
from corpora.formats.records import SPLITS
from corpora.gold.history import splits_before_moves
from corpora.gold.revisions import labels_at
from corpora.models import Instance
from ensemble.models import CONSENSUS, PredictionBlock, Run, System
from ensemble.predictions import reach
from ensemble.predictions.arrays import NONE
from ensemble.predictions.blocks import ANSWER, KEY, Keys, Predictions, folds_by_instance, significant
from ensemble.predictions.late import can_answer_late, note_on_late
from ensemble.predictions.results import Results, Votes

FORMATS = ("key", "csv", "jsonl")
ALL = "all"


class ExportSerializer(serializers.Serializer[Any]):
    system = serializers.CharField(default=CONSENSUS)
    split = serializers.ChoiceField([*SPLITS, ALL], default="test", help_text="A key is for one split.")
    field = serializers.CharField(required=False, max_length=320, help_text=FILTER_HELP)
    format = serializers.ChoiceField(FORMATS, default="key")
    min_confidence = serializers.FloatField(default=0, min_value=0, max_value=1, help_text="Abstain below this.")
    min_agreeing = serializers.IntegerField(
        default=0, min_value=0, max_value=1000, help_text="Abstain where fewer members agree with the consensus."
    )
    partial = serializers.BooleanField(  # type: ignore[assignment]
        default=False, help_text="Write a key even if it lacks instances that were added after the system answered."
    )


@dataclass
class Prediction:
    instance: int
    lexelt: str
    id: str
    split: str
    sense: str | None = None
    confidence: float | None = None
    weights: tuple[tuple[str, float], ...] = ()
    """What is scored: the one sense, or several where an answer file spread its weight."""
    distribution: dict[str, float] | None = None
    guessed: bool = False
    rationale: str | None = None
    """None for a system that gives none."""

    def as_json(self) -> dict[str, Any]:
        fields = vars(self).copy()
        del fields["weights"]
        if self.rationale is None:
            del fields["rationale"]
        return fields


class _Batch(NamedTuple):
    """Some instances of a split, word by word."""

    keys: Keys
    lexelts: Keys
    split: str


def export_predictions(
    results: Results,
    system: str,
    split: str,
    format: str,
    min_confidence: float = 0,
    min_agreeing: int = 0,
    tally: Counter[bool] | None = None,
    field: str = "",
    partial: bool = False,
) -> Iterator[str]:
    """Below either threshold the system abstains. A request that would give no answer is refused before the first line.

    So is a key that would lack instances which the system predates, unless it may be `partial`.
    Answers are read a batch of instances at a time.
    `tally` counts the instances written, by whether they were answered.
    """
    if split == ALL and format == "key":
        raise ValidationError("A key does not say its lines' split. Choose one split, or another format.")
    chosen, batches = results.system(system), list(_batches(results, split, field))
    if not batches:
        wanted = f"{split} instances of {field}" if field else f"{split} instances"
        raise ValidationError(f"{results.corpus.name} has no {wanted}. Choose another split.")
    if not any(_has_answers(chosen, batch) for batch in batches):
        raise ValidationError(_why_unanswered(results, chosen, split), code="conflict")
    if format == "key" and not partial:
        _require_whole(results, chosen, split, field)

    explains = format != "key" and chosen.rationales.exists()

    def predictions() -> Iterator[Prediction]:
        words = dict(results.corpus.lexelts.values_list("id", "name"))
        for batch in batches:
            keys, lexelts, names = batch.keys, batch.lexelts.tolist(), _names(batch)
            answers = _answers(results, chosen, lexelts, keys, format)
            if min_agreeing:
                agreed = set(keys[_votes(results, lexelts, keys).agreeing >= min_agreeing].tolist())
                answers = {key: answer for key, answer in answers.items() if key in agreed}
            confident = {key: answer for key, answer in answers.items() if answer["confidence"] >= min_confidence}
            rationales = _rationales(chosen, keys) if explains else {}
            for key, lexelt in zip(keys.tolist(), lexelts, strict=True):
                if tally is not None:
                    tally[key in confident] += 1
                yield Prediction(
                    key, words[lexelt], names[key], batch.split, rationale=rationales.get(key), **confident.get(key, {})
                )
        require_not_deleted(results.corpus, chosen)

    lines = _lines(predictions(), format, explains)
    if (first_line := next(lines, None)) is None:
        raise ValidationError(f"No {split} answer of {chosen.label} meets the thresholds, so the file would be empty.")
    return chain([first_line], lines)


def _require_whole(results: Results, system: System, split: str, field: str) -> None:
    """A key has no line for an instance that was never asked about, and a scorer would count it as missed."""
    lacking = results.scope(split, field=field) & ~results.asked_of(system)
    if system.run and (count := int((lacking & reach.learnt_on(results.corpus, system.run)).sum())):
        cause = f"{system.label} learnt on {count:,} of the {split} instances, so its key would lack them."
        raise ValidationError(f"{cause} Choose a field, or ask for a partial key with the option partial.", "conflict")
    if count := int(lacking.sum()):
        cause = f"{system.label} predates {count:,} of the {split} instances, so its key would lack them."
        can_answer = system.run_id == results.run.pk and can_answer_late(results)
        remedy = "Have the run answer them" if can_answer else "Use a newer run or system"
        raise ValidationError(f"{cause} {remedy}, or ask for a partial key with the option partial.", code="conflict")


def _has_answers(system: System, batch: _Batch) -> bool:
    stored = _blocks([system], batch.lexelts.tolist(), batch.keys).values_list("answers", flat=True)
    return bool(np.isin(batch.keys, np.frombuffer(b"".join(stored), ANSWER)["instance"]).any())


def _why_unanswered(results: Results, system: System, split: str) -> str:
    cause = f"{system.label} has answered none of the {split} instances, so there is nothing to export."
    if system.run_id != results.run.pk or split == ALL or results.in_split(split).any():
        return cause
    if can_answer_late(results):
        return f"{note_on_late(results)} Have it answer them: on its page, by POST to its answer/, or with answer_new."
    return note_on_late(results)


def _batches(results: Results, split: str, field: str) -> Iterator[_Batch]:
    """The instances that `Results.scope` marks, split by split."""
    for each in SPLITS if split == ALL else [split]:
        yield from _split_batches(results, each, field)


def _split_batches(results: Results, split: str, field: str) -> Iterator[_Batch]:
    labelled = Exists(labels_at(results.revision).filter(instance=OuterRef("pk")))
    included = Q(excluded=False) | labelled if results.run.shows_scores(split) else Q(excluded=False)
    wanted = {
        "train": Q(known="train") & included | Q(known="unlabelled") & labelled,
        "test": Q(known="test") & included,
        "unlabelled": Q(known="unlabelled", excluded=False) & ~labelled,
    }[split]
    if field:
        wanted &= choose(results.corpus, field).in_query()
    moved = splits_before_moves(results.corpus.pk, results.run.revision).filter(instance=OuterRef("pk"))
    known = Coalesce(Subquery(moved.values("had")[:1]), "split", output_field=TextField())
    instances = Instance.objects.filter(lexelt__corpus=results.corpus).alias(known=known).filter(wanted)
    found = np.fromiter(instances.order_by("lexelt_id", "id").values_list("id", "lexelt").iterator(), (KEY, 2))
    for start in range(0, len(found), BATCH_SIZE):
        keys, lexelts = found[start : start + BATCH_SIZE].T
        yield _Batch(keys, lexelts, split)


def _names(batch: _Batch) -> dict[int, str]:
    """The ids of its instances, and perhaps of others between them: a range is far quicker to ask for than a list."""
    between = Q(pk__range=(int(batch.keys.min()), int(batch.keys.max())), lexelt__in=set(batch.lexelts.tolist()))
    return dict(Instance.objects.filter(between).order_by().values_list("id", "name"))


def _blocks(systems: Iterable[System], lexelts: Iterable[int], keys: Keys) -> QuerySet[PredictionBlock]:
    return PredictionBlock.objects.filter(
        system__in=systems, lexelt__in=set(lexelts), first__lte=keys.max(), last__gte=keys.min()
    )


def _votes(results: Results, lexelts: Iterable[int], keys: Keys) -> Votes:
    """`Results.votes` for these instances alone."""
    systems = [results.consensus, *results.group().values()]
    stored = defaultdict(list)
    for system_key, data in _blocks(systems, lexelts, keys).values_list("system", "answers"):
        stored[system_key].append(data)
    chosen = np.full((len(systems), len(keys)), NONE)
    for place, system in enumerate(systems):
        answers = np.frombuffer(b"".join(stored[system.pk]), ANSWER)
        _, rows, firsts = np.intersect1d(keys, answers["instance"], return_indices=True)
        chosen[place, rows] = answers["sense"][firsts]
    return Votes.of(chosen[1:], chosen[0])


def _answers(
    results: Results, system: System, lexelts: Collection[int], keys: Keys, format: str = "jsonl"
) -> dict[int, dict[str, Any]]:
    """By instance key, the fields of a prediction from `sense` on that the format has. An abstention is absent."""
    found, senses = {}, results.senses
    guessed = set()
    if format != "key" and system.run and system.name == CONSENSUS:
        own = results if system.run_id == results.run.pk else Results(system.run)
        guessed = set(keys[_votes(own, lexelts, keys).silent].tolist())
    for block in map(Predictions.from_block, _blocks([system], lexelts, keys)):
        wanted = block.answers[np.isin(block.answers["instance"], keys)].tolist()
        distributions = _distributions(results, block, keys) if format == "jsonl" else {}
        for key, own_answers in groupby(wanted, itemgetter(0)):
            answers = list(own_answers)
            weights = tuple((senses[sense].name, weight) for _, sense, weight, _, _ in answers)
            found[key] = {
                "sense": weights[0][0],
                "confidence": answers[0][3],
                "weights": weights,
                "guessed": key in guessed,
            }
            if format == "jsonl":
                found[key]["distribution"] = distributions[key]
    return found


def _distributions(results: Results, block: Predictions, keys: Keys) -> dict[int, dict[str, float]]:
    """By instance key and sense name, for those of the block's instances that are among the keys."""
    names = [results.senses[sense].name for sense in block.senses.tolist()]
    rows = np.isin(block.instances, keys)
    pairs = zip(block.instances[rows].tolist(), significant(block.distribution[rows]).tolist(), strict=True)
    return {key: {name: p for name, p in zip(names, row, strict=True) if p} for key, row in pairs}


def _rationales(system: System, keys: Keys) -> dict[int, str]:
    """By instance key, with an empty one where the system gave none."""
    found = system.rationales.filter(instance__gte=int(keys.min()), instance__lte=int(keys.max()))
    return dict.fromkeys(keys.tolist(), "") | dict(found.values_list("instance", "text"))


def predictions_at(results: Results, system: System, rows: Keys) -> list[Prediction]:
    """For ascending rows."""
    if not len(rows):
        return []
    keys, lexelts = results.rows.instances[rows], results.rows.lexelts[rows].tolist()
    names = dict(Instance.objects.filter(pk__in=keys.tolist()).values_list("id", "name"))
    splits = np.where(results.scope("train")[rows], "train", results.rows.splits[rows]).tolist()
    answers = _answers(results, system, lexelts, keys)
    rationales = _rationales(system, keys) if system.rationales.exists() else {}
    return [
        Prediction(
            key, results.lexelts[lexelt].name, names[key], split, rationale=rationales.get(key), **answers.get(key, {})
        )
        for key, lexelt, split in zip(keys.tolist(), lexelts, splits, strict=True)
    ]


def _lines(predictions: Iterator[Prediction], format: str, explains: bool) -> Iterator[str]:
    if format == "jsonl":
        yield from (json_line(prediction.as_json()) for prediction in predictions)
    elif format == "csv":
        columns = ["lexelt", "id", "split", "sense", "confidence", "guessed"]
        if explains:
            columns.append("rationale")
        yield csv_line(columns)
        yield from (csv_line(getattr(prediction, name) for name in columns) for prediction in predictions)
    else:
        yield from (_key_line(prediction) for prediction in predictions if prediction.weights)


def _key_line(prediction: Prediction) -> str:
    if len(prediction.weights) == 1 and prediction.weights[0][1] == 1 and prediction.sense:
        return write_answer(prediction.lexelt, prediction.id, [prediction.sense])
    weighted = (f"{sense}/{weight:.10g}" for sense, weight in prediction.weights)
    return answer_line(prediction.lexelt, prediction.id, weighted)


def export_folds(run: Run) -> Iterator[str]:
    if run.kind != Run.Kind.TRAINING:
        raise ValidationError("Only a training run has folds.")
    return _fold_lines(run)


def _fold_lines(run: Run) -> Iterator[str]:
    yield csv_line(["lexelt", "id", "fold"])
    fold_of: dict[int, int] = {}
    for instances, folds in run.words.values_list("instances", "folds"):
        fold_of |= folds_by_instance(instances, folds)
    for batch in instance_batches(run.corpus):
        for key, word, name in batch.values_list("id", "lexelt__name", "name"):
            if key in fold_of:
                yield csv_line([word, name, fold_of[key] + 1])
    require_not_deleted(run.corpus, run)
