"""Routes for publishing and downloading releases."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from adjudication.releases import publishing
from corpora.access import corpus_for, require
from corpora.api.base import KeyField, KeyFilter, role_needed, user_of, validated
from corpora.api.jobs import JobActions
from corpora.models import Release
from jobs.serializers import JobSerializer


class ReleaseSerializer(serializers.ModelSerializer[Release]):
    job = JobSerializer()

    class Meta:
        model = Release
        fields = ["id", "corpus", "name", "revision", "licence", "notes", "sha256", "job", "created_at"]


class TermsSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=60, help_text="Such as v1. It can then be given as a gold revision.")
    licence = serializers.CharField(max_length=200)
    notes = serializers.CharField(max_length=20_000, default="", allow_blank=True, help_text="For the data card.")
    revision = serializers.CharField(default="", allow_blank=True, help_text="Default: the latest.")


class NewReleaseSerializer(TermsSerializer):
    corpus = KeyField()


class ReleaseFilter(django_filters.FilterSet):  # type: ignore[misc]
    corpus = KeyFilter()


class ReleaseViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, JobActions):
    """Named gold revisions. Make one, poll `job`, and fetch its archive."""

    queryset = Release.objects.none()
    serializer_class = ReleaseSerializer
    filterset_class = ReleaseFilter

    def get_queryset(self) -> QuerySet[Release]:
        return publishing.visible_releases(self.request.user)

    def check_object_permissions(self, request: Request, release: Release) -> None:
        require(request.user, release.corpus, role_needed(request))

    @extend_schema(request=NewReleaseSerializer, responses={202: ReleaseSerializer})
    def create(self, request: Request) -> Response:
        given = validated(NewReleaseSerializer, request)
        release = publishing.publish(user_of(request), corpus_for(request.user, given.pop("corpus")), **given)
        return Response(ReleaseSerializer(release).data, status.HTTP_202_ACCEPTED)

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(detail=True)
    def archive(self, request: Request, pk: str) -> FileResponse:
        """The same bytes each time."""
        return publishing.download(self.get_object())

    def perform_destroy(self, instance: Release) -> None:
        publishing.withdraw(instance)
