"""What a new campaign would ask about, in its order, for those who judge elsewhere."""

from collections.abc import Iterator

from adjudication.campaigns.selection import Selection
from adjudication.models import Campaign
from corpora.formats.parts.writers import json_line
from corpora.models import Instance, Sense, prefetch_text

_BATCH = 500


def export_queue(campaign: Campaign) -> Iterator[str]:
    """JSON Lines. The campaign need not be saved, and nothing is."""
    selection = Selection(campaign)
    rows = selection.ranking()[: campaign.budget]
    names = dict(Sense.objects.filter(lexelt__corpus=campaign.corpus).values_list("id", "name"))
    with_text = Instance.objects.select_related("lexelt").prefetch_related(prefetch_text())
    for start in range(0, len(rows), _BATCH):
        items = selection.items(rows[start : start + _BATCH])
        instances = with_text.in_bulk([item.instance_id for item in items])
        for item in items:
            instance = instances[item.instance_id]
            yield json_line(
                {
                    "lexelt": instance.lexelt.name,
                    "id": instance.name,
                    "split": instance.split,
                    "chosen_by": item.origin,
                    "sense": names.get(item.suggestion_id or 0),
                    "confidence": item.confidence,
                    "context": instance.text,
                    "spans": instance.spans,
                }
            )
