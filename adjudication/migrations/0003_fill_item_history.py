"""Finds, for stored items, the revision that their judgements made and the second look that took them over."""

from typing import Any

from django.db import migrations
from django.db.models import Exists, F, OuterRef, Subquery

_BY_JUDGES = ["judged", "agreed"]


def fill_history(apps: Any, schema_editor: Any) -> None:
    items = apps.get_model("adjudication", "Item").objects.exclude(origin="check")
    labels = apps.get_model("corpora", "Label").objects
    items.filter(revision__source__in=_BY_JUDGES).update(wrote=F("revision"))

    # A decision took the place of an item's own revision, whose reason still names its campaign. That may have been
    # renamed, which leaves no doubt where the instance has been in no other.
    alone = ~Exists(items.filter(instance=OuterRef("instance")).exclude(pk=OuterRef("pk")))
    made = labels.filter(revision__source__in=_BY_JUDGES).order_by("-number")
    since_joining = made.filter(instance=OuterRef("instance"), number__gt=OuterRef("seen"))
    for item in items.filter(Exists(since_joining), wrote=None).annotate(alone=alone).select_related("campaign"):
        own = made.filter(instance=item.instance_id, number__gt=item.seen)
        if not item.alone:
            own = own.filter(revision__reason=f"Campaign “{item.campaign.name}”.")
        item.wrote_id = own.values_list("revision", flat=True).first()
        item.save(update_fields=["wrote"])

    later = items.filter(instance=OuterRef("instance"), origin="sent_back", pk__gt=OuterRef("pk")).order_by("id")
    items.filter(state="sent_back").update(sent_to=Subquery(later.values("campaign")[:1]))


class Migration(migrations.Migration):
    dependencies = [("adjudication", "0002_item_history")]

    operations = [migrations.RunPython(fill_history, migrations.RunPython.noop)]
