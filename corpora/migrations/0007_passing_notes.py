"""Drops the import's count of instances without gold, which stayed after their key came. The dashboard counts them."""

import re
from typing import Any

from django.db import migrations

_NOTE = re.compile(r"[\d,]+ of the (train|test) instances have no gold sense, and will not be .+ until they do\.")


def drop_notes(apps: Any, schema_editor: Any) -> None:
    for corpus in apps.get_model("corpora", "Corpus").objects.all():
        corpus.notes = [note for note in corpus.notes if not _NOTE.fullmatch(note)]
        corpus.save(update_fields=["notes"])


class Migration(migrations.Migration):
    dependencies = [("corpora", "0006_import_stages")]

    operations = [migrations.RunPython(drop_notes, migrations.RunPython.noop)]
