"""A system's predictions, and a run's folds, as streams of lines."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from rest_framework import serializers

from corpora.formats.answers import answer_line, write_answer
from corpora.formats.records import SPLITS
from corpora.formats.writers import csv_line, json_line
from corpora.models import Instance, Lexelt, Sense
from ensemble.arrays import Mask
from ensemble.blocks import KEY, Keys, Predictions
from ensemble.models import CONSENSUS, PredictionBlock, Run, System
from ensemble.results import Results
from ensemble.training import FOLD

FORMATS = ("key", "csv", "jsonl")


class ExportSerializer(serializers.Serializer[Any]):
    system = serializers.CharField(default=CONSENSUS)
    split = serializers.ChoiceField(SPLITS, default="test")
    format = serializers.ChoiceField(FORMATS, default="key")
    min_confidence = serializers.FloatField(default=0, min_value=0, max_value=1, help_text="Abstain below this.")
    min_agreeing = serializers.IntegerField(
        default=0, min_value=0, max_value=1000, help_text="Abstain where fewer members agree with the consensus."
    )


@dataclass(frozen=True)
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

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "weights"}


def export_predictions(
    results: Results, system: str, split: str, format: str, min_confidence: float = 0, min_agreeing: int = 0
) -> Iterator[str]:
    """Below either threshold the system abstains. A request that cannot be met is refused before the first line."""
    chosen, rows = results.system(system), results.in_split(split)
    if not rows.any():
        raise ValidationError(f"{results.corpus.name} has no {split} instances. Choose another split.")
    answered = results.column(chosen).confidence >= min_confidence
    if min_agreeing:
        answered &= results.votes().agreeing >= min_agreeing
    return _lines(_in_batches(results, chosen, np.flatnonzero(rows), answered), format)


def _in_batches(results: Results, system: System, rows: Keys, answered: Mask) -> Iterator[Prediction]:
    for start in range(0, len(rows), 900):
        yield from predictions_at(results, system, rows[start : start + 900], answered)


def predictions_at(results: Results, system: System, rows: Keys, answered: Mask | None = None) -> list[Prediction]:
    """For ascending rows."""
    if not len(rows):
        return []
    keys, lexelts = results.rows.instances[rows].tolist(), results.rows.lexelts[rows].tolist()
    names = {
        key: (name, split)
        for key, name, split in Instance.objects.filter(pk__in=keys).values_list("id", "name", "split")
    }
    stored = PredictionBlock.objects.filter(
        system=system, lexelt__in={*lexelts}, first__lte=keys[-1], last__gte=keys[0]
    )
    block_of = {key: block for block in map(Predictions.from_block, stored) for key in block.instances.tolist()}
    predictions = []
    for row, key, lexelt in zip(rows.tolist(), keys, lexelts, strict=True):
        block = block_of.get(key) if answered is None or answered[row] else None
        answer = _answer(block, key, results.senses) if block else ()
        predictions.append(Prediction(key, results.lexelts[lexelt].name, *names[key], *answer))
    return predictions


def _answer(block: Predictions, instance: int, senses: dict[int, Sense]) -> tuple[Any, ...]:
    answers = block.answers_between(instance, instance).tolist()
    if not answers:
        return ()
    weights = tuple((senses[sense].name, weight) for _, sense, weight, _, _ in answers)
    distribution = {senses[sense].name: p for sense, p in block.distribution_of(instance).items()}
    return weights[0][0], answers[0][3], weights, distribution


def _lines(predictions: Iterator[Prediction], format: str) -> Iterator[str]:
    if format == "jsonl":
        yield from (json_line(prediction.as_json()) for prediction in predictions)
    elif format == "csv":
        yield csv_line(["lexelt", "id", "split", "sense", "confidence"])
        yield from (csv_line([p.lexelt, p.id, p.split, p.sense, p.confidence]) for p in predictions)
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
    for word in run.words.all():
        lexelt = Lexelt.objects.get(pk=word.lexelt_id)
        names = dict(lexelt.instances.values_list("id", "name"))
        folds = zip(np.frombuffer(word.instances, KEY).tolist(), np.frombuffer(word.folds, FOLD).tolist(), strict=True)
        yield from (csv_line([lexelt.name, names[key], fold + 1]) for key, fold in folds if fold >= 0)
