"""An annotator's side of the API. Nothing here holds gold, another's judgement, or what became of an item."""

from typing import Any

import django_filters
from django.db.models import QuerySet, prefetch_related_objects
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from adjudication import access
from adjudication.answers import NOT_THIS_WORD, names_of, senses_in
from adjudication.api.serializers import names
from adjudication.campaigns.choices import Choice, blind_choices
from adjudication.judging import judgements, leases
from adjudication.judging.progress import MOST_COUNTED, tally_of
from adjudication.models import MAX_COMMENT_LENGTH, Campaign, Flag, Judgement, Lease
from corpora.api.base import KeyField, KeyFilter, user_of, validated
from corpora.api.queries import with_query
from corpora.api.serializers import spans
from corpora.models import Lexelt, prefetch_text


class TallySerializer(serializers.Serializer[Any]):
    judged = serializers.IntegerField()
    skipped = serializers.IntegerField()
    left = serializers.IntegerField(help_text=f"Counted up to {MOST_COUNTED}.")


class AssignmentSerializer(serializers.ModelSerializer[Campaign]):
    corpus = serializers.CharField(source="corpus.name")

    class Meta:
        model = Campaign
        fields = ["id", "name", "corpus", "state", "guidelines", "suggestions"]


class ItemKeySerializer(serializers.Serializer[Any]):
    item = KeyField()


class BlindItemSerializer(serializers.Serializer[Any]):
    """For anything that has an `item`."""

    item = serializers.IntegerField(source="item.pk")
    lexelt = serializers.CharField(source="item.lexelt.name")
    context = serializers.CharField(source="item.instance.text")  # type: ignore[assignment]
    spans = spans(source="item.instance.spans")


class LeaseSerializer(BlindItemSerializer):
    word = serializers.IntegerField(source="item.lexelt_id", help_text="The key to ask for its senses by.")
    expires_at = serializers.DateTimeField()
    suggestion = serializers.SerializerMethodField()

    def get_suggestion(self, lease: Lease) -> str | None:
        sense = leases.suggestion_for(lease)
        return sense.name if sense else None


class CountSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField(default=1, min_value=1, max_value=leases.MOST_HELD)


class WorkSerializer(TallySerializer):
    state = serializers.ChoiceField(Campaign.State.choices)
    items = LeaseSerializer(many=True)


class ChoiceSerializer(serializers.Serializer[Any]):
    id = serializers.CharField(source="sense.name")
    definition = serializers.CharField(source="sense.gloss")
    examples = serializers.SerializerMethodField()

    def get_examples(self, choice: Choice) -> list[str]:
        return choice.sense.examples or ([choice.example.text] if choice.example else [])


class AssignmentViewSet(viewsets.ReadOnlyModelViewSet[Campaign]):
    """The campaigns in which you may judge."""

    queryset = Campaign.objects.none()
    serializer_class = AssignmentSerializer
    filterset_fields = ["state"]

    def get_queryset(self) -> QuerySet[Campaign]:
        return access.assignments(self.request.user)

    def get_object(self) -> Campaign:
        return access.assignment_for(self.request.user, self.kwargs["pk"])

    @extend_schema(request=CountSerializer, responses=WorkSerializer)
    @action(detail=True, methods=["post"])
    def next(self, request: Request, pk: str) -> Response:
        """The items that you hold, with their leases renewed, and new ones up to `count`. Answer at /judgements/."""
        campaign, user = self.get_object(), user_of(request)
        held = leases.take(campaign, user, validated(CountSerializer, request)["count"])
        prefetch_related_objects(held, "item__lexelt", prefetch_text("item__instance__passage"))
        return Response(WorkSerializer({"state": campaign.state, "items": held, **vars(tally_of(campaign, user))}).data)

    @with_query([OpenApiParameter("word", int, "path")], responses=ChoiceSerializer(many=True))
    @action(detail=True, filter_backends=[], pagination_class=None, url_path="words/(?P<word>[0-9]{1,18})")
    def senses(self, request: Request, pk: str, word: str) -> Response:
        """A word's senses, with definitions and examples."""
        campaign = self.get_object()
        lexelt = get_object_or_404(Lexelt, pk=word, pk__in=campaign.items.values("lexelt"))
        return Response(ChoiceSerializer(blind_choices(campaign, lexelt), many=True).data)

    @extend_schema(request=ItemKeySerializer, responses={204: None})
    @action(detail=True, methods=["post"])
    def skip(self, request: Request, pk: str) -> Response:
        """Leave an item to others."""
        leases.skip(self.get_object(), user_of(request), validated(ItemKeySerializer, request)["item"])
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=None, responses={204: None})
    @action(detail=True, methods=["post"])
    def unskip(self, request: Request, pk: str) -> Response:
        """Let the items that you skipped come round again."""
        leases.unskip(self.get_object(), user_of(request))
        return Response(status=status.HTTP_204_NO_CONTENT)


class NewJudgementSerializer(ItemKeySerializer):
    senses = names(f"Senses of the item's word, U, P, or {NOT_THIS_WORD} by itself.", max_length=100)
    token = serializers.CharField(default="", max_length=64, help_text="Any unique text. A repeat of it counts once.")
    seconds = serializers.FloatField(required=False, min_value=0, max_value=10**6, help_text="The time that it took.")
    replaces = KeyField(
        required=False, help_text="The id of your earlier answer, or 0 for none. If another stands, you get 409."
    )


class JudgementSerializer(BlindItemSerializer):
    id = serializers.IntegerField()
    campaign = serializers.IntegerField(source="item.campaign_id")
    annotator = serializers.CharField()
    senses = serializers.SerializerMethodField()
    status = serializers.ChoiceField(Judgement.Status.choices, help_text="A late one is kept, but does not count.")
    first = serializers.BooleanField()
    suggested = serializers.BooleanField()
    seconds = serializers.FloatField(allow_null=True)
    created_at = serializers.DateTimeField()

    def get_senses(self, judgement: Judgement) -> list[str]:
        if "_senses" not in vars(self):
            shown: Any = self.root.instance if self.parent else [judgement]
            self._senses = senses_in(each.answer for each in shown)
        return names_of(judgement.answer, self._senses)


class JudgementFilter(django_filters.FilterSet):  # type: ignore[misc]
    campaign = KeyFilter("item__campaign")
    item = KeyFilter()
    annotator = django_filters.CharFilter()
    status = django_filters.ChoiceFilter(choices=Judgement.Status.choices)


def _assignment_of(request: Request, item: int) -> Campaign:
    return access.find_assignment(request.user, items=item)


class JudgementViewSet(viewsets.ReadOnlyModelViewSet[Judgement]):
    """An annotator sees only their own."""

    queryset = Judgement.objects.none()
    serializer_class = JudgementSerializer
    filterset_class = JudgementFilter

    def get_queryset(self) -> QuerySet[Judgement]:
        return access.visible_judgements(self.request.user)

    @extend_schema(request=NewJudgementSerializer, responses={201: JudgementSerializer})
    def create(self, request: Request) -> Response:
        """Answer an item that was handed to you, or change your answer."""
        given = validated(NewJudgementSerializer, request)
        judgement = judgements.judge(_assignment_of(request, given["item"]), user_of(request), **given)
        return Response(JudgementSerializer(judgement).data, status.HTTP_201_CREATED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: str) -> Response:
        """Take back your answer."""
        judgement = self.get_object()
        undone = judgements.undo(_assignment_of(request, judgement.item_id), user_of(request), judgement.pk)
        return Response(JudgementSerializer(undone).data)


class NewFlagSerializer(ItemKeySerializer):
    comment = serializers.CharField(default="", allow_blank=True, max_length=MAX_COMMENT_LENGTH)


class ResolutionSerializer(serializers.Serializer[Any]):
    resolved = serializers.BooleanField(default=True)


class FlagSerializer(BlindItemSerializer):
    id = serializers.IntegerField()
    campaign = serializers.IntegerField(source="item.campaign_id")
    user = serializers.CharField()
    comment = serializers.CharField()
    resolved = serializers.BooleanField()
    created_at = serializers.DateTimeField()


class FlagFilter(django_filters.FilterSet):  # type: ignore[misc]
    campaign = KeyFilter("item__campaign")
    resolved = django_filters.BooleanFilter()


class FlagViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[Flag]):
    """Items brought to the manager's notice. An annotator sees only their own."""

    queryset = Flag.objects.none()
    serializer_class = FlagSerializer
    filterset_class = FlagFilter

    def get_queryset(self) -> QuerySet[Flag]:
        return access.visible_flags(self.request.user)

    @extend_schema(request=NewFlagSerializer, responses={201: FlagSerializer})
    def create(self, request: Request) -> Response:
        given = validated(NewFlagSerializer, request)
        flag = judgements.flag(_assignment_of(request, given["item"]), user_of(request), **given)
        return Response(FlagSerializer(flag).data, status.HTTP_201_CREATED)

    @extend_schema(request=ResolutionSerializer)
    @action(detail=True, methods=["post"])
    def resolve(self, request: Request, pk: str) -> Response:
        """Mark it as dealt with, or as open again."""
        flag = self.get_object()
        judgements.resolve(user_of(request), flag, **validated(ResolutionSerializer, request))
        return Response(FlagSerializer(flag).data)
