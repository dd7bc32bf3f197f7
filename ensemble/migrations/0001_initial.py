import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("corpora", "0001_initial"),
        ("jobs", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(choices=[("training", "Training"), ("combination", "Combination")], max_length=20),
                ),
                ("config", models.JSONField()),
                ("revision", models.PositiveIntegerField(help_text="The gold revision that it learned from.")),
                (
                    "versions",
                    models.JSONField(default=dict, help_text="Of the libraries that the predictions depend on."),
                ),
                (
                    "analysis",
                    models.JSONField(default=dict, help_text="How the text was analysed, and the features it lacked."),
                ),
                ("weights", models.JSONField(default=list)),
                ("shared_path", models.TextField(blank=True)),
                (
                    "scores",
                    models.JSONField(default=dict, help_text="The consensus's fine-grained recall on each split."),
                ),
                (
                    "final",
                    models.BooleanField(default=False, help_text="Shows its test scores in a corpus that hides them."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="corpora.corpus"
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="jobs.job"),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Ingredient",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "run",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ensemble.run"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="System",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("label", models.CharField(max_length=200)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("baseline", "Baseline"),
                            ("member", "Member"),
                            ("combiner", "Combiner"),
                            ("consensus", "Consensus"),
                            ("uploaded", "Uploaded"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "votes",
                    models.BooleanField(
                        default=False, help_text="Whether it counts in its run's per-instance agreement."
                    ),
                ),
                ("has_distribution", models.BooleanField(default=True)),
                (
                    "coverage",
                    models.JSONField(default=dict, help_text="For an uploaded system, its import's counts by split."),
                ),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="systems", to="corpora.corpus"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="systems",
                        to="ensemble.run",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="run",
            name="sources",
            field=models.ManyToManyField(
                related_name="combined_in", through="ensemble.Ingredient", to="ensemble.system"
            ),
        ),
        migrations.CreateModel(
            name="PredictionBlock",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first", models.BigIntegerField()),
                ("last", models.BigIntegerField()),
                ("answers", models.BinaryField()),
                ("instances", models.BinaryField()),
                ("senses", models.BinaryField()),
                ("distribution", models.BinaryField()),
                (
                    "lexelt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="corpora.lexelt"
                    ),
                ),
                (
                    "system",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="blocks",
                        to="ensemble.system",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="ingredient",
            name="system",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="ensemble.system"
            ),
        ),
        migrations.CreateModel(
            name="TrainedWord",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.TextField()),
                ("size", models.PositiveIntegerField()),
                ("instances", models.BinaryField(help_text="The keys of the file's rows.")),
                ("folds", models.BinaryField(help_text="Each row's fold; -1 outside training.")),
                (
                    "fingerprint",
                    models.CharField(default="", help_text="Of all that the file depends on.", max_length=64),
                ),
                (
                    "lexelt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="corpora.lexelt"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="words", to="ensemble.run"
                    ),
                ),
            ],
            options={
                "ordering": ["lexelt_id"],
            },
        ),
        migrations.CreateModel(
            name="Vector",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("value", models.BinaryField()),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="corpora.corpus"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CacheEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=255)),
                ("path", models.TextField()),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="corpora.corpus"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("corpus", "key"), name="cached_once")],
            },
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=20)),
                ("result", models.JSONField(null=True)),
                ("answers_path", models.TextField(blank=True, help_text="Of the file that `ensemble.variants` reads.")),
                (
                    "job",
                    models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="jobs.job"),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="studies", to="ensemble.run"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("run", "kind"), name="study_made_once")],
            },
        ),
        migrations.AddConstraint(
            model_name="system",
            constraint=models.UniqueConstraint(fields=("run", "name"), name="system_named_once"),
        ),
        migrations.AddConstraint(
            model_name="system",
            constraint=models.UniqueConstraint(
                condition=models.Q(("run", None)), fields=("corpus", "name"), name="upload_named_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="predictionblock",
            constraint=models.UniqueConstraint(fields=("system", "lexelt", "first"), name="block_stored_once"),
        ),
        migrations.AddConstraint(
            model_name="trainedword",
            constraint=models.UniqueConstraint(fields=("run", "lexelt"), name="word_trained_once"),
        ),
    ]
