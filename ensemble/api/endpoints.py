"""Language models' endpoints, and the corpora whose text may go to them."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.administration import require_administrator
from corpora.access import Role, corpus_for
from corpora.api.base import KeyField, user_of, validated
from ensemble.inquiries import endpoints
from ensemble.models import Endpoint


class EndpointSerializer(serializers.ModelSerializer[Endpoint]):
    class Meta:
        model = Endpoint
        fields = ["id", "name", "url", "model", "has_key", "concurrency", "timeout"]


class EndpointChangeSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(required=False)
    url = serializers.CharField(required=False, help_text="Where the API starts, as in http://localhost:8080/v1.")
    model = serializers.CharField(required=False, help_text="As the server names it.")
    key = serializers.CharField(required=False, allow_blank=True, help_text="It is never shown again. Empty for none.")
    concurrency = serializers.IntegerField(required=False, help_text="Requests at once, from 1 to 64. Default: 4.")
    timeout = serializers.FloatField(required=False, help_text="Seconds to wait for a reply. Default: 60.")


class NewEndpointSerializer(EndpointChangeSerializer):
    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        for name in ("name", "url", "model"):
            fields[name].required = True
        return fields


class CheckupSerializer(serializers.Serializer[Any]):
    works = serializers.BooleanField()
    has_probabilities = serializers.BooleanField(help_text="Whether it gave log probabilities.")
    message = serializers.CharField()


class EndpointViewSet(
    mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet[Endpoint]
):
    """Language models behind an OpenAI-compatible API. For administrators."""

    queryset = Endpoint.objects.none()
    serializer_class = EndpointSerializer

    def get_queryset(self) -> QuerySet[Endpoint]:
        return endpoints.all_endpoints(self.request.user)

    @extend_schema(request=NewEndpointSerializer, responses={201: EndpointSerializer})
    def create(self, request: Request) -> Response:
        require_administrator(request.user)
        made = endpoints.save_endpoint(user_of(request), Endpoint(), **validated(NewEndpointSerializer, request))
        return Response(EndpointSerializer(made).data, status.HTTP_201_CREATED)

    @extend_schema(request=EndpointChangeSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """A new address or model ends every corpus's permission, and a new address needs the key again."""
        endpoint = self.get_object()
        endpoints.save_endpoint(user_of(request), endpoint, **validated(EndpointChangeSerializer, request))
        return Response(EndpointSerializer(endpoint).data)

    @extend_schema(request=None, responses=CheckupSerializer)
    @action(detail=True, methods=["post"])
    def test(self, request: Request, pk: str) -> Response:
        """Ask it one question, which has no corpus's text."""
        return Response(CheckupSerializer(endpoints.check_endpoint(self.get_object())).data)


class OfferedEndpointSerializer(serializers.ModelSerializer[Endpoint]):
    allowed = serializers.BooleanField(help_text="Whether the corpus's text may go to it.")

    class Meta:
        model = Endpoint
        fields = ["id", "name", "url", "model", "allowed"]


class PermissionSerializer(serializers.Serializer[Any]):
    endpoint = KeyField()
    allowed = serializers.BooleanField()


class CorpusEndpointsView(APIView):
    @extend_schema(responses=OfferedEndpointSerializer(many=True))
    def get(self, request: Request, id: int) -> Response:
        """The server's endpoints, and whether this corpus's text may go to each. For managers."""
        corpus = corpus_for(request.user, id, Role.MANAGER)
        return Response(OfferedEndpointSerializer(endpoints.offered_to(corpus), many=True).data)

    @extend_schema(request=PermissionSerializer, responses=OfferedEndpointSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Allow the corpus's text to go to an endpoint, or withdraw that."""
        corpus = corpus_for(request.user, id, Role.MANAGER)
        given = validated(PermissionSerializer, request)
        endpoint = get_object_or_404(Endpoint, pk=given["endpoint"])
        endpoints.set_permission(user_of(request), corpus, endpoint, given["allowed"])
        return Response(OfferedEndpointSerializer(endpoints.offered_to(corpus).get(pk=endpoint.pk)).data)
