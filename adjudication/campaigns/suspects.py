"""Labelled instances, by how strongly the held-out consensus, or on the test split all systems, contradict them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError

from adjudication.campaigns.key_errors import require_visible_key, verdict_on_key
from adjudication.models import Decision
from corpora.formats.parts.writers import json_line
from corpora.gold.history import splits_before_moves
from corpora.models import Instance, Sense, prefetch_text
from corpora.split_policy import MODEL_ADVICE
from corpora.text.arrays import Floats
from ensemble.evaluation.ranking import Verdict, highest_first, suspicion
from ensemble.models import Run
from ensemble.predictions.blocks import Keys
from ensemble.predictions.fields import in_groups
from ensemble.predictions.results import Results

_BATCH = 500


@dataclass(frozen=True)
class Suspect:
    instance: Instance
    gold: list[Sense]
    gold_probability: float | None
    sense: Sense | None
    """The consensus's answer or, on the test split, the likeliest sense but for the key's."""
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
    """For each row, how suspect its label is. It means nothing where there is no gold."""
    learned, gold, lexelts = results.in_split("train") & results.labelled, results.gold, results.rows.lexelts
    # Each gold set's senses in turn, with the set that each is of.
    owners = np.repeat(np.arange(len(gold.sets)), np.fromiter(map(len, gold.sets), int))
    keys, places = np.unique(np.fromiter(chain.from_iterable(gold.sets), int), return_inverse=True)
    uses = np.bincount(places, np.bincount(gold.set_of[learned], minlength=len(gold.sets))[owners])
    of_senses = np.array([results.senses[key].lexelt_id for key in keys[uses > 0].tolist()], int)
    senses = np.bincount(of_senses, minlength=lexelts.max(initial=0) + 1)
    sizes = np.bincount(lexelts[learned], minlength=len(senses))
    alone = results.labelled & ~np.isin(gold.set_of, owners[uses[places] > 1])
    confidence = np.where(results.learned, results.column(results.consensus).confidence, np.nan)
    unseen = alone / np.maximum(sizes[lexelts], 1)
    return suspicion(_label_probability(results), confidence, senses[lexelts], unseen)


def usual_split(results: Results) -> str:
    """Training, unless the corpus has nothing but a test set."""
    return "test" if results.scope("test").any() and not results.scope("train").any() else "train"


def rank_suspects(
    results: Results, word: str = "", pos: str = "", field: str = "", split: str = "", by: str = ""
) -> Keys:
    """The rows of a split's labelled instances, the likeliest wrong label first.

    A test split that was set aside here is left out, as it is judged blind and no model may choose from it.
    """
    split = split or usual_split(results)
    wanted = results.scope(split, word, pos, field) & results.labelled
    if split == "test":
        require_visible_key(results)
        set_aside = splits_before_moves(results.corpus.pk, 0).exclude(MODEL_ADVICE.where())
        wanted &= ~np.isin(results.rows.instances, list(set_aside.values_list("instance", flat=True)))
    return in_groups(results.corpus, by_suspicion(results, np.flatnonzero(wanted)), by)


def _are_in_test(results: Results, rows: Keys) -> bool:
    return bool(len(rows) and (results.rows.splits[rows] == "test").all())


def by_suspicion(results: Results, rows: Keys) -> Keys:
    """These rows, the likeliest wrong label first."""
    if _are_in_test(results, rows):
        return rows[highest_first(verdict_on_key(results).suspicion[rows])]
    if len(rows) and results.run.kind == Run.Kind.COMBINATION and not results.learned[rows].any():
        cause = f"Run {results.run.pk} combines systems that did not answer these instances. Choose a training run."
        raise ValidationError(cause)
    return rows[highest_first(suspicion_of(results)[rows])]


def _evidence(results: Results, rows: Keys) -> Verdict:
    """What speaks for each label and for another sense, in the split that these rows are of."""
    if _are_in_test(results, rows):
        return verdict_on_key(results)
    column = results.column(results.consensus)
    return Verdict(_label_probability(results), column.best, column.confidence)


def describe_suspects(results: Results, rows: Keys) -> list[Suspect]:
    return _describe(results, rows, _evidence(results, rows))


def _describe(results: Results, rows: Keys, evidence: Verdict) -> list[Suspect]:
    keys = results.rows.instances[rows].tolist()
    instances = Instance.objects.select_related("lexelt").prefetch_related(prefetch_text()).in_bulk(keys)
    decided = set(Decision.objects.filter(instance__in=keys, undone_by=None).values_list("instance", flat=True))
    suspects = []
    for row, key in zip(rows.tolist(), keys, strict=True):
        gold = [results.senses[sense] for sense in results.gold.senses(row)]
        best = results.senses.get(int(evidence.rival[row]))
        gold_probability = float(f"{evidence.for_key[row]:.6g}") if best or evidence.for_key[row] else None
        confidence = float(evidence.for_rival[row]) if best else None
        suspects.append(Suspect(instances[key], gold, gold_probability, best, confidence, key in decided))
    return suspects


def export_suspects(results: Results, rows: Keys) -> Iterator[str]:
    evidence = _evidence(results, rows)
    for start in range(0, len(rows), _BATCH):
        yield from (json_line(each.as_json()) for each in _describe(results, rows[start : start + _BATCH], evidence))
