"""Marks the runs whose cross-validation could see held-out labels, and has unfinished ones train their words anew."""

from typing import Any

from django.db import migrations, models

_TRAINING_STAGE = {"training": 2, "study": 0}


def mark_runs(apps: Any, schema_editor: Any) -> None:
    runs = apps.get_model("ensemble", "Run").objects
    runs.filter(kind="training").update(optimistic=True)
    runs.filter(sources__run__isnull=False).update(optimistic=True)
    # An output with no fingerprint is never read again.
    apps.get_model("ensemble", "TrainedWord").objects.update(fingerprint="")


def rewind_jobs(apps: Any, schema_editor: Any) -> None:
    """A job that may yet go on, or be retried, must not build on the words that it has trained."""
    jobs = apps.get_model("jobs", "Job").objects
    for kind, stage in _TRAINING_STAGE.items():
        for job in jobs.filter(kind=kind, stage__gte=stage):
            if not job.units.exclude(state="done").exists():
                continue
            job.units.filter(stage__gt=stage).delete()
            for unit in job.units.filter(stage=stage):
                unit.payload = {"lexelts": [unit.payload["lexelt"]]}
                if unit.state != "failed":
                    unit.state, unit.lease, unit.fraction, unit.attempts = "pending", None, 0, 0
                unit.save()
            if job.state != "finished":
                job.stage = stage
                job.save()


class Migration(migrations.Migration):
    dependencies = [
        ("ensemble", "0002_run_answering"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="optimistic",
            field=models.BooleanField(
                default=False,
                help_text="Its cross-validation may be too high: held-out labels could reach their predictions.",
            ),
        ),
        migrations.AlterField(
            model_name="trainedword",
            name="fingerprint",
            field=models.CharField(default="", help_text="Of all that the output depends on.", max_length=64),
        ),
        migrations.AlterField(
            model_name="trainedword",
            name="instances",
            field=models.BinaryField(help_text="The keys of the output's rows."),
        ),
        migrations.RunPython(mark_runs, migrations.RunPython.noop),
        migrations.RunPython(rewind_jobs, migrations.RunPython.noop),
    ]
