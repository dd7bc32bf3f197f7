"""What all of the API shares: paging, keys and errors."""

from typing import Any

import django_filters
from django import forms
from django.core.exceptions import TooManyFilesSent
from django.core.exceptions import ValidationError as Refusal
from django.http import HttpRequest
from rest_framework import serializers, status
from rest_framework.pagination import PageNumberPagination
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import exception_handler

from accounts.models import User
from corpora.access import Role

LARGEST_KEY = 2**63 - 1
TOO_MANY_FILES = "Too many files were sent at once. Put them in a zip archive and send that."


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000

    def get_page_size(self, request: Request) -> int:
        """A size past the limit is refused: a client that got fewer unawares would think it had them all."""
        written = request.query_params.get("page_size") or str(self.page_size)
        if not (written.isdecimal() and len(written) < 10 and 1 <= int(written) <= self.max_page_size):
            raise Refusal(f"page_size is a number from 1 to {self.max_page_size:,}.")
        return int(written)


class KeyField(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=LARGEST_KEY, **options)


class KeyFilter(django_filters.NumberFilter):  # type: ignore[misc]
    field_class = forms.IntegerField

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, min_value=0, max_value=LARGEST_KEY, **options)


def status_of(refusal: Refusal) -> int:
    by_code = {"conflict": status.HTTP_409_CONFLICT, "throttled": status.HTTP_429_TOO_MANY_REQUESTS}
    return by_code.get(getattr(refusal, "code", ""), status.HTTP_400_BAD_REQUEST)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refusal):
        return Response({"detail": " ".join(error.messages)}, status_of(error))
    if isinstance(error, TooManyFilesSent):
        return Response({"detail": TOO_MANY_FILES}, status.HTTP_400_BAD_REQUEST)
    return exception_handler(error, context)


def validated(serializer: type[serializers.Serializer[Any]], request: Request) -> dict[str, Any]:
    """The request's body. A field that we don't know is refused, as it is most likely a misspelt option."""
    given = serializer(data=request.data)
    given.is_valid(raise_exception=True)
    if unknown := sorted(set(request.data) - set(given.fields) - {"csrfmiddlewaretoken"}):
        raise Refusal(f"There is no field “{unknown[0]}”. The fields are: {', '.join(given.fields)}.")
    return dict(given.validated_data)


def user_of(request: HttpRequest | Request) -> User:
    assert isinstance(request.user, User)
    return request.user


def role_needed(request: Request) -> str:
    """For what any viewer may read and only a manager may change."""
    return Role.VIEWER if request.method in SAFE_METHODS else Role.MANAGER
