"""The votes and estimates as a stream of lines."""

import json
from collections.abc import Iterator
from typing import Any

from django.core.exceptions import ValidationError

from adjudication.answers import NOT_THIS_WORD
from adjudication.estimates.labels import ANOTHER_WORD, soft_labels
from corpora.formats.parts.writers import csv_line, json_line
from corpora.gold.revisions import labels_at
from corpora.models import Corpus, Instance, Sense

_DIGITS = 6


def export_labels(corpus: Corpus, format: str = "csv", split: str = "", blind: bool = False) -> Iterator[str]:
    """A line for each judged instance. In CSV, `votes` and `estimate` are JSON.

    It refuses an export that would hold no instance, as a program would take it for a whole one.
    """
    records = _records(corpus, split, blind)
    if not records:
        wanted = f"{split} instance" if split else "instance"
        raise ValidationError(
            f"No {wanted} of {corpus.name} has a judgement that counts, so there is nothing to export."
        )
    return _csv(records) if format == "csv" else map(json_line, records)


def _records(corpus: Corpus, split: str, blind: bool) -> list[dict[str, Any]]:
    """They say their `split` only where two of them could not otherwise be told apart."""
    labels = soft_labels(corpus, blind)
    names = dict(Sense.objects.filter(lexelt__corpus=corpus).values_list("id", "name")) | {ANOTHER_WORD: NOT_THIS_WORD}
    instances = _instances(corpus)

    def named(weights: dict[int, float]) -> dict[str, float]:
        rounded = {names[sense]: round(weight, _DIGITS) for sense, weight in weights.items()}
        return {name: int(weight) if weight.is_integer() else weight for name, weight in rounded.items() if weight}

    records = []
    for label in labels:
        word, id, own_split = instances[label.instance]
        if split in ("", own_split):
            votes, estimate = named(label.votes), named(label.estimate)
            records.append({"lexelt": word, "id": id, "votes": votes, "estimate": estimate, "split": own_split})
    if len({(record["lexelt"], record["id"]) for record in records}) == len(records):
        for record in records:
            del record["split"]
    return records


def _instances(corpus: Corpus) -> dict[int, tuple[str, str, str]]:
    """Each judged one's word, id and split. As in any export, an unlabelled one that has gold is in training."""
    judged = Instance.objects.filter(lexelt__corpus=corpus, items__judgements__isnull=False).distinct().order_by()
    labelled = labels_at(corpus.revision).filter(revision__corpus=corpus, instance__split=Instance.Split.UNLABELLED)
    joined = set(labelled.values_list("instance", flat=True))
    return {
        key: (word, id, Instance.Split.TRAIN.value if key in joined else split)
        for key, word, id, split in judged.values_list("id", "lexelt__name", "name", "split")
    }


def _csv(records: list[dict[str, Any]]) -> Iterator[str]:
    yield csv_line(records[0])
    for record in records:
        cells = {name: json.dumps(record[name], ensure_ascii=False) for name in ("votes", "estimate")}
        yield csv_line((record | cells).values())
