"""The API's view of the server itself."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.administration import require_administrator
from jobs.overview import overview
from jobs.serializers import OverviewSerializer


class WorkersView(APIView):
    @extend_schema(responses=OverviewSerializer)
    def get(self, request: Request) -> Response:
        """The workers, the jobs under way and the latest failures. For administrators."""
        require_administrator(request.user)
        return Response(OverviewSerializer(overview()).data)
