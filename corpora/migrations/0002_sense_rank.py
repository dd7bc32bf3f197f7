"""Gives each listed sense a rank that owes nothing to labels.

An import used to sort a word's senses by their training labels, which lost the list's order. Such a word's senses are
ranked by id. Any other word's are still as listed.
"""

import re
from collections import defaultdict
from typing import Any

from django.db import migrations, models


def natural_order(name: str) -> list[tuple[int, str]]:
    parts = re.split(r"([0-9]+)", name)
    return [(len(part) if at % 2 else 0, part) for at, part in enumerate(parts)]


def rank_senses(apps: Any, schema_editor: Any) -> None:
    Sense, Label, Amendment = (apps.get_model("corpora", name) for name in ("Sense", "Label", "Amendment"))
    imported = Label.objects.filter(revision__source="import").order_by()
    moved = Amendment.objects.filter(before__has_key="split").values("instance")
    trained = imported.filter(models.Q(instance__split="train") | models.Q(instance__in=moved))
    reordered = set(trained.values_list("instance__lexelt", flat=True).distinct())
    arrivals = Amendment.objects.filter(sense__origin="inventory", before__has_key="origin")
    made_in_app = set(arrivals.filter(revision__source="senses").values_list("sense", flat=True))

    def place(sense: Any) -> tuple[bool, list[tuple[int, str]], int]:
        if sense.pk in made_in_app:
            return True, [], sense.pk
        return False, natural_order(sense.name) if sense.lexelt_id in reordered else [], sense.position

    words = defaultdict(list)
    for sense in Sense.objects.filter(origin="inventory").only("lexelt", "name", "position"):
        words[sense.lexelt_id].append(sense)
    by_rank = defaultdict(list)
    for senses in words.values():
        for rank, sense in enumerate(sorted(senses, key=place), 1):
            by_rank[rank].append(sense.pk)
    for rank, keys in by_rank.items():
        for start in range(0, len(keys), 500):
            Sense.objects.filter(pk__in=keys[start : start + 500]).update(rank=rank)

    # Before a sense joined the inventory it had no rank.
    amendments = list(arrivals)
    for amendment in amendments:
        amendment.before["rank"] = None
    Amendment.objects.bulk_update(amendments, ["before"], batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("corpora", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="sense",
            name="rank",
            field=models.PositiveIntegerField(
                help_text="Its place in the inventory, from 1. Null for a sense that is known only from labels.",
                null=True,
            ),
        ),
        migrations.RunPython(rank_senses, migrations.RunPython.noop),
    ]
