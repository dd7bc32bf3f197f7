"""An import now scores runs before it tidies up, which moves its last stage on by one."""

from typing import Any

from django.db import migrations


def renumber(apps: Any, schema_editor: Any) -> None:
    tidying = apps.get_model("jobs", "Unit").objects.filter(job__kind="import", stage=3, label="Tidying up")
    apps.get_model("jobs", "Job").objects.filter(pk__in=tidying.values("job"), stage=3).update(stage=4)
    tidying.update(stage=4)


class Migration(migrations.Migration):
    dependencies = [("corpora", "0005_remove_upload_run"), ("jobs", "0001_initial")]

    operations = [migrations.RunPython(renumber, migrations.RunPython.noop)]
