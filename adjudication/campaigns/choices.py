"""The senses that a screen offers for a word, each with its key and an example."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Min, QuerySet
from django.db.models.functions import MD5

from adjudication.answers import named_only_by_systems, offered
from adjudication.models import Campaign, Item
from corpora.gold.revisions import labels_at
from corpora.models import CONTEXT_TEXT, SHARED_SENSES, Instance, Label, Lexelt, Revision, Sense, prefetch_text
from corpora.prepared import prepared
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
    shown = _offered_blind(lexelt.pk)
    # A sense with examples of its own needs none of ours.
    bare = {sense.pk for sense in shown if not sense.examples}
    examples = {sense: instance for sense, instance in campaign.examples if sense in bare} if bare else {}
    usable = set(_still_examples(list(examples.values()), campaign.corpus.revision)) if examples else set()
    return _choices(shown, dict(usable & examples.items()))


@prepared
def _offered_blind(lexelt: int) -> QuerySet[Sense]:
    return offered(lexelt).exclude(pk__in=only_in_test_key(Sense.objects.filter(lexelt=lexelt)))


@prepared
def _still_examples(instances: list[int], revision: int) -> QuerySet[Label, tuple[int, int]]:
    still = labels_at(revision).filter(SHOWING_GOLD.where(), instance__in=instances)
    return still.exclude(instance__items__campaign__state__in=ASKING).values_list("sense", "instance")


def pick_examples(lexelts: Collection[int], revision: int, avoided: Collection[int]) -> list[Any]:
    """For each sense, its first instance outside the test split that people labelled, and is not one of a few."""
    usable = _fit_to_show(lexelts, revision).exclude(instance__in=avoided)
    return list(usable.values_list("sense").annotate(Min("instance")))


def examples_for(campaign: Campaign) -> list[tuple[int, int]]:
    """As `pick_examples` for the campaign's words, with no sentence that any of the corpus's campaigns asks about.

    The sets are compared here. PostgreSQL takes many minutes over it until it has statistics of a new corpus.
    """
    lexelts = set(campaign.items.values_list("lexelt", flat=True).order_by().distinct())
    asking = campaign.corpus.campaigns.filter(state__in=ASKING)
    asked = set(Item.objects.filter(campaign__in=asking).order_by().values_list("instance", flat=True))
    # Another copy of a sentence gives its answer away as surely as the instance itself.
    wordings = dict(Instance.objects.filter(lexelt__in=lexelts).order_by().values_list("id", MD5(CONTEXT_TEXT)))
    given_away = {wordings[key] for key in asked & wordings.keys()}
    examples: dict[int, int] = {}
    labels = _fit_to_show(lexelts, campaign.corpus.revision).order_by("instance_id")
    for sense, instance in labels.values_list("sense", "instance"):
        if wordings[instance] not in given_away:
            examples.setdefault(sense, instance)
    return sorted(examples.items())


def _fit_to_show(lexelts: Collection[int], revision: int) -> QuerySet[Label]:
    labels = labels_at(revision).filter(sense__lexelt__in=lexelts).exclude(sense__name__in=SHARED_SENSES)
    return labels.filter(SHOWING_GOLD.where(), instance__excluded=False).exclude(source=Revision.Source.MODEL)


def _choices(shown: Iterable[Sense], examples: dict[int, int]) -> list[Choice]:
    senses = {sense.name: sense for sense in shown}
    instances = Instance.objects.prefetch_related(prefetch_text()).in_bulk(examples.values()) if examples else {}
    keys = iter(_SENSE_KEYS)
    keyed = [(sense, next(keys, "")) for name, sense in senses.items() if name not in SHARED_SENSES]
    keyed += [(senses.get(name) or Sense(name=name, position=0), key) for name, key in _SHARED_KEYS.items()]
    return [Choice(sense, key, instances.get(examples.get(sense.pk))) for sense, key in keyed]
