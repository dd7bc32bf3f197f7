"""Routes for accepting a run's confident answers as model-labelled gold."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from adjudication.judging import acceptance
from corpora.access import Role
from corpora.api.base import KeyField, KeyFilter, user_of, validated
from corpora.models import Revision
from ensemble.runs.launching import run_for


class AcceptanceSerializer(serializers.ModelSerializer[Revision]):
    revision = serializers.IntegerField(source="number")
    author = serializers.CharField(allow_null=True)
    standing = serializers.SerializerMethodField(help_text="How many instances still have its label.")

    class Meta:
        model = Revision
        fields = ["id", "corpus", "revision", "author", "reason", "standing", "created_at"]

    def get_standing(self, revision: Revision) -> int:
        return len(acceptance.standing_labels(revision))


class ThresholdSerializer(serializers.Serializer[Any]):
    run = KeyField()
    min_confidence = serializers.FloatField(min_value=0, max_value=1)


class NewAcceptanceSerializer(ThresholdSerializer):
    precision = serializers.FloatField(help_text="As the preview gave it. If the estimate has changed, that gives 409.")


class OfferSerializer(serializers.Serializer[Any]):
    instances = serializers.IntegerField(help_text="How many would be labelled.")
    precision = serializers.FloatField(allow_null=True)
    is_measured = serializers.BooleanField(help_text="If not, the precision is only the run's mean confidence.")
    interval = serializers.ListField(child=serializers.FloatField(), allow_null=True, help_text="At 95%.")
    checked = serializers.IntegerField(help_text="The instances, labelled by people, that it is measured on.")
    mean_confidence = serializers.FloatField(allow_null=True)


class AcceptanceFilter(django_filters.FilterSet):  # type: ignore[misc]
    corpus = KeyFilter()


class AcceptanceViewSet(viewsets.ReadOnlyModelViewSet[Revision]):
    """Confident consensus answers that a manager has accepted in bulk. They are recorded as model-labelled."""

    queryset = Revision.objects.none()
    serializer_class = AcceptanceSerializer
    filterset_class = AcceptanceFilter

    def get_queryset(self) -> QuerySet[Revision]:
        return acceptance.visible_acceptances(self.request.user)

    @extend_schema(request=ThresholdSerializer, responses=OfferSerializer)
    @action(detail=False, methods=["post"])
    def preview(self, request: Request) -> Response:
        """How many answers would be accepted, and their estimated precision."""
        given = validated(ThresholdSerializer, request)
        candidates = acceptance.Candidates(run_for(request.user, given["run"], Role.MANAGER))
        return Response(OfferSerializer(candidates.offer(given["min_confidence"])).data)

    @extend_schema(request=NewAcceptanceSerializer, responses={201: AcceptanceSerializer})
    def create(self, request: Request) -> Response:
        """Label the instances that have no label, outside the test split, where the consensus is this sure."""
        given = validated(NewAcceptanceSerializer, request)
        made = acceptance.accept(user_of(request), run_for(request.user, given.pop("run"), Role.MANAGER), **given)
        return Response(AcceptanceSerializer(made).data, status.HTTP_201_CREATED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: str) -> Response:
        """Clear its labels, but for those that people have replaced since."""
        acceptance.undo_acceptance(user_of(request), self.get_object())
        return Response(AcceptanceSerializer(self.get_object()).data)
