"""A run's disagreements as Label Studio's tasks, each with a system's answer as its prediction."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from rest_framework import serializers

from corpora.batches import BATCH_SIZE, require_not_deleted
from corpora.formats.parts.label_studio_tasks import Suggestion, task, task_lines
from corpora.formats.records import InstanceRecord
from corpora.models import Instance
from corpora.options import options_by_word
from corpora.split_policy import MODEL_ADVICE
from ensemble.predictions import disagreements
from ensemble.predictions.blocks import Keys
from ensemble.predictions.filters import Filters, FilterSerializer
from ensemble.predictions.results import Results


class TasksSerializer(FilterSerializer):
    limit = serializers.IntegerField(required=False, min_value=1, max_value=1 << 31, help_text="Only the first.")


def export_tasks(results: Results, filters: Filters, limit: int | None = None) -> Iterator[str]:
    """The instances that the list of disagreements has, in its order, but for those of the test split."""
    if filters.split and not MODEL_ADVICE.allows(filters.split):
        cause = "A model must not choose test instances for annotators, or show them its answers."
        raise ValidationError(f"{cause} Export the corpus's test split as tasks instead.")
    rows = disagreements.select(results, filters if filters.narrowed else replace(filters, min_dissenters=1))
    rows = rows[MODEL_ADVICE.mask(results.rows.splits[rows])]
    # An instance may have been set aside for testing, or excluded, since the run.
    still_open = Instance.objects.filter(MODEL_ADVICE.where("split"), lexelt__corpus=results.corpus, excluded=False)
    rows = rows[np.isin(results.rows.instances[rows], list(still_open.values_list("id", flat=True)))][:limit]
    if not len(rows):
        raise ValidationError("No instance outside the test split matches, so there is nothing to export.")
    return task_lines(_tasks(results, filters, rows))


def _tasks(results: Results, filters: Filters, rows: Keys) -> Iterator[dict[str, Any]]:
    options = options_by_word(results.corpus)
    model = f"wsdweb run {results.run.pk} {filters.system}"
    for start in range(0, len(rows), BATCH_SIZE):
        for case in disagreements.describe(results, filters, rows[start : start + BATCH_SIZE]):
            instance, senses = case.instance, options[case.instance.lexelt_id]
            record = InstanceRecord(instance.lexelt.name, instance.name, instance.context, split=instance.split)
            answer = case.sense.name if case.sense else ""
            yield task(record, senses, Suggestion(model, answer, case.confidence) if answer in senses else None)
    require_not_deleted(results.corpus, results.run)
