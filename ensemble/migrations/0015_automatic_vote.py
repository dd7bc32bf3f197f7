from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ensemble", "0014_usual_seconds")]

    operations = [
        migrations.AddField(
            "run",
            "automatic",
            models.BooleanField(
                default=False, help_text="A vote that nobody asked for. It goes with any of its systems."
            ),
        ),
    ]
