"""What an item's judgements come to: gold, a conflict, or a wait for more. The caller holds the corpus's lock."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from adjudication.access import everyone_in
from adjudication.models import Campaign, Item, Judgement, Lease, Origin
from corpora.gold import revisions
from corpora.gold.history import after_merges, merged_senses
from corpora.gold.restoring import History, Restorer, histories_of, until
from corpora.models import Instance, Revision, Sense
from corpora.split_policy import SHOWING_GOLD, only_in_test_key

Answer = list[int]
State = Item.State

ALWAYS_ONE_MORE = 1
"""An item for everyone never fills up, so this only marks it as wanted."""
_SOURCES: dict[str, str] = {State.JUDGED: Revision.Source.JUDGED, State.AGREED: Revision.Source.AGREED}
_OUT_OF_HAND = (State.ADJUDICATED, State.LABELLED, State.SENT_BACK)
_BATCH = 5000


@dataclass(frozen=True)
class _Gold:
    before: Answer
    """The instance's gold when it joined the campaign."""
    source_before: str | None
    """How that was reached, if it had a label."""
    now: Answer
    source_now: str
    ours: bool
    """Whether the gold is what the item's judgements made, though it may have been away and come back."""
    overtaken: bool
    """Whether someone else has changed it since it joined."""


def agreed_answer(rule: str, answers: Sequence[Answer]) -> Answer | None:
    """The answer that the judgements agree on under a campaign's rule, or None if they conflict."""
    if rule == Campaign.Rule.NEVER:
        return None
    commonest, count = Counter(map(tuple, answers)).most_common(1)[0]
    if count == len(answers) or (rule == Campaign.Rule.MAJORITY and 2 * count > len(answers)):
        return list(commonest)
    if rule == Campaign.Rule.COMMON:
        return sorted(set(commonest).intersection(*answers)) or None
    return None


def state_after(decision: Revision) -> str:
    """The state that a decision gives its instances' items."""
    return State.LABELLED if decision.source == Revision.Source.BULK else State.ADJUDICATED


def settle(campaign: Campaign, items: Sequence[Item]) -> None:
    """Bring the items, and the gold that they made, into line with their current judgements."""
    live = [i for i in items if i.origin != Origin.CHECK and i.state not in _OUT_OF_HAND]
    for start in range(0, len(live), _BATCH):
        _settle(campaign, live[start : start + _BATCH])


def settle_anew(items: Iterable[Item]) -> None:
    """As `settle`, for items of any of a corpus's campaigns."""
    by_campaign = defaultdict(list)
    for item in items:
        by_campaign[item.campaign_id].append(item)
    for campaign in Campaign.objects.filter(pk__in=by_campaign).order_by("id"):
        settle(campaign, by_campaign[campaign.pk])


def _settle(campaign: Campaign, items: Sequence[Item]) -> None:
    merged = merged_senses(Sense.objects.filter(lexelt__in={item.lexelt_id for item in items}))
    answers: dict[int, list[Answer]] = defaultdict(list)
    current = Judgement.objects.filter(item__in=items, status=Judgement.Status.CURRENT)
    for key, answer in current.values_list("item", "answer"):
        answers[key].append(sorted(after_merges(answer, merged)))
    complete = {item.pk for item in items if _is_complete(campaign, item, len(answers[item.pk]))}
    golds = _gold_of(campaign, [item for item in items if item.pk in complete or item.wrote_id], merged)
    barred = _barred([item for item in items if item.pk in complete], answers)
    unoffered = _unoffered(campaign, items, golds)
    writes: dict[str, dict[Item, Answer]] = defaultdict(dict)
    for item in items:
        item.answer = item.answer and sorted(after_merges(item.answer, merged))
        own, was = answers[item.pk], (item.state, item.answer)
        item.judgements_needed = ALWAYS_ONE_MORE if item.everyone else max(campaign.judges - len(own), 0)
        if item.pk in barred:
            if item.answer is not None and all(answer == item.answer for answer in own):
                continue  # it was settled before the change, which has had the last word
            item.state, item.answer = State.CONFLICT, None
        elif item.pk in complete:
            item.answer = _accepted_answer(campaign, own, golds[item.pk], unoffered)
            if item.answer is None:
                item.state = State.CONFLICT
            else:
                item.state = State.JUDGED if len(own) == 1 else State.AGREED
        elif own and campaign.state == Campaign.State.CLOSED:
            item.state, item.answer = State.CONFLICT, None  # the judgements that it lacks will never come
        else:
            item.state, item.answer = State.OPEN, None
        known = golds.get(item.pk)
        if known is None or item.answer is None:
            item.revision = None
            if known and known.ours:
                writes[Revision.Source.UNDO][item] = known.before
        elif known.ours and (known.now, known.source_now) == (item.answer, _SOURCES[item.state]):
            item.revision_id = item.wrote_id
        elif known.ours or (was != (item.state, item.answer) and not known.overtaken):
            writes[_SOURCES[item.state]][item] = item.answer
    for source, written in writes.items():
        _write(campaign, source, written, golds)
    _save(items)


def _is_complete(campaign: Campaign, item: Item, judgements: int) -> bool:
    """Whether the item has all the judgements that it waits for."""
    if not item.everyone or campaign.state == Campaign.State.CLOSED:
        return judgements >= campaign.judges
    if judgements < campaign.judges or (judgements < 2 and campaign.team.count() != 1):
        return False
    finished = item.leases.exclude(state=Lease.State.HELD).values_list("user", flat=True)
    return item.state != State.OPEN or item.wrote_id is not None or everyone_in(campaign) <= set(finished)


def _barred(items: Sequence[Item], answers: dict[int, list[Answer]]) -> set[int]:
    """The items that no rule may settle: excluded ones, and those with an answer whose sense was retired since."""
    named = {key for item in items for answer in answers[item.pk] for key in answer}
    retired = set(Sense.objects.filter(pk__in=named, retired=True).values_list("id", flat=True))
    found = Instance.objects.filter(pk__in=[item.instance_id for item in items], excluded=True)
    excluded = set(found.values_list("id", flat=True))
    return {i.pk for i in items if i.instance_id in excluded or any(retired.intersection(a) for a in answers[i.pk])}


def _unoffered(campaign: Campaign, items: Sequence[Item], golds: dict[int, _Gold]) -> set[int]:
    """The senses that the items' judges could not choose. Only a test instance's gold can have one."""
    if SHOWING_GOLD.allows(campaign.split) or not any(known.before for known in golds.values()):
        return set()
    senses = Sense.objects.filter(lexelt__in={item.lexelt_id for item in items})
    return set(only_in_test_key(senses).values_list("id", flat=True))


def _accepted_answer(campaign: Campaign, answers: list[Answer], known: _Gold, unoffered: set[int]) -> Answer | None:
    """The answer that a complete item is settled with, or None if an adjudicator must look at it."""
    answer = agreed_answer(campaign.rule, answers)
    if known.overtaken:
        # Judgements can confirm what someone else has decided meanwhile, but not overrule it.
        return answer if answer == known.now else None
    had_label = known.source_before not in (None, Revision.Source.MODEL)
    changes_need_review = (campaign.review_changes and had_label) or not unoffered.isdisjoint(known.before)
    if changes_need_review and answer != known.before:
        return None
    return answer


def _gold_of(campaign: Campaign, items: Sequence[Item], merged: dict[int, int]) -> dict[int, _Gold]:
    """What each item's gold was and is. A merge only renames a label, so it is no change."""
    histories = histories_of(item.instance_id for item in items)
    restorer = Restorer(campaign.corpus_id, {item.lexelt_id for item in items}, merged)
    golds = {}
    for item in items:
        history = histories[item.instance_id]
        earlier = until(history, item.seen)
        before, now = sorted(restorer.senses(earlier)), sorted(restorer.senses(history))
        ours = _is_own(item, history, merged)
        source_before = earlier[-1].source if earlier[-1].is_label else None
        # A label that was accepted from a model is nobody's answer, so its coming or going overtakes nothing.
        was = [] if source_before == Revision.Source.MODEL else before
        has_changed = history[-1].source != Revision.Source.MODEL and now != was
        golds[item.pk] = _Gold(before, source_before, now, history[-1].source, ours, has_changed and not ours)
    return golds


def _is_own(item: Item, history: History, merged: dict[int, int]) -> bool:
    """Whether the item was the last to make gold of judgements, and that gold stands."""
    by_judges = [entry for entry in history if entry.cause in _SOURCES.values()]
    if not by_judges or by_judges[-1].revision != item.wrote_id:
        return False
    written, now = by_judges[-1], history[-1]
    if now is written:
        return True
    same_senses = set(after_merges(written.senses, merged)) == set(after_merges(now.senses, merged))
    return now.is_carried and now.source == written.source and same_senses


def _write(campaign: Campaign, source: str, written: dict[Item, Answer], golds: dict[int, _Gold]) -> None:
    undoing = source == Revision.Source.UNDO
    reason = f"Campaign “{campaign.name}”" + (": the judgements behind the label changed." if undoing else ".")
    senses = {item.instance_id: answer for item, answer in written.items()}
    restored: dict[int, str] = {}
    if undoing:
        named = Sense.objects.filter(pk__in={key for answer in written.values() for key in answer})
        retired = set(named.filter(retired=True).values_list("id", flat=True))
        for item, answer in written.items():
            if retired.intersection(answer):
                senses[item.instance_id] = []
            elif source_before := golds[item.pk].source_before:
                restored[item.instance_id] = source_before
    revision = revisions.add_revision(campaign.corpus_id, senses, source, None, reason, restored)
    for item in written:
        item.revision = item.wrote = None if undoing else revision


def _save(items: Sequence[Item]) -> None:
    """Items that came to the same are saved together, which is many times faster than `bulk_update`."""

    def fields(item: Item) -> dict[str, object]:
        revisions = {"revision": item.revision_id, "wrote": item.wrote_id}
        return {"judgements_needed": item.judgements_needed, "state": item.state, "answer": item.answer, **revisions}

    for values, alike in groupby(sorted(items, key=lambda item: repr(fields(item))), fields):
        Item.objects.filter(pk__in=[item.pk for item in alike]).update(**values)
