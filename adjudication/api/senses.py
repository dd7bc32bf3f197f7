"""Routes for reading and changing a word's senses."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.fields import empty
from rest_framework.request import Request
from rest_framework.response import Response

from adjudication.api.serializers import names
from adjudication.editing import senses
from adjudication.models import MAX_COMMENT_LENGTH
from corpora.access import require, visible_corpora, visible_senses
from corpora.api.base import KeyField, KeyFilter, role_needed, user_of, validated
from corpora.api.serializers import RevisionSerializer
from corpora.formats.parts.limits import MAX_NAME_LENGTH
from corpora.models import Lexelt, Sense


def _name(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=MAX_NAME_LENGTH, **options)


def _text(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=MAX_COMMENT_LENGTH, allow_blank=True, **options)


class _OptionalBoolean(serializers.BooleanField):
    default_empty_html = empty  # a form that leaves it out would otherwise say false


class StoredSenseSerializer(serializers.ModelSerializer[Sense]):
    key = serializers.IntegerField(source="pk")
    corpus = serializers.IntegerField(source="lexelt.corpus_id")
    word = serializers.CharField(source="lexelt.name")
    id = serializers.CharField(source="name")
    examples = names("Sentences that show the sense.")

    class Meta:
        model = Sense
        fields = ["key", "corpus", "word", "id", "definition", "examples", "parent", "retired", "merged"]


class SenseFilter(django_filters.FilterSet):  # type: ignore[misc]
    corpus = KeyFilter("lexelt__corpus")
    word = django_filters.CharFilter("lexelt__name")


class DescriptionSerializer(serializers.Serializer[Any]):
    definition = _text(required=False)
    examples = serializers.ListField(child=_text(), required=False, max_length=50)
    parent = _name(required=False, allow_blank=True, help_text="Another sense of the word; empty for none.")  # type: ignore[assignment]


class NewSenseSerializer(DescriptionSerializer):
    word = KeyField(help_text="The word's key, as a corpus's /words/ gives it.")
    id = _name()
    requeue = serializers.BooleanField(default=False, help_text="Have the word's unassignables judged again.")


class PreviewableSerializer(serializers.Serializer[Any]):
    preview = serializers.BooleanField(default=False, help_text="Only say what it would touch, and change nothing.")


class SenseChangeSerializer(DescriptionSerializer, PreviewableSerializer):
    retired = _OptionalBoolean(
        required=False, help_text="True sends its instances back. False undoes a retirement, split or merge."
    )


class MergeSerializer(PreviewableSerializer):
    into = _name(help_text="The id of the sense that stays.")


class PartSerializer(serializers.Serializer[Any]):
    id = _name()
    definition = _text(default="")


class SenseSplitSerializer(PreviewableSerializer):
    parts = serializers.ListField(child=PartSerializer(), max_length=50)


class EditSerializer(serializers.Serializer[Any]):
    summary = serializers.CharField(source="__str__")
    senses = serializers.ListField(child=StoredSenseSerializer(), source="changed")
    sent_back = serializers.ListField(child=serializers.IntegerField(), help_text="Instances' keys.")
    labels = serializers.IntegerField(source="touched", help_text="How many it renames, takes away or restores.")


class SenseViewSet(viewsets.ReadOnlyModelViewSet[Sense]):
    """The words' senses. Each change is a gold revision."""

    queryset = Sense.objects.none()
    serializer_class = StoredSenseSerializer
    filterset_class = SenseFilter

    def get_queryset(self) -> QuerySet[Sense]:
        return visible_senses(self.request.user).order_by("lexelt", "position", "id")

    def check_object_permissions(self, request: Request, sense: Sense) -> None:
        require(request.user, sense.lexelt.corpus, role_needed(request))

    @extend_schema(request=NewSenseSerializer, responses={201: EditSerializer})
    def create(self, request: Request) -> Response:
        given = validated(NewSenseSerializer, request)
        lexelt = get_object_or_404(Lexelt, pk=given.pop("word"), corpus__in=visible_corpora(request.user))
        return Response(EditSerializer(senses.add(user_of(request), lexelt, **given)).data, status.HTTP_201_CREATED)

    @extend_schema(request=SenseChangeSerializer, responses=EditSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Edit, re-parent or retire a sense, or bring it back with its labels."""
        return self._edit(senses.change, SenseChangeSerializer)

    @extend_schema(request=MergeSerializer, responses=EditSerializer)
    @action(detail=True, methods=["post"])
    def merge(self, request: Request, pk: str) -> Response:
        """Give its instances another sense, and retire it."""
        return self._edit(senses.merge, MergeSerializer)

    @extend_schema(request=SenseSplitSerializer, responses=EditSerializer)
    @action(detail=True, methods=["post"])
    def split(self, request: Request, pk: str) -> Response:
        """Replace it with new senses, and send its instances back for judgement."""
        return self._edit(senses.split, SenseSplitSerializer)

    @extend_schema(responses=RevisionSerializer(many=True))
    @action(detail=True, filter_backends=[])
    def history(self, request: Request, pk: str) -> Response:
        """The revisions that changed it, newest first."""
        found = senses.revisions_of(Sense.objects.filter(pk=self.get_object().pk))
        return self.get_paginated_response(RevisionSerializer(self.paginate_queryset(found), many=True).data)  # type: ignore[arg-type]

    def _edit(self, change: Any, shape: type[serializers.Serializer[Any]]) -> Response:
        sense = self.get_object()
        return Response(EditSerializer(change(user_of(self.request), sense, **validated(shape, self.request))).data)
