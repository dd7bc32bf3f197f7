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
