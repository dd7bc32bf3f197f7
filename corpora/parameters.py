"""Reads a URL's parameters with a serializer, for pages as for the API."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from rest_framework import serializers


def parse(serializer: type[serializers.Serializer[Any]], parameters: Mapping[str, Any]) -> dict[str, Any]:
    """An empty parameter, as a form sends, is an absent one."""
    given = serializer(data={name: parameters[name] for name in parameters if parameters[name] not in ("", None)})
    if not given.is_valid():
        raise ValidationError([f"{name}: {_wording(problems)}" for name, problems in given.errors.items()])
    return dict(given.validated_data)


def _wording(problems: Any) -> str:
    """A list's problems come by position."""
    return _wording(next(iter(problems.values()))) if isinstance(problems, dict) else " ".join(problems)
