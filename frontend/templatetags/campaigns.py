"""Template filters for the annotator's pages."""

from typing import Any

from django import template

from adjudication.access import assignments
from adjudication.judging.leases import wanted_from
from adjudication.models import Campaign
from corpora.access import Role

register = template.Library()

_MOST_SHOWN = 5


@register.filter
def open_assignments(user: Any) -> list[Campaign]:
    """The newest campaigns that wait for this member. An administrator is not called to every corpus's."""
    found = assignments(user).filter(state=Campaign.State.OPEN, corpus__in=user.memberships.values("corpus"))
    return [campaign for campaign in found[:_MOST_SHOWN] if wanted_from(campaign, user).exists()]


@register.filter
def only_annotates(user: Any) -> bool:
    """Whether they are an annotator, and nothing else anywhere. The site then shows them only their work."""
    return not user.is_superuser and set(user.memberships.values_list("role", flat=True)) == {Role.ANNOTATOR}


@register.filter
def phrase(sense_id: str, lemma: str) -> str:
    """The words of a WordNet sense key that is not the lemma's own, such as `carry_out%2:30:00::`."""
    words, is_key, _ = sense_id.partition("%")
    return words.replace("_", " ") if is_key and words != lemma else ""
