from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("adjudication", "0012_track_record"),
    ]

    operations = [
        migrations.AlterField(
            model_name="item",
            name="state",
            field=models.CharField(
                choices=[
                    ("open", "Waiting for judgements"),
                    ("conflict", "Waiting for an adjudicator"),
                    ("judged", "Judged once"),
                    ("agreed", "Agreed"),
                    ("adjudicated", "Adjudicated"),
                    ("labelled", "Labelled in bulk, by an import or by an estimate"),
                    ("sent_back", "Sent back"),
                ],
                default="open",
                max_length=20,
            ),
        ),
    ]
