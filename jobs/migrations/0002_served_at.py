from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [
        migrations.RenameField("job", "woken_at", "served_at"),
        migrations.AlterField(
            "job", "served_at", models.DateTimeField(auto_now_add=True, help_text="When a worker last took a unit.")
        ),
    ]
