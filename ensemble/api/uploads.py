"""The API of uploads. It is in this app because a confirmation may name a run."""

from collections.abc import Callable
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from corpora.access import Role, corpus_for, visible_uploads
from corpora.api.base import KeyField, user_of, validated
from corpora.api.jobs import JobActions
from corpora.api.serializers import ChoicesSerializer
from corpora.formats.parts.registry import ROLES
from corpora.importing import uploads
from corpora.models import Upload, UploadedFile
from ensemble.runs import additions
from jobs.serializers import JobSerializer


class UploadedFileSerializer(serializers.ModelSerializer[UploadedFile]):
    class Meta:
        model = UploadedFile
        fields = ["id", "name", "size", "role", "format", "summary", "problem", "preview", "header", "columns"]


class UploadSerializer(serializers.ModelSerializer[Upload]):
    files = UploadedFileSerializer(many=True)
    run = KeyField(
        source="answer_request.run_id",
        allow_null=True,
        required=False,
        help_text="The run that is to answer the instances that are added.",
    )
    job = JobSerializer(allow_null=True)

    class Meta:
        model = Upload
        fields = [
            *("id", "name", "language", "encoding", "per_word", "seed", "words", "offered", "forms", "left_out"),
            *("corpus", "run", "files", "job", "notes", "created_at"),
        ]


class NewUploadSerializer(serializers.Serializer[Any]):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), help_text="Files or archives.")
    corpus = KeyField(required=False, help_text="The corpus to add the files to. Default: a new one.")
    role = serializers.ChoiceField(list(ROLES), default="", help_text="Of every file. Default: proposed for each.")


class ConfirmationSerializer(ChoicesSerializer):
    roles = serializers.DictField(
        child=serializers.ChoiceField(list(ROLES)), default=dict, help_text="Changes to the roles, by file name or id."
    )
    columns = serializers.DictField(
        child=serializers.DictField(child=serializers.CharField(allow_blank=True)),
        default=dict,
        help_text=f"By file name or id, a table's column for any of: {', '.join(uploads.FIELDS)}.",
    )
    left_out = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()),
        required=False,
        help_text="By word, the forms in the text that are not that word.",
    )
    replace = serializers.BooleanField(
        required=False, help_text="Answers replace the uploaded system of the same name, which a failed import keeps."
    )
    run = KeyField(required=False, help_text="A finished run of the corpus, to answer the instances that are added.")


class UploadViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, JobActions):
    """Files on their way in. Send them, look at the roles proposed, confirm, and poll `job`."""

    queryset = Upload.objects.none()
    serializer_class = UploadSerializer

    def get_queryset(self) -> QuerySet[Upload]:
        return visible_uploads(self.request.user).select_related("answer_request").prefetch_related("files")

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
        return self._choose(additions.confirm)

    @extend_schema(request=ConfirmationSerializer, responses={202: UploadSerializer})
    @action(detail=True, methods=["post"])
    def preview(self, request: Request, pk: str) -> Response:
        """Describe the files as these choices would have them read. For text, poll `job` and then read `forms`.

        With no word to look for, read `offered`.
        """
        return self._choose(additions.preview)

    def _choose(self, act: Callable[[Upload, uploads.Choices, int | None], object]) -> Response:
        upload, given = self.get_object(), validated(ConfirmationSerializer, self.request)
        keys = {name: file.pk for file in upload.files.all() for name in (file.name, str(file.pk))}
        for by_file in ("roles", "columns"):
            if unknown := given[by_file].keys() - keys.keys():
                raise ValidationError(f"This upload has no file “{min(unknown)}”.")
            given[by_file] = {keys[name]: choice for name, choice in given[by_file].items()}
        run_id = given.pop("run", None)
        act(upload, uploads.Choices(**given), run_id)
        return Response(UploadSerializer(self.get_object()).data, status.HTTP_202_ACCEPTED)

    def perform_destroy(self, instance: Upload) -> None:
        uploads.discard(instance)
