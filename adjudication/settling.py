"""What an item's judgements come to: gold, a conflict, or a wait for more. The caller holds the corpus's lock."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from adjudication.access import everyone_in
from adjudication.models import Campaign, Item, Judgement, Lease, Origin
from corpora import gold
from corpora.history import after_merges, merged_senses
from corpora.models import Instance, Label, Revision, Sense

Answer = list[int]
State = Item.State

ROOM_FOR_EVERYONE = 1
"""An item for everyone never fills up, so this only marks it as wanted."""
_SOURCES: dict[str, str] = {State.JUDGED: Revision.Source.JUDGED, State.AGREED: Revision.Source.AGREED}
_OUT_OF_HAND = (State.ADJUDICATED, State.LABELLED, State.SENT_BACK)
_BATCH = 5000


@dataclass(frozen=True)
class _Gold:
    before: Answer
    """The instance's gold when it joined the campaign."""
    now: Answer
    ours: bool
    """Whether the latest change is the item's own."""
    overtaken: bool
    """Whether someone else has changed it since it joined."""


def agreed_answer(rule: str, answers: Sequence[Answer]) -> Answer | None:
    if rule == Campaign.Rule.NEVER:
        return None
    commonest, count = Counter(map(tuple, answers)).most_common(1)[0]
    if count == len(answers) or (rule == Campaign.Rule.MAJORITY and 2 * count > len(answers)):
        return list(commonest)
    return (sorted(set(commonest).intersection(*answers)) or None) if rule == Campaign.Rule.COMMON else None


def settle(campaign: Campaign, items: Sequence[Item]) -> None:
    """Bring the items, and the gold that they made, into line with their current judgements."""
    live = [i for i in items if i.origin != Origin.CHECK and i.state not in _OUT_OF_HAND]
    for start in range(0, len(live), _BATCH):
        _settle(campaign, live[start : start + _BATCH])


def _settle(campaign: Campaign, items: Sequence[Item]) -> None:
    merged = merged_senses(Sense.objects.filter(lexelt__in={item.lexelt_id for item in items}))
    answers: dict[int, list[Answer]] = defaultdict(list)
    current = Judgement.objects.filter(item__in=items, status=Judgement.Status.CURRENT)
    for key, answer in current.values_list("item", "answer"):
        answers[key].append(sorted(after_merges(answer, merged)))
    complete = {item.pk for item in items if _is_complete(campaign, item, len(answers[item.pk]))}
    golds = _gold_of([item for item in items if item.pk in complete or item.revision_id], merged)
    barred = _barred([item for item in items if item.pk in complete], answers)
    writes: dict[str, dict[Item, Answer]] = defaultdict(dict)
    for item in items:
        item.answer = item.answer and sorted(after_merges(item.answer, merged))
        own, was = answers[item.pk], (item.state, item.answer)
        item.room = ROOM_FOR_EVERYONE if item.everyone else max(campaign.judges - len(own), 0)
        if item.pk in barred:
            if item.answer is not None and all(answer == item.answer for answer in own):
                continue  # it was settled before the change, which has had the last word
            item.state, item.answer = State.CONFLICT, None
        elif item.pk in complete:
            item.state, item.answer = _outcome(campaign, own, golds[item.pk])
        else:
            item.state, item.answer = State.CONFLICT if own and campaign.state == "closed" else State.OPEN, None
        if item.answer is not None and was != (item.state, item.answer) and not golds[item.pk].overtaken:
            writes[_SOURCES[item.state]][item] = item.answer
        elif item.answer is None and item.revision_id:
            if golds[item.pk].ours:
                writes[Revision.Source.UNDO][item] = golds[item.pk].before
            item.revision = None
    for source, written in writes.items():
        _write(campaign, source, written)
    _save(items)


def _is_complete(campaign: Campaign, item: Item, judgements: int) -> bool:
    if not item.everyone or campaign.state == Campaign.State.CLOSED:
        return judgements >= campaign.judges
    if judgements < campaign.judges or (judgements < 2 and campaign.team.count() != 1):
        return False
    finished = item.leases.exclude(state=Lease.State.HELD).values_list("user", flat=True)
    return item.state != State.OPEN or everyone_in(campaign) <= set(finished)


def _barred(items: Sequence[Item], answers: dict[int, list[Answer]]) -> set[int]:
    """The items that no rule may settle: excluded ones, and those with an answer whose sense was retired since."""
    named = {key for item in items for answer in answers[item.pk] for key in answer}
    retired = set(Sense.objects.filter(pk__in=named, retired=True).values_list("id", flat=True))
    found = Instance.objects.filter(pk__in=[item.instance_id for item in items], excluded=True)
    excluded = set(found.values_list("id", flat=True))
    return {i.pk for i in items if i.instance_id in excluded or any(retired.intersection(a) for a in answers[i.pk])}


def _outcome(campaign: Campaign, answers: list[Answer], known: _Gold) -> tuple[str, Answer | None]:
    answer = agreed_answer(campaign.rule, answers)
    guarded = known.now if known.overtaken else known.before if campaign.review_changes and known.before else answer
    if answer is None or answer != guarded:
        return State.CONFLICT, None
    return State.JUDGED if len(answers) == 1 else State.AGREED, answer


def _gold_of(items: Sequence[Item], merged: dict[int, int]) -> dict[int, _Gold]:
    """A merge only renames a label, so it is no change to the gold."""
    changes: dict[int, dict[int, Answer]] = defaultdict(dict)
    revisions: dict[int, int] = {}
    labels = Label.objects.filter(instance__in=[item.instance_id for item in items]).order_by("number", "sense")
    fields = ("instance", "number", "revision", "revision__source", "sense")
    for instance, number, revision, source, sense in labels.values_list(*fields):
        changes[instance].setdefault(number, []).extend([sense] if sense else [])
        if not (sense and source == Revision.Source.SENSES):
            revisions[instance] = revision
    golds = {}
    for item in items:
        history = [(0, []), *((n, sorted(after_merges(own, merged))) for n, own in changes[item.instance_id].items())]
        before, now = [answer for number, answer in history if number <= item.seen][-1], history[-1][1]
        ours = item.revision_id is not None and item.revision_id == revisions[item.instance_id]
        golds[item.pk] = _Gold(before, now, ours, overtaken=not ours and now != before)
    return golds


def _write(campaign: Campaign, source: str, written: dict[Item, Answer]) -> None:
    undoing = source == Revision.Source.UNDO
    reason = f"Campaign “{campaign.name}”" + (": the judgements behind the label changed." if undoing else ".")
    senses = {item.instance_id: answer for item, answer in written.items()}
    restored: dict[int, str] = {}
    for seen in {item.seen for item in written if undoing}:
        restored |= gold.sources_of((item.instance_id for item in written if item.seen == seen), seen)
    revision = gold.add_revision(campaign.corpus_id, senses, source, None, reason, restored)
    for item in written:
        item.revision = None if undoing else revision


def _save(items: Sequence[Item]) -> None:
    """Items that came to the same are saved together, which is many times faster than `bulk_update`."""

    def fields(item: Item) -> dict[str, object]:
        return {"room": item.room, "state": item.state, "revision": item.revision_id, "answer": item.answer}

    for values, alike in groupby(sorted(items, key=lambda item: repr(fields(item))), fields):
        Item.objects.filter(pk__in=[item.pk for item in alike]).update(**values)
