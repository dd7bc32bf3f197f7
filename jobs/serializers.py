"""Jobs and workers as the API shows them."""

from typing import Any

from rest_framework import serializers

from jobs.models import Job, Unit
from jobs.progress import progress_of


class UnitProgressSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(source="label")
    state = serializers.ChoiceField(Unit.State.choices)
    error = serializers.CharField()


class JobSerializer(serializers.Serializer[Any]):
    state = serializers.ChoiceField(Job.State.choices)
    error = serializers.CharField()
    stage = serializers.CharField()
    fraction = serializers.FloatField()
    seconds = serializers.FloatField(allow_null=True)
    seconds_left = serializers.FloatField(allow_null=True)
    needs_worker = serializers.BooleanField(help_text="The job is waiting, and no worker is alive.")
    units = UnitProgressSerializer(many=True)
    failures = UnitProgressSerializer(many=True)

    def to_representation(self, instance: Job) -> dict[str, Any]:
        return super().to_representation(progress_of(instance))


class WorkerStateSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    slots = serializers.IntegerField(help_text="How many units it does at once.")
    seen_at = serializers.DateTimeField()
    alive = serializers.BooleanField()


class JobStateSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    kind = serializers.CharField()
    scope = serializers.CharField(help_text="What it belongs to, such as corpora/3.")
    state = serializers.ChoiceField(Job.State.choices)
    stage = serializers.CharField()
    created_at = serializers.DateTimeField()
    running = serializers.IntegerField(help_text="Units in a worker's hands.")
    waiting = serializers.IntegerField(help_text="Units of this stage that no worker has yet.")
    error = serializers.CharField()


class OverviewSerializer(serializers.Serializer[Any]):
    workers = WorkerStateSerializer(many=True)
    queue = JobStateSerializer(many=True)
    failed = JobStateSerializer(many=True)
