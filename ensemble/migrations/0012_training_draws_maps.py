"""Training now draws maps before it reorders campaigns, which moves its last stage on by one."""

from typing import Any

from django.db import migrations


def renumber(apps: Any, schema_editor: Any) -> None:
    reordering = apps.get_model("jobs", "Unit").objects.filter(job__kind="training", stage=6)
    apps.get_model("jobs", "Job").objects.filter(kind="training", stage=6).update(stage=7)
    reordering.update(stage=7)


class Migration(migrations.Migration):
    dependencies = [("ensemble", "0011_stored_map")]

    operations = [migrations.RunPython(renumber, migrations.RunPython.noop)]
