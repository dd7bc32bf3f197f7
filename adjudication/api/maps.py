"""Routes for a word's map and its clusters."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from adjudication.api.instances import BulkLabelSerializer, BulkOutcomeSerializer, bulk_outcome
from adjudication.api.serializers import names
from adjudication.editing.from_map import label_from_map
from adjudication.models import MAX_COMMENT_LENGTH
from corpora.access import Role, corpus_for
from corpora.api.base import user_of, validated
from corpora.api.queries import with_query
from corpora.api.serializers import spans
from corpora.formats.parts.limits import MAX_NAME_LENGTH
from corpora.models import Lexelt
from corpora.parameters import parse
from ensemble.maps.drawing import request_maps
from ensemble.maps.showing import STATES, ShownMap, map_of, word_named
from jobs.serializers import JobSerializer


class MappedWordSerializer(serializers.Serializer[Any]):
    word = serializers.CharField(max_length=MAX_NAME_LENGTH, help_text="A lexelt's name.")


class TypicalUseSerializer(serializers.Serializer[Any]):
    instance = serializers.IntegerField(source="pk")
    id = serializers.CharField(source="name")
    text = serializers.CharField()
    spans = spans()


class ClusterSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField(help_text="From 1, the largest first.")
    size = serializers.IntegerField()
    instances = serializers.ListField(child=serializers.IntegerField(), help_text="Keys, the most typical first.")
    typical = TypicalUseSerializer(many=True)
    neighbours = names("Words that are near the target here more often than in other clusters.")
    gold = serializers.DictField(child=serializers.IntegerField(), help_text="How many of its uses have each sense.")
    possible_missing_sense = serializers.BooleanField(help_text="No listed sense seems to fit it.")


class PlacedUseSerializer(serializers.Serializer[Any]):
    instance = serializers.IntegerField()
    x = serializers.FloatField(help_text="From 0 to 1, as is y.")
    y = serializers.FloatField()
    cluster = serializers.IntegerField()


class WordMapSerializer(MappedWordSerializer):
    status = serializers.CharField(help_text=" ".join(f"`{name}`: {meaning}" for name, meaning in STATES.items()))
    notes = names("Why there is no map, or what is unusual about it.")
    job = JobSerializer(allow_null=True, help_text="The last that was asked to draw it.")
    revision = serializers.IntegerField(help_text="The corpus's, to send as `seen` with labels.")
    clusters = ClusterSerializer(many=True)
    uses = PlacedUseSerializer(many=True)


class MapLabelSerializer(MappedWordSerializer, BulkLabelSerializer):
    senses = names("Senses of the word, unless there is a new_sense.", max_length=100, required=False)
    new_sense = serializers.CharField(max_length=MAX_NAME_LENGTH, required=False, help_text="Needs a manager.")
    definition = serializers.CharField(max_length=MAX_COMMENT_LENGTH, required=False, allow_blank=True)


class ClustersView(APIView):
    @with_query([MappedWordSerializer], responses=WordMapSerializer)
    def get(self, request: Request, id: int) -> Response:
        """A word's uses in clusters, with their places on its map. The test split is left out."""
        corpus = corpus_for(request.user, id)
        return Response(_described(word_named(corpus, parse(MappedWordSerializer, request.query_params)["word"])))

    @extend_schema(request=MappedWordSerializer, responses={202: WordMapSerializer})
    def post(self, request: Request, id: int) -> Response:
        """Have the word's map drawn, unless it is up to date. It needs no run and no label."""
        corpus = corpus_for(request.user, id)
        lexelt = word_named(corpus, validated(MappedWordSerializer, request)["word"])
        request_maps(corpus, [lexelt.pk])
        return Response(_described(lexelt), status.HTTP_202_ACCEPTED)


class ClusterLabelView(APIView):
    @extend_schema(request=MapLabelSerializer, responses={201: BulkOutcomeSerializer})
    def post(self, request: Request, id: int) -> Response:
        """Label uses that were chosen by their cluster, as /bulk/ does, with a listed sense or a new one.

        Undoing the decision that this returns undoes all of them, and takes a new sense back.
        """
        corpus = corpus_for(request.user, id, Role.ADJUDICATOR)
        given = validated(MapLabelSerializer, request)
        made = label_from_map(user_of(request), word_named(corpus, given.pop("word")), **given)
        return Response(bulk_outcome(made), status.HTTP_201_CREATED)


def _described(lexelt: Lexelt) -> dict[str, Any]:
    found = map_of(lexelt)
    described = {"word": lexelt.name, "status": found.state, "notes": found.notes, "job": found.job}
    contents = _contents(found.map) if found.map else {"clusters": [], "uses": []}
    return dict(WordMapSerializer(described | contents | {"revision": lexelt.corpus.revision}).data)


def _contents(shown: ShownMap) -> dict[str, Any]:
    clusters = [
        vars(cluster)
        | {
            "size": cluster.size,
            "instances": shown.instances[cluster.rows].tolist(),
            "gold": {sense.name: count for sense, count in cluster.senses},
        }
        for cluster in shown.clusters
    ]
    placed = zip(shown.instances.tolist(), shown.drawing.places.tolist(), shown.drawing.clusters.tolist(), strict=True)
    uses = [{"instance": key, "x": round(x, 4), "y": round(y, 4), "cluster": at + 1} for key, (x, y), at in placed]
    return {"clusters": clusters, "uses": uses}
