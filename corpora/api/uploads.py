from collections.abc import Callable

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from corpora.access import Role, corpus_for, visible_uploads
from corpora.api.base import user_of, validated
from corpora.api.jobs import JobActions
from corpora.api.serializers import ConfirmationSerializer, NewUploadSerializer, UploadSerializer
from corpora.importing import uploads
from corpora.models import Upload


class UploadViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, JobActions):
    """Files on their way in. Send them, look at the roles proposed, confirm, and poll `job`."""

    queryset = Upload.objects.none()
    serializer_class = UploadSerializer

    def get_queryset(self) -> QuerySet[Upload]:
        return visible_uploads(self.request.user).prefetch_related("files")

    @extend_schema(request={"multipart/form-data": NewUploadSerializer}, responses={201: UploadSerializer})
    def create(self, request: Request) -> Response:
        given = validated(NewUploadSerializer, request)
        corpus = corpus_for(request.user, given["corpus"], Role.MANAGER) if "corpus" in given else None
        upload = uploads.receive(user_of(request), given["files"], corpus, role=given["role"])
        return Response(UploadSerializer(upload).data, status.HTTP_201_CREATED)

    @extend_schema(request=ConfirmationSerializer, responses={202: UploadSerializer})
    @action(detail=True, methods=["post"])
    def confirm(self, request: Request, pk: str) -> Response:
        """Start the import."""
        return self._choose(uploads.confirm)

    @extend_schema(request=ConfirmationSerializer, responses={202: UploadSerializer})
    @action(detail=True, methods=["post"])
    def preview(self, request: Request, pk: str) -> Response:
        """Describe the files as these choices would have them read. For text, poll `job` and then read `forms`."""
        return self._choose(uploads.preview)

    def _choose(self, act: Callable[[Upload, uploads.Choices], object]) -> Response:
        upload, given = self.get_object(), validated(ConfirmationSerializer, self.request)
        keys = {name: file.pk for file in upload.files.all() for name in (file.name, str(file.pk))}
        for by_file in ("roles", "columns"):
            if unknown := given[by_file].keys() - keys.keys():
                raise ValidationError(f"This upload has no file “{min(unknown)}”.")
            given[by_file] = {keys[name]: choice for name, choice in given[by_file].items()}
        act(upload, uploads.Choices(**given))
        return Response(UploadSerializer(self.get_object()).data, status.HTTP_202_ACCEPTED)

    def perform_destroy(self, instance: Upload) -> None:
        uploads.discard(instance)
