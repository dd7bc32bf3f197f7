import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("jobs", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Corpus",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                ("language", models.CharField(default="und", max_length=8)),
                ("description", models.TextField(blank=True, max_length=2000)),
                ("notes", models.JSONField(default=list, help_text="What the import had to say.")),
                (
                    "revision",
                    models.PositiveIntegerField(default=0, help_text="The number of the latest gold revision."),
                ),
                (
                    "imported",
                    models.PositiveIntegerField(
                        default=1, help_text="The last revision before anything but an import."
                    ),
                ),
                (
                    "edition",
                    models.PositiveIntegerField(default=0, help_text="Rises whenever instances are added or changed."),
                ),
                ("hide_test_scores", models.BooleanField(default=False, help_text="Until a run is marked final.")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("viewer", "Viewer"),
                            ("annotator", "Annotator"),
                            ("adjudicator", "Adjudicator"),
                            ("manager", "Manager"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="invitations", to="corpora.corpus"
                    ),
                ),
                ("link", models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, to="accounts.onetimelink")),
            ],
        ),
        migrations.CreateModel(
            name="Lexelt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255)),
                ("lemma", models.CharField(max_length=255)),
                ("pos", models.CharField(blank=True, max_length=1)),
                (
                    "forms",
                    models.JSONField(
                        default=list, help_text="Spellings known to be this word, for finding it in text."
                    ),
                ),
                ("left_out", models.JSONField(default=list, help_text="Spellings known not to be.")),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="lexelts", to="corpora.corpus"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Instance",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "split",
                    models.CharField(
                        choices=[("train", "Train"), ("test", "Test"), ("unlabelled", "Unlabelled")], max_length=10
                    ),
                ),
                ("name", models.CharField(help_text="The id that the file gave it.", max_length=255)),
                ("added", models.PositiveIntegerField(default=1, help_text="The revision that brought it.")),
                ("document", models.TextField(blank=True)),
                ("text", models.TextField()),
                ("spans", models.JSONField()),
                ("satellites", models.JSONField(default=list)),
                ("tags", models.JSONField(default=list)),
                ("topics", models.JSONField(default=list)),
                ("parse", models.JSONField(default=list)),
                (
                    "excluded",
                    models.BooleanField(default=False, help_text="From training, scores, queues and releases."),
                ),
                (
                    "form",
                    models.TextField(
                        default="", help_text="The target in lower case. It and the next two order a concordance."
                    ),
                ),
                ("before", models.TextField(default="", help_text="The words to its left, the nearest first.")),
                ("after", models.TextField(default="")),
                (
                    "lexelt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="instances", to="corpora.lexelt"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("viewer", "Viewer"),
                            ("annotator", "Annotator"),
                            ("adjudicator", "Adjudicator"),
                            ("manager", "Manager"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="memberships", to="corpora.corpus"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=60)),
                ("revision", models.PositiveIntegerField()),
                ("licence", models.CharField(max_length=200)),
                ("notes", models.TextField(blank=True)),
                ("path", models.TextField(blank=True)),
                ("sha256", models.CharField(blank=True, max_length=64)),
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
                        on_delete=django.db.models.deletion.CASCADE, related_name="releases", to="corpora.corpus"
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
            name="Revision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("import", "Imported"),
                            ("judged", "Judged once"),
                            ("agreed", "Agreed"),
                            ("adjudicated", "Adjudicated"),
                            ("bulk", "Given in bulk"),
                            ("undo", "Undone"),
                            ("senses", "Sense list changed"),
                            ("instances", "Instance changed"),
                        ],
                        max_length=20,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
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
                        on_delete=django.db.models.deletion.CASCADE, related_name="revisions", to="corpora.corpus"
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
            },
        ),
        migrations.CreateModel(
            name="Sense",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(blank=True, max_length=255)),
                ("definition", models.TextField(blank=True)),
                ("examples", models.JSONField(default=list)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("inventory", "Inventory"),
                            ("gold", "Gold"),
                            ("outside", "Only in a system's answers"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "position",
                    models.PositiveIntegerField(
                        help_text="Fixes the sense's colour and key; the most frequent is first."
                    ),
                ),
                (
                    "parent",
                    models.CharField(
                        help_text="Empty for none; null to follow the imported sense map.", max_length=255, null=True
                    ),
                ),
                ("retired", models.BooleanField(default=False, help_text="It can no longer be chosen.")),
                (
                    "merged",
                    models.BooleanField(default=False, help_text="Retired into its parent, which it now counts as."),
                ),
                (
                    "lexelt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="senses", to="corpora.lexelt"
                    ),
                ),
            ],
            options={
                "ordering": ["position", "id"],
            },
        ),
        migrations.CreateModel(
            name="Label",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "number",
                    models.PositiveIntegerField(
                        help_text="The revision's, repeated so that finding the last needs no join."
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("import", "Imported"),
                            ("judged", "Judged once"),
                            ("agreed", "Agreed"),
                            ("adjudicated", "Adjudicated"),
                            ("bulk", "Given in bulk"),
                        ],
                        default="import",
                        help_text="It outlasts an undo, a merge or a release.",
                        max_length=20,
                    ),
                ),
                (
                    "instance",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labels",
                        to="corpora.instance",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="labels", to="corpora.revision"
                    ),
                ),
                (
                    "sense",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="labels",
                        to="corpora.sense",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Amendment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("before", models.JSONField(help_text="The old value of each field that changed.")),
                (
                    "instance",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="amendments",
                        to="corpora.instance",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="amendments", to="corpora.revision"
                    ),
                ),
                (
                    "sense",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="amendments",
                        to="corpora.sense",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SenseLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("child", models.CharField(max_length=255)),
                ("parent", models.CharField(max_length=255)),
                ("children", models.PositiveIntegerField()),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sense_links", to="corpora.corpus"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SourceCard",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("revision", models.PositiveIntegerField(help_text="The corpus's, once that release was in it.")),
                ("text", models.TextField()),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="source_cards", to="corpora.corpus"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(blank=True, max_length=100)),
                ("language", models.CharField(blank=True, max_length=8)),
                ("encoding", models.CharField(blank=True, max_length=40)),
                (
                    "per_word",
                    models.PositiveIntegerField(
                        help_text="How many occurrences in text to draw; null for all.", null=True
                    ),
                ),
                ("seed", models.PositiveIntegerField(default=0)),
                (
                    "forms",
                    models.JSONField(
                        help_text="By word, the forms that a preview matched: form, count, example.", null=True
                    ),
                ),
                ("left_out", models.JSONField(default=dict, help_text="By word, the forms that are not that word.")),
                (
                    "run",
                    models.BigIntegerField(
                        help_text="The run that is to answer the instances that are added.", null=True
                    ),
                ),
                ("notes", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "adds_to",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="corpora.corpus"
                    ),
                ),
                (
                    "corpus",
                    models.ForeignKey(
                        help_text="Where the files went.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="corpora.corpus",
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="jobs.job"
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="UploadedFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("path", models.TextField()),
                ("size", models.BigIntegerField()),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("train", "Training data"),
                            ("test", "Test data"),
                            ("unlabelled", "Unlabelled data"),
                            ("text", "Text to find words in"),
                            ("key", "Key"),
                            ("sensemap", "Sense map"),
                            ("inventory", "Sense definitions"),
                            ("answers", "A system's answers"),
                            ("judgements", "Annotators' judgements"),
                            ("guidelines", "Guidelines"),
                            ("card", "A release's data card"),
                            ("skip", "Leave out"),
                        ],
                        max_length=20,
                    ),
                ),
                ("format", models.CharField(blank=True, max_length=100)),
                ("summary", models.TextField(blank=True)),
                ("problem", models.TextField(blank=True)),
                ("preview", models.TextField(blank=True)),
                ("header", models.JSONField(default=list, help_text="A table's column names.")),
                ("columns", models.JSONField(default=dict, help_text="The column that each field is read from.")),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="files", to="corpora.upload"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddConstraint(
            model_name="lexelt",
            constraint=models.UniqueConstraint(fields=("corpus", "name"), name="lexelt_named_once"),
        ),
        migrations.AddIndex(
            model_name="instance",
            index=models.Index(fields=["lexelt", "split"], name="corpora_ins_lexelt__8c3825_idx"),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("corpus", "user"), name="one_role_a_corpus"),
        ),
        migrations.AddConstraint(
            model_name="release",
            constraint=models.UniqueConstraint(fields=("corpus", "name"), name="release_named_once"),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(fields=("corpus", "number"), name="revision_numbered_once"),
        ),
        migrations.AddConstraint(
            model_name="sense",
            constraint=models.UniqueConstraint(fields=("lexelt", "name"), name="sense_named_once"),
        ),
        migrations.AddConstraint(
            model_name="label",
            constraint=models.UniqueConstraint(fields=("instance", "number", "sense"), name="label_given_once"),
        ),
        migrations.AddConstraint(
            model_name="senselink",
            constraint=models.UniqueConstraint(fields=("corpus", "child"), name="one_parent_a_sense"),
        ),
    ]
