"""Tells a later export of a project from other work, and finds what it adds to the campaign of the earlier one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from django.db.models import QuerySet

from adjudication.models import Campaign, Item, Judgement, Origin

Status = Judgement.Status
_STANDING = (Status.CURRENT, Status.SET_ASIDE)


@dataclass
class Additions:
    """What a later export has that its campaign lacks."""

    judgements: list[Judgement] = field(default_factory=list)
    """Unsaved. Each has the campaign's own item, or an unsaved one."""
    replaced: list[Judgement] = field(default_factory=list)
    """The stored ones whose annotators have changed their answers."""


def campaign_continued(draft: Campaign, judgements: Sequence[Judgement], is_from_tool: bool) -> Campaign | None:
    """The imported campaign that these judgements are a later state of. A second round by the same people is not.

    A tool's file may bear a new name each time, and may give no times, so any one of three signs is enough.
    """
    if any(each.status != Status.CURRENT for each in judgements):
        return None  # a history cannot be laid over another
    annotators = {each.annotator for each in judgements}
    given = {_whose(each): each for each in judgements}
    for campaign in draft.corpus.campaigns.filter(order=Origin.IMPORTED):
        theirs = [each for each in _stored(campaign) if each.annotator in annotators]
        shared = [(each, given[_whose(each)]) for each in theirs if _whose(each) in given]
        repeated = [(old, new) for old, new in shared if old.answer == new.answer]
        has_one_with_its_time = any(old.created_at == new.created_at for old, new in repeated)
        has_them_all = {_whose(old) for old, _ in repeated} == set(map(_whose, theirs))
        has_its_name = is_from_tool and campaign.name == draft.name
        if shared and (has_one_with_its_time or has_them_all or has_its_name):
            return campaign
    return None


def additions_to(campaign: Campaign, judgements: Sequence[Judgement]) -> Additions:
    """An answer replaces its annotator's stored one, unless it is the older. Someone who is set aside stays so."""
    stored = list(_stored(campaign))
    standing = {_whose(each): each for each in stored if each.status in _STANDING}
    answered = {_whose(each) for each in stored if each.first}
    set_aside = {each.annotator for each in stored if each.status == Status.SET_ASIDE}
    additions = Additions()
    for judgement in _on_items_of(campaign, judgements):
        if earlier := standing.get(_whose(judgement)):
            if earlier.answer == judgement.answer or earlier.created_at > judgement.created_at:
                continue
            additions.replaced.append(earlier)
        judgement.first = judgement.first and _whose(judgement) not in answered
        judgement.status = Status.SET_ASIDE if judgement.annotator in set_aside else Status.CURRENT
        additions.judgements.append(judgement)
    return additions


def _on_items_of(campaign: Campaign, judgements: Sequence[Judgement]) -> Iterator[Judgement]:
    """The judgements, moved from their draft's items to the campaign's. A new item comes after the others."""
    items = {item.instance_id: item for item in campaign.items.all()}
    position = max(item.position for item in items.values())
    for judgement in judgements:
        item: Item = judgement.item
        if item.instance_id not in items:
            position += 1
            item.campaign, item.position = campaign, position
            items[item.instance_id] = item
        judgement.item = items[item.instance_id]
        yield judgement


def _stored(campaign: Campaign) -> QuerySet[Judgement]:
    return Judgement.objects.filter(item__campaign=campaign).select_related("item")


def _whose(judgement: Judgement) -> tuple[int, str]:
    return judgement.item.instance_id, judgement.annotator
