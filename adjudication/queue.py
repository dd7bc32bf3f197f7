"""What to adjudicate next, and the senses to choose from."""

import string
from dataclasses import dataclass

import numpy as np
from django.db.models import Min

from adjudication.decisions import standing
from corpora.gold import labels_at
from corpora.models import SHARED_SENSES, Instance, Lexelt, Sense
from ensemble.blocks import Keys
from ensemble.disagreements import select
from ensemble.query import Query
from ensemble.results import Results

_SHARED_KEYS = {"U": "u", "P": "p"}
_COMMAND_KEYS = "sz"
_SENSE_KEYS = [key for key in f"1234567890{string.ascii_letters}" if key.lower() not in f"{_COMMAND_KEYS}up"]


@dataclass(frozen=True)
class Choice:
    sense: Sense
    key: str
    example: Instance | None
    """A training instance with that sense, for a sense list with no examples of its own."""
    backers: list[str]
    """The systems that chose it."""


def waiting(results: Results, query: Query) -> Keys:
    """The rows that nobody has decided, least consensus first. The test split is left alone unless it is asked for."""
    rows = select(results, query)
    if not query.split and (results.rows.splits != Instance.Split.TEST).any():
        rows = rows[results.rows.splits[rows] != Instance.Split.TEST]
    decided = [*standing(results.corpus).values_list("instance", flat=True)]
    return rows[~np.isin(results.rows.instances[rows], decided)]


def choices_for(
    lexelt: Lexelt, revision: int, shown: Instance, backers: dict[str, list[str]] | None = None
) -> list[Choice]:
    """Those that got votes come first, but a sense keeps its key from one instance to the next."""
    senses = {sense.name: sense for sense in lexelt.senses.exclude(origin=Sense.Origin.OUTSIDE)}
    labels = (
        labels_at(revision)
        .filter(sense__lexelt=lexelt, instance__split=Instance.Split.TRAIN)
        .exclude(sense__name__in=SHARED_SENSES)
    )
    first = dict(labels.exclude(instance=shown).values_list("sense").annotate(Min("instance")))
    examples = Instance.objects.defer("tags").in_bulk(first.values())
    keys = iter(_SENSE_KEYS)
    keyed = [(sense, next(keys, "")) for name, sense in senses.items() if name not in SHARED_SENSES]
    keyed += [(senses.get(name) or Sense(name=name, position=0), key) for name, key in _SHARED_KEYS.items()]
    votes = backers or {}
    choices = [Choice(sense, key, examples.get(first.get(sense.pk)), votes.get(sense.name, [])) for sense, key in keyed]
    return sorted(choices, key=lambda choice: not choice.backers)
