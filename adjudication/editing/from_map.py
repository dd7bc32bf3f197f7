"""Giving a sense to uses that were chosen on a word's map, and naming that sense in the same step."""

from collections.abc import Collection, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from accounts.models import User
from adjudication.editing import senses as editing
from adjudication.judging.decisions import BulkLabels, decide_in_bulk
from adjudication.models import Decision
from corpora.models import Lexelt


@transaction.atomic
def label_from_map(
    user: User,
    lexelt: Lexelt,
    instances: Collection[int],
    senses: Sequence[str] = (),
    new_sense: str = "",
    definition: str = "",
    **guards: Any,
) -> BulkLabels:
    """Label them in bulk, with listed `senses` or with a `new_sense`, which an undo takes back with the labels.

    `guards` are those of `decide_in_bulk`. If it refuses, no sense is added.
    """
    if bool(senses) == bool(new_sense):
        raise ValidationError("Either choose one of the word's senses or name a new one.")
    if definition and not new_sense:
        raise ValidationError("A definition goes with a new sense. Name the sense too.")
    if not set(lexelt.instances.values_list("id", flat=True)).issuperset(instances):
        raise ValidationError(f"The instances must all be of {lexelt.name}.")
    named = editing.add(user, lexelt, new_sense, definition=definition).changed[0] if new_sense else None
    made = decide_in_bulk(user, lexelt.corpus, instances, [named.name] if named else senses, **guards)
    Decision.objects.filter(revision=made.decisions[0].revision).update(from_map=True, new_sense=named)
    return made
