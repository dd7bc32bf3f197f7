"""A query's parameters. One that we don't know is refused, as a misspelt filter would give the wrong answer."""

from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any, TypeVar, cast

from django.core.exceptions import ValidationError
from django_filters.rest_framework import DjangoFilterBackend
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

Handler = TypeVar("Handler", bound=Callable[..., Any])

JSON_ARRAY = {(200, "application/json"): {"type": "array", "items": {"type": "object"}}}
"""The response of a route that streams one, such as Label Studio's tasks."""


def with_query(parameters: Sequence[Any], **schema: Any) -> Callable[[Handler], Handler]:
    """As `extend_schema`, and holds a request to the parameters that it documents."""
    known = [name for each in parameters if not isinstance(each, OpenApiParameter) for name in each().fields]

    def decorate(handler: Handler) -> Handler:
        @wraps(handler)
        def checked(view: Any, request: Request, **keys: Any) -> Any:
            _refuse_unknown(request, known)
            return handler(view, request, **keys)

        return extend_schema(parameters=parameters, **schema)(cast(Handler, checked))

    return decorate


class StrictFilterBackend(DjangoFilterBackend):  # type: ignore[misc]
    def filter_queryset(self, request: Request, queryset: Any, view: Any) -> Any:
        if view.action == "list":
            _refuse_unknown(request, getattr(self.get_filterset_class(view, queryset), "base_filters", ()))
        return super().filter_queryset(request, queryset, view)


def _refuse_unknown(request: Request, known: Iterable[str]) -> None:
    names = dict.fromkeys([*known, "page", "page_size"])
    if unknown := sorted(request.query_params.keys() - names.keys()):
        raise ValidationError(f"There is no parameter “{unknown[0]}”. The parameters are: {', '.join(names)}.")
