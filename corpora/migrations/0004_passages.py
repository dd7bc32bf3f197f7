"""Moves the instances' text, tags and parses into passages, which equal and overlapping contexts share."""

from collections import Counter
from typing import Any

from django.db import migrations, models

from corpora.text.context import ParsedWord
from corpora.text.passages import AnnotatedText, share


def share_passages(apps: Any, schema_editor: Any) -> None:
    Corpus, Instance, Passage = (apps.get_model("corpora", name) for name in ("Corpus", "Instance", "Passage"))
    update = 'UPDATE corpora_instance SET passage_id = %s, start = %s, "end" = %s WHERE id = %s'
    for corpus in Corpus.objects.values_list("id", flat=True):
        rows = Instance.objects.filter(lexelt__corpus=corpus).values_list("id", "document", "text", "tags", "parse")
        distinct: dict[AnnotatedText, AnnotatedText] = {}
        contexts = {}
        for key, document, text, tags, parse in rows.iterator():
            context = AnnotatedText(text, tuple(map(tuple, tags)), tuple(map(ParsedWord._make, parse)))
            contexts[key] = document, distinct.setdefault(context, context)
        texts, places = share(contexts.values())
        placed = {key: places[context] for key, (_, context) in contexts.items()}
        targets = Counter(place.passage for place in placed.values())
        passages = {
            index: Passage(corpus_id=corpus, shared=targets[index] > 1, **texts[index]._asdict())
            for index in sorted(targets)
        }
        Passage.objects.bulk_create(passages.values(), batch_size=500)
        with schema_editor.connection.cursor() as cursor:
            cursor.executemany(update, [(passages[at].pk, start, end, key) for key, (at, start, end) in placed.items()])
    # PostgreSQL alters no table whose keys are still to be checked.
    schema_editor.connection.check_constraints()


def passage_key(**options: Any) -> Any:
    return models.ForeignKey("corpora.passage", models.DO_NOTHING, related_name="instances", **options)


class Migration(migrations.Migration):
    dependencies = [("corpora", "0003_table_columns")]

    operations = [
        migrations.CreateModel(
            name="Passage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("corpus", models.ForeignKey("corpora.corpus", models.CASCADE, related_name="passages")),
                ("text", models.TextField()),
                ("tags", models.JSONField(default=list)),
                ("parse", models.JSONField(default=list)),
                ("shared", models.BooleanField(default=False, help_text="It came with more than one target.")),
            ],
            options={"ordering": ["id"]},
        ),
        migrations.AddField("instance", "passage", passage_key(null=True)),
        migrations.AddField("instance", "start", models.PositiveIntegerField(null=True)),
        migrations.AddField("instance", "end", models.PositiveIntegerField(null=True)),
        migrations.RunPython(share_passages, migrations.RunPython.noop),
        migrations.RemoveField("instance", "text"),
        migrations.RemoveField("instance", "tags"),
        migrations.RemoveField("instance", "parse"),
        migrations.AlterField("instance", "start", models.PositiveIntegerField()),
        migrations.AlterField("instance", "end", models.PositiveIntegerField()),
        migrations.AlterField("instance", "passage", passage_key()),
    ]
