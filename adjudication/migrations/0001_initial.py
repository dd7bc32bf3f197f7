import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("corpora", "0001_initial"),
        ("ensemble", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Campaign",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("guidelines", models.TextField(blank=True, max_length=20000)),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("paused", "Paused"), ("closed", "Closed")],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("words", models.JSONField(default=list, help_text="Lexelts' names; all of them if empty.")),
                (
                    "split",
                    models.CharField(
                        blank=True,
                        choices=[("train", "Train"), ("test", "Test"), ("unlabelled", "Unlabelled")],
                        help_text="Empty: all but the test.",
                        max_length=10,
                    ),
                ),
                (
                    "order",
                    models.CharField(
                        choices=[
                            ("least_consensus", "Least consensus"),
                            ("suspect", "Suspect gold"),
                            ("random", "Random"),
                            ("sent_back", "Sent back"),
                            ("imported", "Imported"),
                            ("check", "Check item"),
                        ],
                        default="least_consensus",
                        max_length=20,
                    ),
                ),
                (
                    "budget",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="The most instances.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10000000),
                        ],
                    ),
                ),
                (
                    "judges",
                    models.PositiveSmallIntegerField(
                        default=2,
                        help_text="How many judge each instance.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(20),
                        ],
                    ),
                ),
                (
                    "overlap",
                    models.FloatField(
                        default=0,
                        help_text="The share that everyone judges.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                    ),
                ),
                (
                    "checks",
                    models.PositiveIntegerField(
                        default=0,
                        help_text="Extra items with known answers.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
                (
                    "rule",
                    models.CharField(
                        choices=[
                            ("unanimous", "Everyone gives the same answer"),
                            ("majority", "More than half give the same answer"),
                            ("common", "All answers have a sense in common"),
                            ("never", "Only an adjudicator says so"),
                        ],
                        default="unanimous",
                        help_text="When answers become gold.",
                        max_length=10,
                    ),
                ),
                (
                    "review_changes",
                    models.BooleanField(default=False, help_text="Only an adjudicator changes existing gold."),
                ),
                ("suggestions", models.BooleanField(default=False, help_text="Annotators see the consensus's answer.")),
                (
                    "retrain_every",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Settled instances.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10000000),
                        ],
                    ),
                ),
                (
                    "seed",
                    models.PositiveIntegerField(
                        default=0,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                    ),
                ),
                (
                    "examples",
                    models.JSONField(default=list, help_text="Pairs of a sense and an instance that is shown with it."),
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
                        on_delete=django.db.models.deletion.CASCADE, related_name="campaigns", to="corpora.corpus"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        help_text="Whose order it is in now.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="ensemble.run",
                    ),
                ),
                (
                    "team",
                    models.ManyToManyField(
                        help_text="Empty: all who may judge.", related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "instance",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="decisions", to="corpora.instance"
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="corpora.revision"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        help_text="Whose queue it came from.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="ensemble.run",
                    ),
                ),
                (
                    "undone_by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="corpora.revision"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("least_consensus", "Least consensus"),
                            ("suspect", "Suspect gold"),
                            ("random", "Random"),
                            ("sent_back", "Sent back"),
                            ("imported", "Imported"),
                            ("check", "Check item"),
                        ],
                        max_length=20,
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("everyone", models.BooleanField(default=False)),
                ("room", models.PositiveSmallIntegerField(help_text="How many more judgements it takes.")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Waiting for judgements"),
                            ("conflict", "Waiting for an adjudicator"),
                            ("judged", "Judged once"),
                            ("agreed", "Agreed"),
                            ("adjudicated", "Adjudicated"),
                            ("labelled", "Labelled in bulk or by an import"),
                            ("sent_back", "Sent back"),
                        ],
                        default="open",
                        max_length=20,
                    ),
                ),
                ("seen", models.PositiveIntegerField(help_text="The gold revision when it joined the campaign.")),
                (
                    "answer",
                    models.JSONField(
                        help_text="The senses it is settled with, or that a check item is known by.", null=True
                    ),
                ),
                ("confidence", models.FloatField(null=True)),
                ("reviewed_until", models.DateTimeField(null=True)),
                (
                    "campaign",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="adjudication.campaign",
                    ),
                ),
                (
                    "instance",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="items", to="corpora.instance"
                    ),
                ),
                (
                    "lexelt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="corpora.lexelt"
                    ),
                ),
                (
                    "reviewer",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        help_text="That settled it.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="corpora.revision",
                    ),
                ),
                (
                    "suggestion",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="corpora.sense"
                    ),
                ),
            ],
            options={
                "ordering": ["position", "id"],
            },
        ),
        migrations.CreateModel(
            name="Flag",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("comment", models.TextField(blank=True)),
                ("resolved", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="flags", to="adjudication.item"
                    ),
                ),
            ],
            options={
                "ordering": ["resolved", "-id"],
            },
        ),
        migrations.CreateModel(
            name="Judgement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "annotator",
                    models.CharField(help_text="The user's name, or the one in an imported file.", max_length=150),
                ),
                (
                    "answer",
                    models.JSONField(help_text="The senses' keys, ascending. None of them means “not this word”."),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("current", "Current"),
                            ("replaced", "Replaced"),
                            ("undone", "Undone"),
                            ("late", "Came after its place had gone to someone else"),
                        ],
                        default="current",
                        max_length=10,
                    ),
                ),
                (
                    "first",
                    models.BooleanField(
                        default=True, help_text="The person's first answer, a slip undone at once aside."
                    ),
                ),
                ("suggested", models.BooleanField(default=False, help_text="Whether a suggestion was shown.")),
                ("seconds", models.FloatField(null=True)),
                ("token", models.CharField(blank=True, help_text="The sender's name for the request.", max_length=64)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="judgements", to="adjudication.item"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Lease",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "state",
                    models.CharField(
                        choices=[("held", "Held"), ("skipped", "Skipped"), ("answered", "Answered")],
                        default="held",
                        max_length=10,
                    ),
                ),
                ("expires_at", models.DateTimeField()),
                (
                    "suggested",
                    models.BooleanField(default=False, help_text="Whether they have ever been sent its suggestion."),
                ),
                (
                    "streak",
                    models.PositiveIntegerField(default=1, help_text="How many of this word they have had in a row."),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="leases",
                        to="adjudication.campaign",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="leases",
                        to="adjudication.item",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddConstraint(
            model_name="campaign",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("split", "test"), _negated=True),
                    models.Q(
                        ("suggestions", False), models.Q(("order__in", ["least_consensus", "suspect"]), _negated=True)
                    ),
                    _connector="OR",
                ),
                name="no_model_sways_the_test_split",
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("room__gt", 0)), fields=["campaign", "position"], name="wanted_in_order"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("room__gt", 0)), fields=["campaign", "lexelt", "position"], name="wanted_by_word"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["campaign", "state"], name="adjudicatio_campaig_ad7581_idx"),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("campaign", "instance"), name="instance_once_a_campaign"),
        ),
        migrations.AddConstraint(
            model_name="judgement",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "current")), fields=("item", "annotator"), name="judged_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="judgement",
            constraint=models.UniqueConstraint(
                condition=models.Q(("first", True)), fields=("item", "annotator"), name="one_first_answer"
            ),
        ),
        migrations.AddIndex(
            model_name="lease",
            index=models.Index(fields=["campaign", "user", "state"], name="adjudicatio_campaig_c282a0_idx"),
        ),
        migrations.AddConstraint(
            model_name="lease",
            constraint=models.UniqueConstraint(fields=("item", "user"), name="one_lease_a_person"),
        ),
    ]
