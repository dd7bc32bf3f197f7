"""A finished run's scores, predictions, disagreements and reports."""

from dataclasses import replace
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from corpora.access import corpus_for
from corpora.api.queries import JSON_ARRAY, with_query
from corpora.exports import download
from corpora.models import Instance
from corpora.parameters import parse
from ensemble.api import serializers as shapes
from ensemble.predictions import disagreements, exports, label_studio
from ensemble.predictions.blocks import Keys
from ensemble.predictions.filters import (
    Filters,
    FilterSerializer,
    ReportQuerySerializer,
    ScopeSerializer,
    ScoringSerializer,
    parse_filters,
)
from ensemble.predictions.results import Results
from ensemble.reports.catalogue import REPORTS, results_of, scope_of
from ensemble.reports.corpora import across
from ensemble.reports.scores import score_rows
from ensemble.reports.tables import Table
from ensemble.runs import explanations
from ensemble.runs.joining import export_dataset
from ensemble.runs.launching import run_for

_STREAM = {(200, "*/*"): OpenApiTypes.STR}
_INSTANCE = OpenApiParameter("instance", int, OpenApiParameter.PATH)
_INSTANCE_PATH = "instances/(?P<instance>[0-9]{1,18})"


def case_page(view: GenericAPIView[Any], results: Results, filters: Filters, rows: Keys) -> Response:
    page = np.array(view.paginate_queryset(rows), dtype=np.int64)  # type: ignore[arg-type]
    return view.get_paginated_response(
        shapes.CaseSerializer(disagreements.describe(results, filters, page), many=True).data
    )


def tables_response(request: Request, tables: list[Table], name: str) -> HttpResponseBase:
    given = parse(shapes.TableChoiceSerializer, request.query_params)
    chosen = [table for table in tables if given.get("table", table.key) == table.key]
    if not chosen and ("table" in given or given["format"] != "json"):
        raise ValidationError(f"There is no such table. There are: {', '.join(t.key for t in tables) or 'none'}.")
    if given["format"] == "json":
        return Response({"tables": [table.as_json() for table in chosen]})
    return download(chosen[0].as_lines(given["format"]), f"{name} {chosen[0].key}", given["format"])


class ResultActions(viewsets.GenericViewSet[Any]):
    def _results(self, serializer: type[ScoringSerializer]) -> tuple[Results, Filters]:
        run, filters = self.get_object(), parse_filters(serializer, self.request.query_params)
        return results_of(run, filters), filters

    @with_query([ScopeSerializer], responses=shapes.ScoreSerializer(many=True))
    @action(detail=True, filter_backends=[], pagination_class=None)
    def scores(self, request: Request, pk: str) -> Response:
        """Every system's official score on each split that has gold, as fractions."""
        rows = score_rows(*self._results(ScopeSerializer))
        return Response([row for row in rows if request.query_params.get("system", "") in ("", row["system"])])

    @with_query([FilterSerializer], responses=shapes.PredictionSerializer(many=True))
    @action(detail=True, filter_backends=[])
    def predictions(self, request: Request, pk: str) -> Response:
        """One system's predictions, in the corpus's order."""
        results, filters = self._results(FilterSerializer)
        rows = np.array(self.paginate_queryset(np.sort(disagreements.select(results, filters))), dtype=np.int64)  # type: ignore[arg-type]
        page = exports.predictions_at(results, results.system(filters.system), rows)
        return self.get_paginated_response([prediction.as_json() for prediction in page])

    @with_query([FilterSerializer], responses=shapes.CaseSerializer(many=True))
    @action(detail=True, filter_backends=[])
    def disagreements(self, request: Request, pk: str) -> Response:
        """Instances, least consensus first. With no filter but split, word or group: those with a dissenter."""
        results, filters = self._results(FilterSerializer)
        rows = disagreements.select(results, filters if filters.narrowed else replace(filters, min_dissenters=1))
        return case_page(self, results, filters, rows)

    @with_query([exports.ExportSerializer], responses=_STREAM)
    @action(detail=True, filter_backends=[])
    def export(self, request: Request, pk: str) -> HttpResponseBase:
        """Stream a system's predictions as a SENSEVAL answer file, CSV or JSON Lines."""
        run, given = self.get_object(), parse(exports.ExportSerializer, request.query_params)
        lines = exports.export_predictions(results_of(run, Filters()), **given)
        return download(lines, f"{run.corpus.name} run {run.pk} {given['system']} {given['split']}", given["format"])

    @with_query([label_studio.TasksSerializer], responses=JSON_ARRAY)
    @action(detail=True, filter_backends=[])
    def tasks(self, request: Request, pk: str) -> HttpResponseBase:
        """The disagreements outside the test split, as Label Studio's tasks with predictions."""
        run, given = self.get_object(), parse(label_studio.TasksSerializer, request.query_params)
        limit, filters = given.pop("limit", None), Filters(**given)
        lines = label_studio.export_tasks(results_of(run, filters), filters, limit)
        return download(lines, f"{run.corpus.name} run {run.pk}", "label-studio")

    @extend_schema(responses=_STREAM)
    @action(detail=True, filter_backends=[])
    def folds(self, request: Request, pk: str) -> HttpResponseBase:
        """Each training instance's fold, as CSV, for making out-of-fold answers elsewhere."""
        run = self.get_object()
        return download(exports.export_folds(run), f"{run.corpus.name} run {run.pk} folds", "csv")

    @extend_schema(responses=_STREAM)
    @action(detail=True, filter_backends=[])
    def dataset(self, request: Request, pk: str) -> HttpResponseBase:
        """The run's instances as JSON Lines, to train a model on. Only those in its folds have `gold`."""
        run = self.get_object()
        return download(export_dataset(run), f"{run.corpus.name} run {run.pk} dataset", "jsonl")

    @with_query([_INSTANCE, ScoringSerializer], responses=shapes.JudgedInstanceSerializer)
    @action(detail=True, filter_backends=[], url_path=_INSTANCE_PATH)
    def instance(self, request: Request, pk: str, instance: str) -> Response:
        """Every system's distribution for one instance."""
        results, _ = self._results(ScoringSerializer)
        found = get_object_or_404(Instance, pk=instance, lexelt__corpus=results.corpus)
        gold = [results.senses[sense] for sense in results.gold.senses(int(results.rows.of(found.pk)))]
        judged = {"instance": found, "gold": gold, "systems": explanations.system_answers(results, found)}
        return Response(shapes.JudgedInstanceSerializer(judged).data)

    @with_query([_INSTANCE, ScoringSerializer], responses=shapes.ReasonsSerializer)
    @action(detail=True, filter_backends=[], url_path=f"{_INSTANCE_PATH}/reasons")
    def reasons(self, request: Request, pk: str, instance: str) -> Response:
        """Why each member answered as it did, and the most similar training instances."""
        results, _ = self._results(ScoringSerializer)
        found = get_object_or_404(Instance, pk=instance, lexelt__corpus=results.corpus)
        return Response(shapes.ReasonsSerializer(explanations.reasons_for(results, found)).data)

    @with_query(
        [
            OpenApiParameter("report", str, OpenApiParameter.PATH, enum=[*REPORTS]),
            ReportQuerySerializer,
            shapes.TableChoiceSerializer,
        ],
        responses=shapes.TablesSerializer,
    )
    @action(detail=True, filter_backends=[], url_path=f"reports/(?P<report>{'|'.join(REPORTS)})")
    def report(self, request: Request, pk: str, report: str) -> HttpResponseBase:
        """The tables of one of the run's pages."""
        run = self.get_object()
        tables = REPORTS[report].build(scope_of(run, parse_filters(ReportQuerySerializer, request.query_params)))
        return tables_response(request, tables, f"{run.corpus.name} run {run.pk}")


def tables_across(user: Any, parameters: Any) -> list[Table]:
    chosen = parse(shapes.ColumnsSerializer, dict(parameters.lists()))
    corpora = [corpus_for(user, key) for key in chosen["corpus"]]
    return across(corpora, [run_for(user, key) for key in chosen["run"]], parse_filters(ScoringSerializer, parameters))


class TablesView(APIView):
    @with_query(
        [shapes.ColumnsSerializer, ScoringSerializer, shapes.TableChoiceSerializer],
        responses=shapes.TablesSerializer,
    )
    def get(self, request: Request) -> HttpResponseBase:
        """Corpus statistics, accuracy and studies, with several corpora or runs as the columns."""
        return tables_response(request, tables_across(request.user, request.query_params), "table")
