from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpora", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="invitation",
            name="role",
            field=models.CharField(
                choices=[
                    ("viewer", "Viewer"),
                    ("annotator", "Annotator"),
                    ("adjudicator", "Adjudicator"),
                    ("manager", "Manager"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="membership",
            name="role",
            field=models.CharField(
                choices=[
                    ("viewer", "Viewer"),
                    ("annotator", "Annotator"),
                    ("adjudicator", "Adjudicator"),
                    ("manager", "Manager"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="revision",
            name="source",
            field=models.CharField(
                choices=[
                    ("import", "Imported"),
                    ("judged", "Judged once"),
                    ("agreed", "Agreed"),
                    ("adjudicated", "Adjudicated"),
                    ("bulk", "Given in bulk"),
                    ("undo", "Undone"),
                ],
                max_length=20,
            ),
        ),
    ]
