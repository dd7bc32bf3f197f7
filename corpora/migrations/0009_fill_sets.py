"""Gives stored all-words instances the field `set`, which their documents' names already hold."""

import re
from typing import Any

from django.db import migrations

_DOCUMENT_OF_SET = r"^(.{1,100})\.d[0-9]+$"
_ALL_WORDS_ID = r"(^|\.)d[0-9]+\.s[0-9]+\.[th][0-9]+$"


def fill_sets(apps: Any, schema_editor: Any) -> None:
    instances, value = apps.get_model("corpora", "Instance").objects, apps.get_model("corpora", "FieldValue")
    found = instances.filter(document__regex=_DOCUMENT_OF_SET).values_list("id", "name", "document")
    sets = [
        value(instance_id=key, name="set", value=document.rpartition(".")[0])
        for key, name, document in found
        if re.search(_ALL_WORDS_ID, name)
    ]
    value.objects.bulk_create(sets, 2000, ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [("corpora", "0008_field_values")]

    operations = [migrations.RunPython(fill_sets, migrations.RunPython.noop)]
