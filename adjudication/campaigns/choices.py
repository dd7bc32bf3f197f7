"""The senses that a screen offers for a word, each with its key and an example."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Min, QuerySet

from adjudication.answers import named_only_by_systems, offered
from adjudication.models import Campaign
from corpora.gold.revisions import labels_at
from corpora.models import SHARED_SENSES, Instance, Lexelt, Revision, Sense, prefetch_text
from corpora.split_policy import SHOWING_GOLD, only_in_test_key

ASKING = (Campaign.State.OPEN, Campaign.State.PAUSED)
_SHARED_KEYS = {"U": "u", "P": "p"}
# The other letters are commands, or look like digits. x and y begin the keys of two strokes.
_ONE_STROKE = "1234567890abdghijkqrtvw"
_SENSE_KEYS = [first + key for first in ("", "x", "y") for key in _ONE_STROKE]


@dataclass(frozen=True)
class Choice:
    sense: Sense
    key: str
    example: Instance | None
    """A labelled instance with that sense, for a sense list with no examples of its own."""


def choices_for(lexelt: Lexelt, revision: int, shown: Instance | None = None, advised: bool = False) -> list[Choice]:
    """A word's senses as they are offered to someone who may see gold. `shown` is never the example.

    One who is `advised` sees the systems' answers, and so also the senses that only they name.
    """
    senses = [*offered(lexelt), *(named_only_by_systems(lexelt) if advised else ())]
    return _choices(senses, dict(pick_examples([lexelt.pk], revision, [shown.pk] if shown else [])))


def blind_choices(campaign: Campaign, lexelt: Lexelt) -> list[Choice]:
    """A word's senses as they are offered to an annotator.

    They see no sense that only the test key has, and no example that a campaign asks about.
    """
    own = set(lexelt.senses.values_list("id", flat=True))
    examples = {sense: instance for sense, instance in campaign.examples if sense in own}
    still = labels_at(campaign.corpus.revision).filter(instance__in=examples.values())
    still = still.exclude(instance__items__campaign__state__in=ASKING)
    usable = set(still.filter(SHOWING_GOLD.where()).values_list("sense", "instance"))
    shown = offered(lexelt).exclude(pk__in=only_in_test_key(lexelt.senses.all()))
    return _choices(shown, dict(usable & examples.items()))


def pick_examples(lexelts: Collection[int], revision: int, avoided: Collection[int] | QuerySet[Any]) -> list[Any]:
    """For each sense, its first instance outside the test split that people labelled, and is not `avoided`."""
    labels = labels_at(revision).filter(sense__lexelt__in=lexelts).exclude(sense__name__in=SHARED_SENSES)
    usable = labels.filter(instance__excluded=False).filter(SHOWING_GOLD.where()).exclude(instance__in=avoided)
    usable = usable.exclude(source=Revision.Source.MODEL)
    return list(usable.values_list("sense").annotate(Min("instance")))


def _choices(shown: Iterable[Sense], examples: dict[int, int]) -> list[Choice]:
    senses = {sense.name: sense for sense in shown}
    instances = Instance.objects.prefetch_related(prefetch_text()).in_bulk(examples.values())
    keys = iter(_SENSE_KEYS)
    keyed = [(sense, next(keys, "")) for name, sense in senses.items() if name not in SHARED_SENSES]
    keyed += [(senses.get(name) or Sense(name=name, position=0), key) for name, key in _SHARED_KEYS.items()]
    return [Choice(sense, key, instances.get(examples.get(sense.pk))) for sense, key in keyed]
