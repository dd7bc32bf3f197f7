import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("adjudication", "0001_initial"),
        ("corpora", "0002_sense_rank"),
    ]

    operations = [
        migrations.AddField(
            model_name="item",
            name="sent_to",
            field=models.ForeignKey(
                help_text="The second look that took its instance over.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="adjudication.campaign",
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="wrote",
            field=models.ForeignKey(
                help_text="In which its judgements became gold. It outlasts a decision, which may be undone.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="corpora.revision",
            ),
        ),
    ]
