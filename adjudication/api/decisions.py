"""Routes for deciding gold, and for the lists that say what to decide next."""

from typing import Any

import django_filters
import numpy as np
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from adjudication.answers import NOT_THIS_WORD
from adjudication.api.serializers import SuspectQuerySerializer, SuspectSerializer, names
from adjudication.campaigns.suspects import describe_suspects, rank_suspects
from adjudication.judging import decisions
from adjudication.judging.queue import ERRORS_FIRST, QUEUE_ORDERS, waiting
from adjudication.models import Decision
from corpora.access import Role, instance_for
from corpora.api.base import KeyField, KeyFilter, user_of, validated
from corpora.api.queries import with_query
from corpora.api.serializers import SenseNames
from corpora.parameters import parse
from ensemble.api.results import case_page
from ensemble.api.serializers import CaseSerializer
from ensemble.predictions.filters import Filters, FilterSerializer, parse_filters
from ensemble.reports.catalogue import results_of
from ensemble.runs.launching import run_for


class DecisionSerializer(serializers.ModelSerializer[Decision]):
    corpus = serializers.IntegerField(source="revision.corpus_id")
    revision = serializers.IntegerField(source="revision.number")
    senses = SenseNames(help_text="None means “not this word”.")
    author = serializers.CharField(source="revision.author")
    reason = serializers.CharField(source="revision.reason")
    created_at = serializers.DateTimeField(source="revision.created_at")
    undone_by = serializers.IntegerField(source="undone_by.number", allow_null=True, help_text="A revision.")

    class Meta:
        model = Decision
        fields = [
            "id",
            "corpus",
            "instance",
            "run",
            "revision",
            "senses",
            "author",
            "reason",
            "created_at",
            "undone_by",
        ]


class NewDecisionSerializer(serializers.Serializer[Any]):
    instance = KeyField(help_text="The instance's key, as predictions and disagreements give it.")
    senses = names(f"Senses of its word, U, P, or {NOT_THIS_WORD} by itself.", max_length=100)
    reason = serializers.CharField(default="", allow_blank=True)
    run = KeyField(required=False)
    seen = KeyField(required=False, help_text="The corpus's revision when you looked. A later change gives 409.")
    replace = serializers.BooleanField(
        default=False, help_text="Overwrite another person's decision. With neither this nor seen, that gives 409."
    )


class DecisionFilter(django_filters.FilterSet):  # type: ignore[misc]
    corpus = KeyFilter("revision__corpus")
    instance = KeyFilter()
    run = KeyFilter()
    author = django_filters.CharFilter("revision__author__username")
    undone = django_filters.BooleanFilter("undone_by", lookup_expr="isnull", exclude=True)


class DecisionViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet[Decision]):
    """Rulings on instances. Each is a gold revision."""

    queryset = Decision.objects.none()
    serializer_class = DecisionSerializer
    filterset_class = DecisionFilter

    def get_queryset(self) -> QuerySet[Decision]:
        return decisions.visible_decisions(self.request.user)

    @extend_schema(request=NewDecisionSerializer, responses={201: DecisionSerializer})
    def create(self, request: Request) -> Response:
        given, user = validated(NewDecisionSerializer, request), user_of(request)
        instance = instance_for(user, given["instance"])
        run = run_for(user, given["run"]) if "run" in given else None
        guards = {"seen": given.get("seen"), "replace": given["replace"]}
        decision = decisions.decide(user, instance, given["senses"], given["reason"], run, **guards)
        return Response(DecisionSerializer(decision).data, status.HTTP_201_CREATED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: str) -> Response:
        """Restore the gold that the instance had before."""
        decision = self.get_object()
        decisions.undo(user_of(request), decision)
        return Response(DecisionSerializer(decision).data)


class QueueOrderSerializer(serializers.Serializer[Any]):
    order = serializers.ChoiceField(QUEUE_ORDERS, default=ERRORS_FIRST)


class QueueView(GenericAPIView[Any]):
    filter_backends = []

    @with_query([FilterSerializer, QueueOrderSerializer], responses=CaseSerializer(many=True))
    def get(self, request: Request, id: int) -> Response:
        """The run's undecided instances: the likeliest errors, the least consensus or the most suspect gold first."""
        filters = parse_filters(FilterSerializer, request.query_params)
        results = results_of(run_for(request.user, id, Role.ADJUDICATOR), filters)
        rows = waiting(results, filters, **parse(QueueOrderSerializer, request.query_params))
        return case_page(self, results, filters, rows)


class SuspectsView(GenericAPIView[Any]):
    filter_backends = []

    @with_query([SuspectQuerySerializer], responses=SuspectSerializer(many=True))
    def get(self, request: Request, id: int) -> Response:
        """A split's labelled instances, the likeliest wrong label first, by the latest gold."""
        results = results_of(run_for(request.user, id), Filters(revision="latest"))
        rows: Any = rank_suspects(results, **parse(SuspectQuerySerializer, request.query_params))
        page = describe_suspects(results, np.array(self.paginate_queryset(rows), dtype=np.int64))
        return self.get_paginated_response(SuspectSerializer(page, many=True).data)
