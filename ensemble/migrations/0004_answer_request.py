"""Gives the run that an upload names a foreign key. The number of a run that has been deleted is dropped."""

from typing import Any

from django.db import migrations, models


def copy_runs(apps: Any, schema_editor: Any) -> None:
    runs, requests = (apps.get_model("ensemble", name).objects for name in ("Run", "AnswerRequest"))
    uploads = apps.get_model("corpora", "Upload").objects.filter(adds_to__isnull=False, run__isnull=False)
    for upload, corpus, run in uploads.values_list("id", "adds_to", "run"):
        if runs.filter(pk=run, corpus=corpus).exists():
            requests.create(upload_id=upload, run_id=run)


class Migration(migrations.Migration):
    dependencies = [("corpora", "0004_passages"), ("ensemble", "0003_optimistic")]
    run_before = [("corpora", "0005_remove_upload_run")]

    operations = [
        migrations.CreateModel(
            name="AnswerRequest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("upload", models.OneToOneField("corpora.upload", models.CASCADE, related_name="answer_request")),
                ("run", models.ForeignKey("ensemble.run", models.CASCADE, related_name="answer_requests")),
            ],
        ),
        migrations.AlterField(
            "study",
            "answers_path",
            models.TextField(blank=True, help_text="Of the file that `ensemble.predictions.variants` reads."),
        ),
        migrations.RunPython(copy_runs, migrations.RunPython.noop),
    ]
