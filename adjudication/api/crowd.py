"""Routes for a campaign's open link and its participants. All are for managers: participants have only their pages."""

from typing import Any

from django.http import Http404, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import generics, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from adjudication.access import campaign_for
from adjudication.crowd import joining, links, roster, steps
from adjudication.crowd.models import OpenLink, Participant
from corpora.access import Role
from corpora.api.base import validated
from corpora.exports import download


class LinkSettingsSerializer(serializers.ModelSerializer[OpenLink]):
    class Meta:
        model = OpenLink
        fields = [*links.SETTINGS]
        extra_kwargs = {"expires_at": {"required": False}}


class OpenLinkSerializer(serializers.ModelSerializer[OpenLink]):
    url = serializers.SerializerMethodField(help_text="Null once it is withdrawn.")
    places_taken = serializers.SerializerMethodField()
    shut = serializers.SerializerMethodField(help_text="Why it admits nobody new. Empty while it does.")

    class Meta:
        model = OpenLink
        fields = ["campaign", "url", "places_taken", "shut", *links.SETTINGS]

    def get_url(self, link: OpenLink) -> str | None:
        return links.address_of(link, self.context["request"])

    def get_places_taken(self, link: OpenLink) -> int:
        return links.places_taken(link)

    def get_shut(self, link: OpenLink) -> str:
        return links.why_shut(link)


class OpenLinkView(APIView):
    @extend_schema(responses=OpenLinkSerializer)
    def get(self, request: Request, id: int) -> Response:
        """The campaign's open link."""
        return self._shown(self._link(id))

    @extend_schema(request=LinkSettingsSerializer, responses={201: OpenLinkSerializer})
    def post(self, request: Request, id: int) -> Response:
        """Make the link, or a new address in place of a withdrawn one. By default it expires in 14 days."""
        campaign = campaign_for(request.user, id, Role.MANAGER)
        link = links.open_link(campaign, **validated(LinkSettingsSerializer, request))
        return self._shown(link, status.HTTP_201_CREATED)

    @extend_schema(request=LinkSettingsSerializer, responses=OpenLinkSerializer)
    def patch(self, request: Request, id: int) -> Response:
        """Change its settings. The address stays."""
        return self._shown(links.change(self._link(id).campaign, **validated(LinkSettingsSerializer, request)))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Withdraw it. Those who joined get no more work, and can still finish to get their code."""
        links.withdraw(self._link(id).campaign)
        return Response(status=status.HTTP_204_NO_CONTENT)

    def _link(self, id: int) -> OpenLink:
        if link := links.link_of(campaign_for(self.request.user, id, Role.MANAGER)):
            return link
        raise Http404("The campaign has no open link.")

    def _shown(self, link: OpenLink, code: int = status.HTTP_200_OK) -> Response:
        return Response(OpenLinkSerializer(link, context={"request": self.request}).data, code)


class ParticipantSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    annotator = serializers.CharField(help_text="The name that their judgements have.")
    external_id = serializers.CharField(help_text="From their link, or as they typed it. Empty if they are anonymous.")
    status = serializers.CharField(help_text=f"One of {', '.join(Participant.Status.values)}.")
    answers = serializers.IntegerField(help_text="The instances that they have answered, exercises aside.")
    active_seconds = serializers.IntegerField(help_text="From joining to the last answer, less the breaks.")
    practice_right = serializers.IntegerField()
    practice_answered = serializers.IntegerField()
    qualification_right = serializers.IntegerField()
    qualification_answered = serializers.IntegerField()
    checks_right = serializers.IntegerField(help_text="Of the check items that were mixed into their work.")
    checks_answered = serializers.IntegerField()
    set_aside = serializers.BooleanField()
    removed = serializers.BooleanField()
    code = serializers.CharField(help_text="The one that they were given as they finished.")
    consented_at = serializers.DateTimeField(allow_null=True)
    joined_at = serializers.DateTimeField()
    finished_at = serializers.DateTimeField(allow_null=True)


class ParticipantRecordSerializer(ParticipantSerializer):
    consent = serializers.CharField(help_text="The text that they agreed to.")


class ParticipantsView(generics.GenericAPIView[Participant]):
    queryset = Participant.objects.none()
    serializer_class = ParticipantSerializer
    action = "list"  # for which an unknown parameter is refused

    @extend_schema(responses=ParticipantSerializer(many=True))
    def get(self, request: Request, id: int) -> Response:
        """Those who joined by the campaign's open link, with their answers and active time."""
        campaign = campaign_for(request.user, id, Role.MANAGER)
        people = self.paginate_queryset(self.filter_queryset(roster.participants_in(campaign))) or []
        return self.get_paginated_response(ParticipantSerializer(roster.rows_of(campaign, people), many=True).data)


class ParticipantsExportView(APIView):
    @extend_schema(responses={(200, "*/*"): OpenApiTypes.STR})
    def get(self, request: Request, id: int) -> HttpResponseBase:
        """The same table, as CSV."""
        campaign = campaign_for(request.user, id, Role.MANAGER)
        return download(roster.export_roster(campaign), f"{campaign.name} participants", "csv")


class ParticipantViewSet(viewsets.GenericViewSet[Participant]):
    """One participant of a campaign that you manage."""

    queryset = Participant.objects.none()
    serializer_class = ParticipantRecordSerializer
    lookup_value_regex = "[0-9]{1,18}"
    lookup_url_kwarg = "id"

    def retrieve(self, request: Request, id: str) -> Response:
        return _record(roster.participant_for(request.user, id))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def remove(self, request: Request, id: str) -> Response:
        """Shut them out, and free their place. Their answers still count, unless you set them aside."""
        participant = roster.participant_for(request.user, id)
        steps.set_removed(participant, True)
        return _record(participant)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def readmit(self, request: Request, id: str) -> Response:
        """Let a removed participant carry on."""
        participant = roster.participant_for(request.user, id)
        steps.set_removed(participant, False)
        return _record(participant)

    @extend_schema(request=None, responses={201: inline_serializer("ReturnCode", {"code": serializers.CharField()})})
    @action(detail=True, methods=["post"], url_path="return-code")
    def return_code(self, request: Request, id: str) -> Response:
        """A new return code, given this once, for someone who has lost theirs. The old one ends."""
        code = joining.replace_code(roster.participant_for(request.user, id))
        return Response({"code": code}, status.HTTP_201_CREATED)


def _record(participant: Participant) -> Response:
    [row] = roster.rows_of(participant.link.campaign, [participant])
    return Response(ParticipantRecordSerializer(vars(row) | {"consent": participant.consent}).data)
