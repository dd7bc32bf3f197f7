"""Routes for managing campaigns, and for exporting and importing their judgements."""

from collections.abc import Sequence
from typing import Any

import django_filters
from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from adjudication.access import visible_campaigns
from adjudication.agreement.catalogue import AgreementQuerySerializer, agreement_tables
from adjudication.api import serializers as shapes
from adjudication.campaigns import managing
from adjudication.campaigns.retraining import retrain
from adjudication.campaigns.sending_back import send_back
from adjudication.judging import setting_aside
from adjudication.judging.item_records import find_items, item_records
from adjudication.judging.progress import progress_by, progress_of, work_by_person
from adjudication.judging.stalls import stalls_of
from adjudication.models import Campaign
from adjudication.releases import exports
from adjudication.releases.judgement_files import import_uploaded
from corpora.access import Role, corpus_for, require
from corpora.api.base import KeyFilter, role_needed, user_of, validated
from corpora.api.queries import with_query
from corpora.exports import download
from corpora.models import Corpus
from corpora.parameters import parse
from ensemble.api.results import tables_response
from ensemble.api.serializers import RunSerializer, TableChoiceSerializer, TablesSerializer

_STREAM = {(200, "*/*"): OpenApiTypes.STR}


def _shown(found: Sequence[Campaign]) -> Any:
    progress = progress_of(found)
    for campaign in found:
        vars(campaign)["progress"] = progress[campaign.pk]
    return shapes.CampaignSerializer(found, many=True).data


class CampaignFilter(django_filters.FilterSet):  # type: ignore[misc]
    corpus = KeyFilter()
    state = django_filters.ChoiceFilter(choices=Campaign.State.choices)


class CampaignViewSet(mixins.DestroyModelMixin, viewsets.GenericViewSet[Campaign]):
    """Campaigns, for those who may see gold. Annotators use /assignments/."""

    queryset = Campaign.objects.none()
    serializer_class = shapes.CampaignSerializer
    filterset_class = CampaignFilter

    def get_queryset(self) -> QuerySet[Campaign]:
        return visible_campaigns(self.request.user).select_related("author").prefetch_related("team")

    def check_object_permissions(self, request: Request, campaign: Campaign) -> None:
        require(request.user, campaign.corpus, role_needed(request))

    def list(self, request: Request) -> Response:
        return self.get_paginated_response(
            _shown(self.paginate_queryset(self.filter_queryset(self.get_queryset())) or [])
        )

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(_shown([self.get_object()])[0])

    @extend_schema(request=shapes.PlanSerializer, responses={201: shapes.CampaignSerializer})
    def create(self, request: Request) -> Response:
        """Start a campaign. It is open at once."""
        corpus, given = self._planned(shapes.PlanSerializer)
        return Response(_shown([managing.start(corpus, user_of(request), **given)])[0], status.HTTP_201_CREATED)

    @extend_schema(request=shapes.PlanSerializer, responses=shapes.PreviewSerializer)
    @action(detail=False, methods=["post"])
    def preview(self, request: Request) -> Response:
        """How much work these settings would give."""
        corpus, given = self._planned(shapes.PlanSerializer)
        return Response(shapes.PreviewSerializer(managing.preview(corpus, **given)).data)

    @extend_schema(
        request={"multipart/form-data": shapes.ImportSerializer}, responses={201: shapes.CampaignSerializer(many=True)}
    )
    @action(detail=False, methods=["post"], url_path="import", pagination_class=None, filter_backends=[])
    def import_files(self, request: Request) -> Response:
        """Bring in judgements made elsewhere, as a closed campaign for each that the files name."""
        corpus, given = self._planned(shapes.ImportSerializer)
        return Response(_shown(import_uploaded(corpus, user_of(request), **given).campaigns), status.HTTP_201_CREATED)

    def _planned(self, serializer: Any) -> tuple[Corpus, dict[str, Any]]:
        given = validated(serializer, self.request)
        return corpus_for(self.request.user, given.pop("corpus"), Role.MANAGER), given

    @extend_schema(request=shapes.CampaignChangeSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        campaign, given = self.get_object(), validated(shapes.CampaignChangeSerializer, request)
        # A form that leaves out a switch would otherwise turn it off.
        managing.change(campaign, **{name: value for name, value in given.items() if name in request.data})
        return self.retrieve(request, pk)

    def perform_destroy(self, instance: Campaign) -> None:
        managing.delete(instance)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def pause(self, request: Request, pk: str) -> Response:
        """Hand out no more work. Answers for what people already hold are still taken."""
        return self._move(pk)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def resume(self, request: Request, pk: str) -> Response:
        """Hand out work again."""
        return self._move(pk)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def close(self, request: Request, pk: str) -> Response:
        """End the judging for good. Conflicts can still be decided."""
        return self._move(pk)

    def _move(self, pk: str) -> Response:
        managing.move(self.get_object(), self.action)
        return self.retrieve(self.request, pk)

    @extend_schema(request=None, responses={202: RunSerializer})
    @action(detail=True, methods=["post"])
    def retrain(self, request: Request, pk: str) -> Response:
        """Train on the latest gold. What nobody has begun is reordered as the run finishes."""
        return Response(RunSerializer(retrain(self.get_object(), user_of(request))).data, status.HTTP_202_ACCEPTED)

    @extend_schema(responses=shapes.WorkDoneSerializer(many=True))
    @action(detail=True, filter_backends=[], pagination_class=None)
    def people(self, request: Request, pk: str) -> Response:
        """How much each annotator has done."""
        return Response(shapes.WorkDoneSerializer(work_by_person(self.get_object()), many=True).data)

    @extend_schema(responses=shapes.StallsSerializer)
    @action(detail=True)
    def stalled(self, request: Request, pk: str) -> Response:
        """What cannot be finished by the people whom it has. `items/` lists each kind, by its name as the `state`."""
        return Response(shapes.StallsSerializer(stalls_of(self.get_object())).data)

    @extend_schema(request=shapes.AnnotatorNameSerializer, responses=shapes.SettingAsideSerializer)
    @action(detail=True, methods=["post"], url_path="set-aside")
    def set_aside(self, request: Request, pk: str) -> Response:
        """Stop counting a person's judgements. Gold that rested on them is taken back, and others get their places."""
        campaign, given = self.get_object(), validated(shapes.AnnotatorNameSerializer, request)
        change = setting_aside.set_aside(user_of(request), campaign, **given)
        return Response(shapes.SettingAsideSerializer(change).data)

    @extend_schema(request=shapes.AnnotatorNameSerializer, responses=shapes.SettingAsideSerializer)
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, pk: str) -> Response:
        """Count a person's judgements again. One whose place has been filled meanwhile is kept as late."""
        campaign, given = self.get_object(), validated(shapes.AnnotatorNameSerializer, request)
        change = setting_aside.restore(user_of(request), campaign, **given)
        return Response(shapes.SettingAsideSerializer(change).data)

    @with_query([shapes.GroupingSerializer], responses=shapes.GroupProgressSerializer(many=True))
    @action(detail=True, filter_backends=[], pagination_class=None)
    def progress(self, request: Request, pk: str) -> Response:
        """How far it is in each group of a field."""
        groups = progress_by(self.get_object(), **parse(shapes.GroupingSerializer, request.query_params))
        return Response(shapes.GroupProgressSerializer(groups, many=True).data)

    @with_query([shapes.ItemQuerySerializer], responses=shapes.ItemRecordSerializer(many=True))
    @action(detail=True, filter_backends=[])
    def items(self, request: Request, pk: str) -> Response:
        """Instances with their judgements side by side. Settle those of state=conflict through /decisions/."""
        campaign = self.get_object()
        found: Any = find_items(campaign, **parse(shapes.ItemQuerySerializer, request.query_params))
        page: Any = self.paginate_queryset(found)
        return self.get_paginated_response(shapes.ItemRecordSerializer(item_records(campaign, page), many=True).data)

    @with_query([AgreementQuerySerializer, TableChoiceSerializer], responses=TablesSerializer)
    @action(detail=True, filter_backends=[])
    def agreement(self, request: Request, pk: str) -> HttpResponseBase:
        """Agreement, confused senses, pace, and Dawid-Skene estimates."""
        campaign = self.get_object()
        tables = agreement_tables(campaign, **parse(AgreementQuerySerializer, request.query_params))
        return tables_response(request, tables, campaign.name)

    @with_query([shapes.JudgementFormatSerializer], responses=_STREAM)
    @action(detail=True, filter_backends=[])
    def export(self, request: Request, pk: str) -> HttpResponseBase:
        """Stream its judgements, the changed and undone ones too."""
        campaign = self.get_object()
        given = parse(shapes.JudgementFormatSerializer, request.query_params)
        lines = exports.export_judgements(campaign.corpus, campaign=campaign, **given)
        return download(lines, campaign.name, given["format"])


class JudgementsExportView(APIView):
    @with_query([shapes.JudgementFormatSerializer], responses=_STREAM)
    def get(self, request: Request, id: int) -> HttpResponseBase:
        """Stream the judgements of all of the corpus's campaigns."""
        corpus = corpus_for(request.user, id)
        given = parse(shapes.JudgementFormatSerializer, request.query_params)
        return download(exports.export_judgements(corpus, **given), f"{corpus.name} judgements", given["format"])


class HistoryExportView(APIView):
    @with_query([shapes.RecordFormatSerializer], responses=_STREAM)
    def get(self, request: Request, id: int) -> HttpResponseBase:
        """Stream every change to the gold, with its source, author and reason."""
        corpus = corpus_for(request.user, id)
        given = parse(shapes.RecordFormatSerializer, request.query_params)
        return download(exports.export_history(corpus, **given), f"{corpus.name} history", given["format"])


class SendBackView(APIView):
    @extend_schema(request=shapes.SendBackSerializer, responses=shapes.CampaignSerializer(many=True))
    def post(self, request: Request, id: int) -> Response:
        """Have instances judged afresh. Gives the campaigns that they are now in."""
        corpus = corpus_for(request.user, id, Role.ADJUDICATOR)
        return Response(_shown(send_back(user_of(request), corpus, **validated(shapes.SendBackSerializer, request))))
