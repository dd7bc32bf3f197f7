"""Cancel and retry, for any resource that has a job."""

from typing import Any

from django.core.exceptions import ValidationError
from drf_spectacular.utils import extend_schema
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from jobs import lifecycle


class JobActions(viewsets.GenericViewSet[Any]):
    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop the job. What it has done is kept for a retry."""
        return self._change(lifecycle.cancel)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Do what a failed or cancelled job left undone."""
        return self._change(lifecycle.retry)

    def _change(self, change: Any) -> Response:
        subject = self.get_object()
        if subject.job is None:
            raise ValidationError("There is no job yet.", code="conflict")
        change(subject.job)
        return Response(self.get_serializer(subject).data)
