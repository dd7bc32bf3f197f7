from django.db import migrations, models

_WANTED = models.Q(judgements_needed__gt=0)


class Migration(migrations.Migration):
    dependencies = [("adjudication", "0003_fill_item_history")]

    # Renaming a field does not reach the conditions of indexes, so they are made again.
    operations = [
        migrations.RemoveIndex("item", "wanted_in_order"),
        migrations.RemoveIndex("item", "wanted_by_word"),
        migrations.RenameField("item", "room", "judgements_needed"),
        migrations.AddIndex(
            "item", models.Index(fields=["campaign", "position"], condition=_WANTED, name="wanted_in_order")
        ),
        migrations.AddIndex(
            "item", models.Index(fields=["campaign", "lexelt", "position"], condition=_WANTED, name="wanted_by_word")
        ),
    ]
