from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpora", "0015_estimated_labels"),
    ]

    operations = [
        migrations.AddField(
            model_name="corpus",
            name="lease",
            field=models.UUIDField(help_text="While it is staged, that of the unit that fills it.", null=True),
        ),
        migrations.AddField(
            model_name="corpus",
            name="state",
            field=models.CharField(
                choices=[("staged", "An import is filling it"), ("live", "Live"), ("deleted", "A job is removing it")],
                default="live",
                max_length=10,
            ),
        ),
    ]
