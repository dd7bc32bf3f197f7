"""Training has three more stages after encoding, which moves the later ones on."""

from typing import Any

from django.db import migrations
from django.db.models import F

_FIRST_MOVED = 2
_ADDED = 3


def move_stages(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects.filter(kind="training")
    units = apps.get_model("jobs", "Unit").objects.filter(job__kind="training")
    for rows in (jobs, units):
        rows.filter(stage__gte=_FIRST_MOVED).update(stage=F("stage") + _ADDED)


class Migration(migrations.Migration):
    dependencies = [("ensemble", "0012_training_draws_maps")]

    operations = [migrations.RunPython(move_stages, migrations.RunPython.noop)]
