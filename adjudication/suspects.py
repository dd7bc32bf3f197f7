"""Labelled instances, by how strongly the held-out consensus contradicts their label."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from adjudication.models import Decision
from corpora.formats.writers import json_line
from corpora.models import Instance, Sense
from ensemble.arrays import Floats
from ensemble.blocks import Keys
from ensemble.evaluation.ranking import highest_first, suspicion
from ensemble.results import Results

_BATCH = 500


@dataclass(frozen=True)
class Suspect:
    instance: Instance
    gold: list[Sense]
    gold_probability: float | None
    sense: Sense | None
    """The consensus's answer."""
    confidence: float | None
    adjudicated: bool

    def as_json(self) -> dict[str, Any]:
        return {
            "lexelt": self.instance.lexelt.name,
            "id": self.instance.name,
            "senses": [sense.name for sense in self.gold],
            "sense": self.sense and self.sense.name,
            "confidence": self.confidence,
            "gold_probability": self.gold_probability,
            "adjudicated": self.adjudicated,
            "context": self.instance.text,
            "spans": self.instance.spans,
        }


def _label_probability(results: Results) -> Floats:
    return results.gold_probabilities([results.consensus])[results.consensus.pk]


def suspicion_of(results: Results) -> Floats:
    """By row. It means nothing where there is no gold."""
    in_use = defaultdict(set)
    for number in np.unique(results.gold.set_of[results.in_split("train") & results.labelled]).tolist():
        for sense in results.gold.sets[number]:
            in_use[results.senses[sense].lexelt_id].add(sense)
    senses = np.array([len(in_use[lexelt]) for lexelt in results.rows.lexelts.tolist()])
    return suspicion(_label_probability(results), results.column(results.consensus).confidence, senses)


def rank_suspects(results: Results, word: str = "", pos: str = "") -> Keys:
    """The rows of the labelled training instances, the likeliest wrong label first."""
    rows = np.flatnonzero(results.scope("train", word, pos) & results.labelled)
    return rows[highest_first(suspicion_of(results)[rows])]


def describe_suspects(results: Results, rows: Keys) -> list[Suspect]:
    keys = results.rows.instances[rows].tolist()
    instances = Instance.objects.select_related("lexelt").defer("tags").in_bulk(keys)
    decided = set(Decision.objects.filter(instance__in=keys, undone_by=None).values_list("instance", flat=True))
    column, of_label = results.column(results.consensus), _label_probability(results)
    return [
        Suspect(
            instances[key],
            [results.senses[sense] for sense in results.gold.senses(row)],
            float(f"{of_label[row]:.6g}") if (best := results.senses.get(int(column.best[row]))) else None,
            best,
            float(column.confidence[row]) if best else None,
            key in decided,
        )
        for row, key in zip(rows.tolist(), keys, strict=True)
    ]


def export_suspects(results: Results, rows: Keys) -> Iterator[str]:
    for start in range(0, len(rows), _BATCH):
        yield from (json_line(each.as_json()) for each in describe_suspects(results, rows[start : start + _BATCH]))
