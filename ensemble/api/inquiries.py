"""Asking a language model about a run's instances."""

from typing import Any

import django_filters
from django.db.models import Count, QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from corpora.access import Role, require
from corpora.api.base import KeyField, KeyFilter, role_needed, user_of, validated
from corpora.api.jobs import JobActions
from ensemble.inquiries import launching
from ensemble.inquiries.terms import NUMBERS, SPLIT_CHOICES, Terms
from ensemble.models import Endpoint, Inquiry, Question, Run
from ensemble.runs.launching import run_for
from jobs.serializers import JobSerializer


class InquirySerializer(serializers.ModelSerializer[Inquiry]):
    job = JobSerializer()
    outcomes = serializers.SerializerMethodField(help_text="Instances by outcome. All but `answered` are abstentions.")

    class Meta:
        model = Inquiry
        fields = [
            *("id", "base", "run", "endpoint", "model", "terms", "job"),
            *("requests", "input_tokens", "output_tokens", "capped", "outcomes"),
        ]

    def get_outcomes(self, inquiry: Inquiry) -> dict[str, int]:
        return dict(inquiry.questions.exclude(outcome="").order_by().values_list("outcome").annotate(Count("id")))


class QuestionSerializer(serializers.ModelSerializer[Question]):
    class Meta:
        model = Question
        fields = ["instance", "in_sample", "senses", "prompt", "outcome", "reading", "reused"]


class InquiryTermsSerializer(serializers.Serializer[Any]):
    run = KeyField(help_text="A finished training run.")
    endpoint = KeyField(help_text="From /corpora/{id}/endpoints/.")
    share = serializers.FloatField(required=False, help_text=f"Of each split's instances. Default: {Terms.share}.")
    split = serializers.ChoiceField(
        list(filter(None, SPLIT_CHOICES)), required=False, help_text=f"Default: {SPLIT_CHOICES[''].lower()}."
    )
    prompt = serializers.CharField(required=False, help_text="With {passage}, {senses} and the other placeholders.")
    guidelines = serializers.CharField(required=False, allow_blank=True)
    reason = serializers.BooleanField(required=False, help_text="Ask for a short reason.")

    def get_fields(self) -> dict[str, Any]:
        numbers = {
            name: serializers.IntegerField(
                required=False,
                allow_null=name.startswith("max_"),
                help_text=f"{number.label}. {number.help} Default: {getattr(Terms, name)}.",
            )
            for name, number in NUMBERS.items()
        }
        return super().get_fields() | numbers


class NewInquirySerializer(InquiryTermsSerializer):
    trial = serializers.BooleanField(required=False, help_text="Ask about ten instances, and make no run.")


class EstimateSerializer(serializers.Serializer[Any]):
    routed = serializers.IntegerField(help_text="The least sure instances.")
    sample = serializers.IntegerField(help_text="Further labelled instances, to learn the model's weight from.")
    requests = serializers.IntegerField(help_text="Without those whose replies are kept.")
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()
    exceeds_cap = serializers.BooleanField()
    example = serializers.CharField(help_text="One of the prompts.")
    warning = serializers.CharField(help_text="Empty, unless the prompts would say too little.")


class InquiryFilter(django_filters.FilterSet):  # type: ignore[misc]
    base = KeyFilter()
    run = KeyFilter()


class InquiryViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, JobActions):
    """Questions to a language model. Poll `job`; the results are those of the new `run`."""

    queryset = Inquiry.objects.none()
    serializer_class = InquirySerializer
    filterset_class = InquiryFilter

    def get_queryset(self) -> QuerySet[Inquiry]:
        return launching.visible_inquiries(self.request.user)

    def check_object_permissions(self, request: Request, inquiry: Inquiry) -> None:
        require(request.user, inquiry.base.corpus, role_needed(request))

    @extend_schema(request=NewInquirySerializer, responses={202: InquirySerializer})
    def create(self, request: Request) -> Response:
        """Ask about the instances that a run is least sure of, and make a run that weighs the answers in."""
        given = validated(NewInquirySerializer, request)
        trial = given.pop("trial", False)
        run, endpoint, terms = self._subjects(given)
        inquiry = launching.launch_inquiry(run, user_of(request), endpoint, terms, trial)
        return Response(InquirySerializer(inquiry).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=InquiryTermsSerializer, responses=EstimateSerializer)
    @action(detail=False, methods=["post"])
    def estimate(self, request: Request) -> Response:
        """The requests and tokens that it would take. Nothing is sent to the endpoint."""
        estimate = launching.estimate(*self._subjects(validated(InquiryTermsSerializer, request)))
        return Response(EstimateSerializer(estimate).data)

    def _subjects(self, given: dict[str, Any]) -> tuple[Run, Endpoint, Terms]:
        run = run_for(self.request.user, given.pop("run"), Role.MANAGER)
        return run, get_object_or_404(Endpoint, pk=given.pop("endpoint")), Terms(**given)

    @extend_schema(responses=QuestionSerializer(many=True))
    @action(detail=True, filterset_class=None)
    def questions(self, request: Request, pk: str) -> Response:
        """Each instance with what the model wrote, in the order of asking."""
        page = self.paginate_queryset(self.get_object().questions.all())
        return self.get_paginated_response(QuestionSerializer(page, many=True).data)
