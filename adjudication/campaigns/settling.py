"""What an item's judgements come to: gold, a conflict, or a wait for more.

The caller is an annotator's transaction that has locked the item, or has stopped the annotators (see `locks`).
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from django.db.models import Q, QuerySet

from adjudication.access import everyone_in, has_open_link
from adjudication.campaigns.locks import need_corpus
from adjudication.models import Campaign, Item, Judgement, Lease, Origin
from corpora.bulk import update_row
from corpora.gold import revisions
from corpora.gold.history import after_merges, merged_senses
from corpora.gold.restoring import History, Restorer, histories_of, until
from corpora.models import Instance, Revision, Sense
from corpora.prepared import prepared
from corpora.split_policy import SHOWING_GOLD, only_in_test_key
from ensemble.evaluation.stopping import TIE_BREAKERS, next_step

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
    (commonest, count), *others = Counter(map(tuple, answers)).most_common(2)
    if count == len(answers) or (rule == Campaign.Rule.MAJORITY and 2 * count > len(answers)):
        return list(commonest)
    if rule == Campaign.Rule.LEAD and count > others[0][1]:
        return list(commonest)
    if rule == Campaign.Rule.COMMON:
        return sorted(set(commonest).intersection(*answers)) or None
    return None


def needed_at_first(campaign: Campaign) -> int:
    """How many judgements a new item is offered for."""
    return next_step([], campaign.judges).more if campaign.stop_early else campaign.judges


def most_judges(campaign: Campaign) -> int:
    """How many judgements an item can come to have, unless it is for everyone."""
    return campaign.judges + TIE_BREAKERS if campaign.stop_early else campaign.judges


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


def withdraw_gold(campaign: Campaign, items: Sequence[Item]) -> None:
    """Take back what gold still stands of these items' making, though they have been sent back and are not settled."""
    merged = merged_senses(Sense.objects.filter(lexelt__in={item.lexelt_id for item in items}))
    golds = _gold_of(campaign, items, merged)
    if earlier := {item: golds[item.pk].before for item in items if golds[item.pk].ours}:
        _write(campaign, Revision.Source.UNDO, earlier, golds)
        for item in earlier:
            item.answer = None
        _save(list(earlier))


def waiting_for_team(campaign: Campaign) -> QuerySet[Item]:
    """The open items that may be complete once there is nobody left to ask: those for everyone, and ties."""
    waiting = Q(everyone=True)
    if campaign.stop_early:
        waiting |= Q(pk__in=Judgement.objects.filter(item__campaign=campaign).values("item"))
    return campaign.items.filter(waiting, state=State.OPEN)


def _settle(campaign: Campaign, items: Sequence[Item]) -> None:
    lexelts = list({item.lexelt_id for item in items})
    retired = {key for (key,) in _retired_senses(lexelts)}
    merged = merged_senses(Sense.objects.filter(lexelt__in=lexelts)) if retired else {}
    answers: dict[int, list[Answer]] = defaultdict(list)
    records: dict[int, list[float | None]] = defaultdict(list)
    for key, answer, record in _current_answers([item.pk for item in items]):
        answers[key].append(sorted(after_merges(answer, merged)))
        records[key].append(record)
    needed = {item.pk: _needed(campaign, item, answers[item.pk], records[item.pk]) for item in items}
    complete = {item.pk for item in items if not needed[item.pk]}
    if complete or any(item.state != State.OPEN or item.wrote_id for item in items):
        need_corpus(campaign)
    golds = _gold_of(campaign, [item for item in items if item.pk in complete or item.wrote_id], merged)
    barred = _barred([item for item in items if item.pk in complete], answers, retired)
    unoffered = _unoffered(campaign, items, golds)
    writes: dict[str, dict[Item, Answer]] = defaultdict(dict)
    for item in items:
        item.answer = item.answer and sorted(after_merges(item.answer, merged))
        own, was = answers[item.pk], (item.state, item.answer)
        item.judgements_needed = ALWAYS_ONE_MORE if item.everyone else needed[item.pk]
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


@prepared
def _retired_senses(lexelts: list[int]) -> QuerySet[Sense, tuple[int]]:
    """The merged ones are among them."""
    return Sense.objects.filter(lexelt__in=lexelts, retired=True).order_by().values_list("id")


@prepared
def _current_answers(items: list[int]) -> QuerySet[Judgement, tuple[int, Answer, float | None]]:
    found = Judgement.objects.filter(item__in=items, status=Judgement.Status.CURRENT)
    return found.values_list("item", "answer", "track_record")


def _needed(campaign: Campaign, item: Item, answers: list[Answer], records: list[float | None]) -> int:
    """How many more judgements the item waits for, at least."""
    short = max(campaign.judges - len(answers), 0)
    is_closed = campaign.state == Campaign.State.CLOSED
    if item.everyone:
        return short if short or is_closed or _has_had_everyone(campaign, item, len(answers)) else ALWAYS_ONE_MORE
    if not campaign.stop_early:
        return short
    more = next_step([tuple(answer) for answer in answers], campaign.judges, records).more
    is_tied = more and not short
    return 0 if is_tied and not has_open_link(campaign) and _is_nobody_left(campaign, item) else more


def _has_had_everyone(campaign: Campaign, item: Item, judgements: int) -> bool:
    """Once it has been settled, it does not wait again for people who join later."""
    if judgements < 2 and campaign.team.count() != 1:
        return False
    return item.state != State.OPEN or item.wrote_id is not None or _is_nobody_left(campaign, item)


def _is_nobody_left(campaign: Campaign, item: Item) -> bool:
    """Whether everyone who is expected to judge has answered or skipped the item."""
    finished = item.leases.exclude(state=Lease.State.HELD).values_list("user", flat=True)
    set_aside = campaign.annotators.filter(set_aside=True).values_list("user", flat=True)
    return everyone_in(campaign) <= {*finished, *set_aside}


def _barred(items: Sequence[Item], answers: dict[int, list[Answer]], retired: set[int]) -> set[int]:
    """The items that no rule may settle: excluded ones, and those with an answer whose sense was retired since."""
    if not items:
        return set()
    excluded = {key for (key,) in _excluded([item.instance_id for item in items])}
    return {i.pk for i in items if i.instance_id in excluded or any(retired.intersection(a) for a in answers[i.pk])}


@prepared
def _excluded(instances: list[int]) -> QuerySet[Instance, tuple[int]]:
    return Instance.objects.filter(pk__in=instances, excluded=True).order_by().values_list("id")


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
        revisions = {"revision_id": item.revision_id, "wrote_id": item.wrote_id}
        return {"judgements_needed": item.judgements_needed, "state": item.state, "answer": item.answer, **revisions}

    for values, group in groupby(sorted(items, key=lambda item: repr(fields(item))), fields):
        alike = list(group)
        if len(alike) == 1:
            update_row(alike[0], **values)
        else:
            Item.objects.filter(pk__in=[item.pk for item in alike]).update(**values)
