from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("adjudication", "0010_fill_counters"),
    ]

    operations = [
        migrations.AddField(
            model_name="campaign",
            name="pos",
            field=models.CharField(blank=True, help_text="Only the words of this part of speech.", max_length=1),
        ),
    ]
