"""Counts, from the stored leases, each item's reserved places and what each person has judged and skipped."""

from typing import Any

from django.db import migrations
from django.db.models import Count, OuterRef, Q, Subquery


def fill_counters(apps: Any, schema_editor: Any) -> None:
    leases = apps.get_model("adjudication", "Lease").objects.order_by()
    items = apps.get_model("adjudication", "Item").objects
    annotator = apps.get_model("adjudication", "Annotator")

    # Those that have lapsed are released when work is next handed out.
    leases.filter(state="held", item__everyone=False).update(reserves=True)
    reserving = leases.filter(reserves=True)
    counts = reserving.filter(item=OuterRef("pk")).values("item").annotate(count=Count("id")).values("count")
    items.filter(pk__in=reserving.values("item")).update(reserved=Subquery(counts))

    people = leases.values("campaign_id", "user_id").annotate(
        judged=Count("id", filter=Q(state="answered")), skipped=Count("id", filter=Q(state="skipped"))
    )
    annotator.objects.bulk_create([annotator(**person) for person in people], 500)


def empty_counters(apps: Any, schema_editor: Any) -> None:
    apps.get_model("adjudication", "Lease").objects.update(reserves=False)
    apps.get_model("adjudication", "Item").objects.update(reserved=0)
    apps.get_model("adjudication", "Annotator").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("adjudication", "0009_counters")]

    operations = [migrations.RunPython(fill_counters, empty_counters)]
