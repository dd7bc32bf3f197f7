from typing import Any, cast

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import administration
from accounts.links import new_reset_path, public_address
from accounts.models import ApiToken, User
from accounts.tokens import create_token


class TokenSerializer(serializers.ModelSerializer[ApiToken]):
    class Meta:
        model = ApiToken
        fields = ["id", "name", "hint", "created_at", "last_used_at"]
        read_only_fields = ["hint", "last_used_at"]


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(read_only=True, help_text="Given this once.")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "token"]

    def create(self, validated_data: dict[str, Any]) -> ApiToken:
        token, secret = create_token(self.context["request"].user, validated_data["name"])
        vars(token)["token"] = secret
        return token


class TokenViewSet(
    mixins.ListModelMixin, mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet[ApiToken]
):
    """Your API tokens. An administrator can revoke anyone's."""

    queryset = ApiToken.objects.none()

    def get_serializer_class(self) -> type[TokenSerializer]:
        return NewTokenSerializer if self.action == "create" else TokenSerializer

    def get_queryset(self) -> QuerySet[ApiToken]:
        if self.action == "destroy":
            return administration.revocable_tokens(self.request.user)
        return ApiToken.objects.filter(user=self.request.user.pk)


class AccountSerializer(serializers.ModelSerializer[User]):
    administrator = serializers.BooleanField(source="is_superuser")
    enabled = serializers.BooleanField(source="is_active")

    class Meta:
        model = User
        fields = ["id", "username", "administrator", "enabled", "date_joined", "last_login"]


class AccountViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[User]):
    """Everyone's accounts. For administrators."""

    queryset = User.objects.none()
    serializer_class = AccountSerializer

    def get_queryset(self) -> QuerySet[User]:
        return administration.accounts_for(self.request.user)

    @extend_schema(request=None, responses={201: inline_serializer("ResetLink", {"url": serializers.CharField()})})
    @action(detail=True, methods=["post"])
    def reset(self, request: Request, pk: str) -> Response:
        """Make a link with which this user chooses a new password. It works once, and then ends their tokens."""
        path = new_reset_path(self.get_object(), cast(User, request.user))
        return Response({"url": public_address(path, request)}, status.HTTP_201_CREATED)

    @extend_schema(responses=TokenSerializer(many=True))
    @action(detail=True, filter_backends=[])
    def tokens(self, request: Request, pk: str) -> Response:
        """This user's API tokens, without their secrets."""
        tokens: QuerySet[Any] = self.get_object().tokens.all()
        page = self.paginate_queryset(tokens)
        return self.get_paginated_response(TokenSerializer(page, many=True).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def disable(self, request: Request, pk: str) -> Response:
        """Shut this user out, and end their sign-ins, tokens and links. Their work stays."""
        account = self.get_object()
        administration.disable(account, cast(User, request.user))
        return Response(AccountSerializer(account).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def enable(self, request: Request, pk: str) -> Response:
        """Let a disabled user sign in again."""
        account = self.get_object()
        administration.enable(account)
        return Response(AccountSerializer(account).data)
