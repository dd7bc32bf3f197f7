"""Routes for the judges' distributions: their export, scores against them, and gold from them."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from adjudication.api.acceptances import AcceptanceFilter, AcceptanceSerializer
from adjudication.api.serializers import RecordFormatSerializer
from adjudication.estimates.export import export_labels
from adjudication.estimates.scores import soft_scope, soft_score_tables
from adjudication.judging import estimated_gold
from corpora.access import Role, corpus_for
from corpora.api.base import KeyField, user_of, validated
from corpora.api.queries import with_query
from corpora.exports import download
from corpora.fields import FILTER_HELP
from corpora.formats.records import SPLITS
from corpora.models import Revision
from corpora.parameters import parse
from ensemble.api.results import tables_response
from ensemble.api.serializers import TableChoiceSerializer, TablesSerializer
from ensemble.predictions.filters import PARTS_OF_SPEECH, parse_filters
from ensemble.runs.launching import run_for


class LabelsQuerySerializer(RecordFormatSerializer):
    split = serializers.ChoiceField(SPLITS, required=False, help_text="Default: all.")
    blind = serializers.BooleanField(default=False, help_text="Only judgements that were made without a suggestion.")


class SoftScoreQuerySerializer(serializers.Serializer[Any]):
    split = serializers.ChoiceField(SPLITS, required=False, help_text="Default: the one that has been judged most.")
    word = serializers.CharField(required=False, help_text="A lexelt's name.")
    pos = serializers.ChoiceField(list(PARTS_OF_SPEECH), required=False)
    field = serializers.CharField(required=False, max_length=320, help_text=FILTER_HELP)


class EstimateThresholdSerializer(serializers.Serializer[Any]):
    corpus = KeyField()
    min_probability = serializers.FloatField(min_value=estimated_gold.LEAST_PROBABILITY, max_value=1)
    replace = serializers.BooleanField(default=False, help_text="Imported and agreed labels too, but no decision.")


class NewEstimatedGoldSerializer(EstimateThresholdSerializer):
    instances = KeyField(help_text="As the preview gave it. If that has changed, the answer is 409.")


class EstimateOfferSerializer(serializers.Serializer[Any]):
    instances = serializers.IntegerField(help_text="How many would be labelled.")
    mean_probability = serializers.FloatField(allow_null=True)
    replaced = serializers.IntegerField(help_text="How many of them have another label.")
    left_alone = serializers.DictField(child=serializers.IntegerField(), help_text="Others as sure, by cause.")


class LabelsExportView(APIView):
    @with_query([LabelsQuerySerializer], responses={(200, "*/*"): OpenApiTypes.STR})
    def get(self, request: Request, id: int) -> HttpResponseBase:
        """Stream each judged instance's votes and estimated distribution."""
        corpus, given = corpus_for(request.user, id), parse(LabelsQuerySerializer, request.query_params)
        return download(export_labels(corpus, **given), f"{corpus.name} labels", given["format"])


class SoftScoresView(APIView):
    @with_query([SoftScoreQuerySerializer, TableChoiceSerializer], responses=TablesSerializer)
    def get(self, request: Request, id: int) -> HttpResponseBase:
        """Every system's Brier score and cross-entropy against the judges' votes, and against the estimates."""
        run = run_for(request.user, id)
        tables = soft_score_tables(soft_scope(run, parse_filters(SoftScoreQuerySerializer, request.query_params)))
        return tables_response(request, tables, f"{run.corpus.name} run {run.pk}")


class EstimatedGoldViewSet(viewsets.ReadOnlyModelViewSet[Revision]):
    """Estimates that a manager has made gold. Their labels have the source `estimated`."""

    queryset = Revision.objects.none()
    serializer_class = AcceptanceSerializer
    filterset_class = AcceptanceFilter

    def get_queryset(self) -> QuerySet[Revision]:
        return estimated_gold.visible_acceptances(self.request.user)

    @extend_schema(request=EstimateThresholdSerializer, responses=EstimateOfferSerializer)
    @action(detail=False, methods=["post"])
    def preview(self, request: Request) -> Response:
        """How many instances would be labelled, and which would be left alone."""
        given = validated(EstimateThresholdSerializer, request)
        candidates = estimated_gold.Candidates(
            corpus_for(request.user, given["corpus"], Role.MANAGER), given["replace"]
        )
        return Response(EstimateOfferSerializer(candidates.offer(given["min_probability"])).data)

    @extend_schema(request=NewEstimatedGoldSerializer, responses={201: AcceptanceSerializer})
    def create(self, request: Request) -> Response:
        """Give gold wherever the estimate is this sure."""
        given = validated(NewEstimatedGoldSerializer, request)
        corpus = corpus_for(request.user, given.pop("corpus"), Role.MANAGER)
        made = estimated_gold.accept(user_of(request), corpus, **given)
        return Response(AcceptanceSerializer(made).data, status.HTTP_201_CREATED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: str) -> Response:
        """Give back the gold from before it, but where that has changed again."""
        estimated_gold.undo(user_of(request), self.get_object())
        return Response(AcceptanceSerializer(self.get_object()).data)
