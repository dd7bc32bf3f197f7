"""The judged instances that a release leaves unsettled. They may have older gold, so only its manifest can tell."""

import json
from collections.abc import Iterable

from django.db.models import Q

from adjudication.models import Item, Origin
from adjudication.releases.snapshot import Snapshot
from corpora.formats.source import Source

FIELD = "unsettled"

Unsettled = tuple[str, str, str]
"""A campaign's name, a word and an instance's id."""


def unsettled_in(snapshot: Snapshot) -> list[Unsettled]:
    titles = {campaign.pk: title for title, campaign in snapshot.campaigns.items()}
    waiting = Q(state__in=[Item.State.OPEN, Item.State.CONFLICT]) | Q(revision__number__gt=snapshot.release.revision)
    items = Item.objects.filter(waiting, campaign__in=titles, judgements__created_at__lte=snapshot.until)
    rows = items.exclude(origin=Origin.CHECK).values_list("instance", "campaign", "lexelt__name", "instance__name")
    return sorted({(titles[campaign], word, name) for key, campaign, word, name in rows if key in snapshot.instances})


def read_unsettled(manifests: Iterable[Source]) -> set[Unsettled]:
    found: set[Unsettled] = set()
    for source in manifests:
        try:
            found |= {(campaign, word, name) for campaign, word, name in json.loads(source.text).get(FIELD, [])}
        except (ValueError, TypeError, AttributeError) as error:
            raise source.error(f"“{FIELD}” must list a campaign, a word and an id for each instance", 1) from error
    return found
