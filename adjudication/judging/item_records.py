"""A campaign's items with all that was said of them, for those who may see gold."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import BooleanField, Exists, ExpressionWrapper, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.models import User
from adjudication.agreement.counted import CountedJudgements
from adjudication.answers import NOT_THIS_WORD, senses_in
from adjudication.judging.judgements import STANDING
from adjudication.judging.stalls import REASONS, stalled_items
from adjudication.models import Campaign, Flag, Item, Judgement, Origin
from corpora.gold.revisions import gold_of, lock
from corpora.models import Instance, Sense, prefetch_text
from corpora.split_policy import MODEL_ADVICE
from ensemble.predictions.disagreements import Case, describe
from ensemble.predictions.filters import Filters
from ensemble.predictions.results import Results

_CLAIM_TIME = timedelta(minutes=5)


@dataclass(frozen=True)
class Opinion:
    judgement: Judgement
    senses: list[Sense]


@dataclass(frozen=True)
class ItemRecord:
    item: Item
    instance: Instance
    gold: list[Sense]
    opinions: list[Opinion]
    flags: list[Flag]
    case: Case | None
    """What the classifiers say. Never on the test split, whose key no model may sway."""


def find_items(
    campaign: Campaign, word: str = "", state: str = "", counted: str = "", grain: str = "fine", **about: str
) -> QuerySet[Item]:
    """The items that a campaign's list of judgements shows.

    `about` picks by the judgements that an agreement report `counted`; see `CountedJudgements.items_where`.
    """
    items = campaign.live_items.filter(lexelt__name=word) if word else campaign.live_items
    if state == Origin.CHECK:
        items = items.filter(origin=Origin.CHECK)
    elif state == NOT_THIS_WORD:
        items = items.filter(answer=[])
    elif state in REASONS:
        items = items.filter(pk__in=stalled_items(campaign, state).values("id"))
    elif state:
        items = items.filter(state=state).exclude(origin=Origin.CHECK)
    else:
        items = items.filter(Exists(Judgement.objects.filter(item=OuterRef("pk"))))
    if counted or about:
        judgements = CountedJudgements(campaign, counted or "current", word, grain, checks=state == Origin.CHECK)
        items = items.filter(pk__in=judgements.items_where(**about))
    return items


def item_records(campaign: Campaign, items: Sequence[Item]) -> list[ItemRecord]:
    shown = Instance.objects.select_related("lexelt").prefetch_related(prefetch_text())
    instances = shown.in_bulk([item.instance_id for item in items])
    gold = gold_of(instances.values(), campaign.corpus.revision)
    judgements = list(Judgement.objects.filter(item__in=items, status__in=STANDING).order_by("annotator"))
    senses = senses_in(judgement.answer for judgement in judgements)
    opinions, flags = defaultdict(list), defaultdict(list)
    for judgement in judgements:
        opinions[judgement.item_id].append(Opinion(judgement, [senses[key] for key in judgement.answer]))
    for flag in Flag.objects.filter(item__in=items).select_related("user"):
        flags[flag.item_id].append(flag)
    cases = _cases(campaign, [key for key, instance in instances.items() if MODEL_ADVICE.allows(instance.split)])
    records = []
    for item in items:
        key = item.instance_id
        records.append(
            ItemRecord(item, instances[key], gold.get(key, []), opinions[item.pk], flags[item.pk], cases.get(key))
        )
    return records


def _cases(campaign: Campaign, instances: list[int]) -> dict[int, Case]:
    if not campaign.run or not instances:
        return {}
    results = Results(campaign.run)
    return {case.instance.pk: case for case in describe(results, Filters(), results.rows.of(instances)) if case.sense}


def conflicts(campaign: Campaign) -> QuerySet[Item]:
    return campaign.live_items.filter(state=Item.State.CONFLICT)


@transaction.atomic
def claim_conflicts(campaign: Campaign, user: User, count: int, passed: Collection[int] = ()) -> list[Item]:
    """Give an adjudicator the next conflicts, word by word.

    Those that another has just been given come last, so that two seldom meet on one.
    """
    campaign.corpus = lock(campaign.corpus_id)
    now = timezone.now()
    taken = Q(reviewer__isnull=False, reviewed_until__gt=now) & ~Q(reviewer=user)
    waiting = conflicts(campaign).exclude(instance__in=passed).alias(taken=ExpressionWrapper(taken, BooleanField()))
    items: list[Item] = list(waiting.order_by("taken", "lexelt", "position")[:count])
    Item.objects.filter(pk__in=[item.pk for item in items]).update(reviewer=user, reviewed_until=now + _CLAIM_TIME)
    return items
