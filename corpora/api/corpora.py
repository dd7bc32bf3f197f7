from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.links import public_address
from corpora import browse, members
from corpora.access import Role, instance_for, require, visible_corpora
from corpora.api import serializers as shapes
from corpora.api.base import role_needed, user_of, validated
from corpora.api.queries import JSON_ARRAY, with_query
from corpora.deletion import delete_corpus
from corpora.exports import download, export_corpus, require_content, splits_share_ids
from corpora.gold.revisions import gold_of, history_of, resolve_revision, sources_of
from corpora.importing.store import load_sample
from corpora.models import Corpus, Instance, Invitation, Membership
from corpora.parameters import parse
from corpora.vocabulary import vocabulary_of


class CorpusViewSet(mixins.UpdateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Corpus]):
    """The corpora that you are a member of. A new one comes from an upload."""

    queryset = Corpus.objects.none()
    serializer_class = shapes.CorpusSerializer
    filterset_fields = ["name", "language"]
    http_method_names = ["get", "post", "patch", "delete", "head", "options"]

    def get_queryset(self) -> QuerySet[Corpus]:
        return visible_corpora(self.request.user)

    def check_object_permissions(self, request: Request, corpus: Corpus) -> None:
        require(request.user, corpus, role_needed(request))

    def perform_destroy(self, instance: Corpus) -> None:
        delete_corpus(instance)

    @extend_schema(request=None, responses={201: shapes.CorpusSerializer})
    @action(detail=False, methods=["post"])
    def sample(self, request: Request) -> Response:
        """Load the small sample corpus."""
        return Response(shapes.CorpusSerializer(load_sample(user_of(request))).data, status.HTTP_201_CREATED)

    @with_query([shapes.WordSearchSerializer], responses=shapes.WordSerializer(many=True))
    @action(detail=True, filter_backends=[])
    def words(self, request: Request, pk: str) -> Response:
        """The lexelts, with their senses and counts."""
        corpus = self.get_object()
        found = vocabulary_of(corpus).find(**parse(shapes.WordSearchSerializer, request.query_params))
        words = browse.summarise_words(corpus, self._page(found))
        return self.get_paginated_response(shapes.WordSerializer(words, many=True).data)

    @with_query([shapes.SearchSerializer], responses=shapes.ListedInstanceSerializer(many=True))
    @action(detail=True, filter_backends=[])
    def instances(self, request: Request, pk: str) -> Response:
        """Search the instances."""
        corpus = self.get_object()
        page = self._page(browse.find_instances(corpus, **parse(shapes.SearchSerializer, request.query_params)))
        gold = gold_of(page, corpus.revision)
        sources = sources_of((instance.pk for instance in page), corpus.revision)
        passages = [
            {"instance": instance, "gold": gold.get(instance.pk, []), "label_source": sources.get(instance.pk, "")}
            for instance in page
        ]
        return self.get_paginated_response(shapes.ListedInstanceSerializer(passages, many=True).data)

    @extend_schema(responses=shapes.RevisionSerializer(many=True))
    @action(detail=True, filter_backends=[])
    def revisions(self, request: Request, pk: str) -> Response:
        """The gold's history, newest first."""
        page = self._page(self.get_object().revisions.select_related("author"))
        return self.get_paginated_response(shapes.RevisionSerializer(page, many=True).data)

    @with_query([shapes.CorpusExportSerializer], responses={**JSON_ARRAY, (200, "*/*"): OpenApiTypes.STR})
    @action(detail=True, filter_backends=[])
    def export(self, request: Request, pk: str) -> StreamingHttpResponse:
        """Stream the corpus, or its gold as a key."""
        corpus, given = self.get_object(), parse(shapes.CorpusExportSerializer, request.query_params)
        split, revision = given.get("split"), resolve_revision(corpus, given.get("revision"))
        if given["format"] == "key" and not split and splits_share_ids(corpus):
            raise ValidationError("The splits share ids, so one key cannot answer for them all. Choose a split.")
        field = given.get("field", "")
        require_content(corpus, given["format"], split, revision, field)
        lines = export_corpus(corpus, given["format"], split, revision, field)
        return download(lines, f"{corpus.name} {split or ''}", given["format"])

    @extend_schema(responses=shapes.OpenInvitationSerializer(many=True))
    @action(detail=True, filter_backends=[])
    def invitations(self, request: Request, pk: str) -> Response:
        """The invitations that can still be used, newest first. For managers."""
        corpus = self.get_object()
        require(request.user, corpus, Role.MANAGER)
        page = self._page(members.open_invitations().filter(corpus=corpus))
        return self.get_paginated_response(shapes.OpenInvitationSerializer(page, many=True).data)

    @extend_schema(
        operation_id="corpora_invitations_create",
        request=shapes.InvitationSerializer,
        responses={201: shapes.InvitationSerializer},
    )
    @invitations.mapping.post
    def invite(self, request: Request, pk: str) -> Response:
        """Make a link that admits one person, with or without an account."""
        corpus, role = self.get_object(), validated(shapes.InvitationSerializer, request)["role"]
        invitation, path = members.invite(corpus, role, user_of(request))
        made = shapes.OpenInvitationSerializer(invitation).data
        return Response({**made, "link": public_address(path, request)}, status.HTTP_201_CREATED)

    def _page(self, queryset: Any) -> list[Any]:
        return list(self.paginate_queryset(queryset) or [])


class InstanceViewSet(viewsets.GenericViewSet[Instance]):
    queryset = Instance.objects.none()
    serializer_class = shapes.InstanceSerializer
    lookup_value_regex = "[0-9]{1,18}"

    def retrieve(self, request: Request, pk: str) -> Response:
        """An instance, with its gold's history."""
        instance = instance_for(request.user, pk)
        history = history_of(instance)
        found = {"instance": instance, "gold": history[0].senses if history else [], "history": history}
        sources = sources_of([instance.pk], instance.lexelt.corpus.revision)
        return Response(shapes.InstanceSerializer(found | {"label_source": sources.get(instance.pk, "")}).data)


class MembershipViewSet(mixins.UpdateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Membership]):
    """Who has which role. People join through a corpus's invitations."""

    queryset = Membership.objects.none()
    serializer_class = shapes.MembershipSerializer
    filterset_class = shapes.MembershipFilter
    http_method_names = ["get", "patch", "delete", "head", "options"]

    def get_queryset(self) -> QuerySet[Membership]:
        return Membership.objects.filter(corpus__in=visible_corpora(self.request.user)).select_related("user")

    def check_object_permissions(self, request: Request, membership: Membership) -> None:
        require(request.user, membership.corpus, role_needed(request))

    def perform_update(self, serializer: Any) -> None:
        members.change_role(serializer.instance, serializer.validated_data.get("role", serializer.instance.role))

    def perform_destroy(self, instance: Membership) -> None:
        members.remove(instance)


class InvitationViewSet(mixins.DestroyModelMixin, viewsets.GenericViewSet[Invitation]):
    """Withdraw an open invitation. Its corpus lists and makes them."""

    queryset = Invitation.objects.none()
    serializer_class = shapes.OpenInvitationSerializer

    def get_queryset(self) -> QuerySet[Invitation]:
        return members.open_invitations().filter(corpus__in=visible_corpora(self.request.user))

    def check_object_permissions(self, request: Request, invitation: Invitation) -> None:
        require(request.user, invitation.corpus, Role.MANAGER)

    def perform_destroy(self, instance: Invitation) -> None:
        members.withdraw(instance)
