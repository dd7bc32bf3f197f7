from typing import Any

from django.db.models import QuerySet
from rest_framework import mixins, serializers, viewsets

from accounts.models import ApiToken
from accounts.tokens import create_token


class TokenSerializer(serializers.ModelSerializer[ApiToken]):
    token = serializers.CharField(read_only=True, required=False, help_text="Given once, when the token is made.")

    class Meta:
        model = ApiToken
        fields = ["id", "name", "hint", "created_at", "last_used_at", "token"]
        read_only_fields = ["hint", "last_used_at"]

    def create(self, validated_data: dict[str, Any]) -> ApiToken:
        token, secret = create_token(self.context["request"].user, validated_data["name"])
        vars(token)["token"] = secret
        return token


class TokenViewSet(
    mixins.ListModelMixin, mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet[ApiToken]
):
    """Your API tokens."""

    queryset = ApiToken.objects.none()
    serializer_class = TokenSerializer

    def get_queryset(self) -> QuerySet[ApiToken]:
        return ApiToken.objects.filter(user=self.request.user.pk)
