"""Takes the stray brackets off stored definitions from SENSEVAL-3's dictionary.

That file has each of WordNet's glosses in brackets. A definition kept the first, and the last if it had no examples.
"""

from itertools import accumulate, groupby
from operator import attrgetter
from typing import Any

from django.db import migrations


def _unwrapped(definition: str) -> str | None:
    """None unless the first bracket holds all the rest. That of “(law) a ruling” does not."""
    depths = [*accumulate((character == "(") - (character == ")") for character in definition)]
    if not definition.startswith("(") or 0 in depths[:-1]:
        return None
    return (definition[1:] if depths[-1] else definition[1:-1]).strip(" ;:")


def remove_brackets(apps: Any, schema_editor: Any) -> None:
    senses = apps.get_model("corpora", "Sense").objects
    edited = apps.get_model("corpora", "Amendment").objects.filter(sense__isnull=False, before__has_key="definition")
    as_imported = senses.filter(name__contains="%").exclude(definition="").exclude(pk__in=edited.values("sense"))
    suspects = as_imported.filter(lexelt__in=as_imported.filter(definition__startswith="(").values("lexelt"))
    mended = []
    for _, group in groupby(suspects.order_by("lexelt_id").only("lexelt", "definition"), attrgetter("lexelt_id")):
        own = list(group)
        for sense in own:
            sense.definition = _unwrapped(sense.definition)
        # Where only some of a word's definitions look so, they came from elsewhere, and their brackets are meant.
        if all(sense.definition for sense in own):
            mended += own
    senses.bulk_update(mended, ["definition"], 200)


class Migration(migrations.Migration):
    dependencies = [("corpora", "0016_hidden_corpora")]

    operations = [migrations.RunPython(remove_brackets, migrations.RunPython.noop)]
