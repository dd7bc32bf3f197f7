"""Launching and managing runs, studies and systems."""

from typing import Any

import django_filters
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from corpora.access import Role, corpus_for, require, visible_corpora
from corpora.api.base import KeyFilter, role_needed, user_of, validated
from corpora.api.jobs import JobActions
from ensemble.api import serializers as shapes
from ensemble.api.results import ResultActions
from ensemble.models import Run, Study, System
from ensemble.runs import deleting, launching
from ensemble.runs.additions import launch_answering
from ensemble.runs.combining import launch_combination
from ensemble.runs.joining import launch_joining
from ensemble.runs.studies import launch_study
from ensemble.runs.tagging import tag_text
from jobs.models import Job


class RunFilter(django_filters.FilterSet):  # type: ignore[misc]
    corpus = KeyFilter()
    kind = django_filters.ChoiceFilter(choices=Run.Kind.choices)
    state = django_filters.ChoiceFilter("job__state", choices=Job.State.choices)


class RunViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, ResultActions, JobActions):
    """Training runs and combinations, newest first."""

    queryset = Run.objects.none()
    filterset_class = RunFilter
    throttle_scope = ""

    def get_queryset(self) -> QuerySet[Run]:
        return launching.visible_runs(self.request.user)

    def get_serializer_class(self) -> Any:
        return shapes.RunSerializer if self.action == "list" else shapes.RunDetailSerializer

    def check_object_permissions(self, request: Request, run: Run) -> None:
        require(request.user, run.corpus, Role.VIEWER if self.action == "predict" else role_needed(request))

    @extend_schema(request=shapes.NewRunSerializer, responses={202: shapes.RunDetailSerializer})
    def create(self, request: Request) -> Response:
        """Launch training. Poll the run until its state is finished."""
        return self._launch(launching.launch, validated(shapes.NewRunSerializer, request))

    @extend_schema(request=shapes.NewCombinationSerializer, responses={202: shapes.RunDetailSerializer})
    @action(detail=False, methods=["post"])
    def combine(self, request: Request) -> Response:
        """Combine stored systems into a new run, with no retraining."""
        return self._launch(launch_combination, validated(shapes.NewCombinationSerializer, request))

    def _launch(self, launch: Any, given: dict[str, Any]) -> Response:
        corpus = corpus_for(self.request.user, given.pop("corpus"), Role.MANAGER)
        run = launch(corpus, user_of(self.request), **given)
        return Response(shapes.RunDetailSerializer(run).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def final(self, request: Request, pk: str) -> Response:
        """Mark the run final, which shows its test scores in a corpus that hides them. It cannot be undone."""
        run = self.get_object()
        launching.mark_final(run)
        return Response(self.get_serializer(run).data)

    @extend_schema(request=None, responses={202: shapes.RunDetailSerializer})
    @action(detail=True, methods=["post"])
    def retrain(self, request: Request, pk: str) -> Response:
        """Launch a new run with this one's configuration and the latest gold."""
        run = launching.retrain(self.get_object(), user_of(request))
        return Response(self.get_serializer(run).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=None, responses={202: shapes.RunDetailSerializer})
    @action(detail=True, methods=["post"])
    def answer(self, request: Request, pk: str) -> Response:
        """Answer the instances that were added after the run, with no retraining. Poll the run's `answering`."""
        run = self.get_object()
        launch_answering(run)
        return Response(self.get_serializer(run).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=shapes.JoiningSerializer, responses={202: shapes.RunDetailSerializer})
    @action(detail=True, methods=["post"])
    def join(self, request: Request, pk: str) -> Response:
        """Launch a new run of this one's members and uploaded systems that were trained on its `dataset/`."""
        run = launch_joining(self.get_object(), user_of(request), **validated(shapes.JoiningSerializer, request))
        return Response(self.get_serializer(run).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=shapes.TextSerializer, responses=shapes.TaggingSerializer)
    @action(detail=True, methods=["post"], throttle_scope="predict")
    def predict(self, request: Request, pk: str) -> Response:
        """Tag new text, which is not stored. For a large text, confirm an upload with this run as its `run`."""
        tagging = tag_text(self.get_object(), **validated(shapes.TextSerializer, request))
        return Response(shapes.TaggingSerializer(tagging).data)

    def perform_destroy(self, instance: Run) -> None:
        deleting.delete_run(instance)


class SystemFilter(django_filters.FilterSet):  # type: ignore[misc]
    corpus = KeyFilter()
    run = KeyFilter()
    name = django_filters.CharFilter()
    role = django_filters.ChoiceFilter(choices=System.Role.choices)


class SystemViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[System]):
    """Everything that answers. Answer files come in through /uploads/."""

    queryset = System.objects.none()
    serializer_class = shapes.SystemSerializer
    filterset_class = SystemFilter

    def get_queryset(self) -> QuerySet[System]:
        return System.objects.filter(corpus__in=visible_corpora(self.request.user))

    def check_object_permissions(self, request: Request, system: System) -> None:
        require(request.user, system.corpus, role_needed(request))

    def perform_destroy(self, instance: System) -> None:
        if instance.run_id:
            raise ValidationError("A run's system is deleted with the run.")
        deleting.delete_uploaded(instance, user_of(self.request))


class StudyFilter(django_filters.FilterSet):  # type: ignore[misc]
    run = KeyFilter()


class StudyViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, JobActions):
    """Analyses that retrain. Their tables are in the run's report `studies`."""

    queryset = Study.objects.none()
    serializer_class = shapes.StudySerializer
    filterset_class = StudyFilter

    def get_queryset(self) -> QuerySet[Study]:
        return (
            Study.objects.filter(run__corpus__in=visible_corpora(self.request.user))
            .select_related("job")
            .order_by("-id")
        )

    def check_object_permissions(self, request: Request, study: Study) -> None:
        require(request.user, study.run.corpus, role_needed(request))

    @extend_schema(request=shapes.NewStudySerializer, responses={202: shapes.StudySerializer})
    def create(self, request: Request) -> Response:
        given = validated(shapes.NewStudySerializer, request)
        study = launch_study(launching.run_for(request.user, given["run"], Role.MANAGER), given["kind"])
        return Response(shapes.StudySerializer(study).data, status.HTTP_202_ACCEPTED)
