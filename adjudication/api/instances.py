"""Changes to instances: labels in bulk, exclusion, targets and the test split."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from adjudication.api.decisions import DecisionSerializer
from adjudication.api.serializers import names
from adjudication.editing import instances, splits
from adjudication.judging import decisions
from adjudication.models import MAX_COMMENT_LENGTH
from corpora.access import Role, corpus_for, instance_for
from corpora.api.base import KeyField, user_of, validated
from corpora.api.serializers import spans
from corpora.formats.parts.limits import MAX_CONTEXT_LENGTH


class SelectionSerializer(serializers.Serializer[Any]):
    instances = serializers.ListField(child=KeyField(), max_length=decisions.MOST_IN_BULK, help_text="Their keys.")
    reason = serializers.CharField(max_length=MAX_COMMENT_LENGTH, allow_blank=True, default="")


class BulkLabelSerializer(SelectionSerializer):
    senses = names("Senses of their word.", max_length=100)
    seen = KeyField(required=False, help_text="The corpus's revision when you looked. A later change gives 409.")
    replace = serializers.BooleanField(default=False, help_text="Overwrite labels. Without it, any label gives 409.")


class BulkOutcomeSerializer(DecisionSerializer):
    """One of the step's decisions, with counts for the whole step."""

    labelled = serializers.IntegerField(read_only=True)
    replaced = serializers.IntegerField(read_only=True, help_text="Those among them that had a label.")
    excluded = serializers.IntegerField(read_only=True, help_text="Those that were passed over.")

    class Meta(DecisionSerializer.Meta):
        fields = [*DecisionSerializer.Meta.fields, "labelled", "replaced", "excluded"]


class ExclusionSerializer(SelectionSerializer):
    excluded = serializers.BooleanField(default=True, help_text="False brings them back, with their gold.")
    changed = serializers.IntegerField(read_only=True)
    sent_back = serializers.ListField(
        child=serializers.IntegerField(), read_only=True, help_text="Those whose sense was split or retired meanwhile."
    )


class TargetSerializer(serializers.Serializer[Any]):
    start = serializers.IntegerField(min_value=0, max_value=MAX_CONTEXT_LENGTH, write_only=True)
    end = serializers.IntegerField(min_value=0, max_value=MAX_CONTEXT_LENGTH, write_only=True)
    reason = serializers.CharField(max_length=MAX_COMMENT_LENGTH, allow_blank=True, default="", write_only=True)
    spans = spans(read_only=True)
    warning = serializers.CharField(read_only=True, help_text="Empty, unless the target is only part of a word.")


class TestSplitSerializer(serializers.Serializer[Any]):
    percent = serializers.IntegerField(min_value=1, max_value=90, default=20, write_only=True)
    seed = serializers.IntegerField(min_value=0, max_value=2**31 - 1, default=0, write_only=True)
    divide_documents = serializers.BooleanField(default=False, write_only=True, help_text="Draw single instances.")
    revision = serializers.IntegerField(read_only=True)
    instances = serializers.DictField(child=serializers.IntegerField(), read_only=True, help_text="Counts by word.")


def bulk_outcome(made: decisions.BulkLabels) -> dict[str, Any]:
    counts = {"labelled": len(made.decisions), "replaced": made.plan.replaced, "excluded": made.plan.excluded}
    return {**DecisionSerializer(made.decisions[0]).data, **counts}


class BulkLabelView(APIView):
    @extend_schema(request=BulkLabelSerializer, responses={201: BulkOutcomeSerializer})
    def post(self, request: Request, id: int) -> Response:
        """Give instances of one word the same senses. None may be in the test split; excluded ones are passed over.

        Undoing the decision that this returns undoes all of them.
        """
        corpus = corpus_for(request.user, id, Role.ADJUDICATOR)
        made = decisions.decide_in_bulk(user_of(request), corpus, **validated(BulkLabelSerializer, request))
        return Response(bulk_outcome(made), status.HTTP_201_CREATED)


class ExclusionView(APIView):
    serializer_class = ExclusionSerializer

    def post(self, request: Request, id: int) -> Response:
        """Keep instances out of training, scores, queues and releases, or bring them back."""
        corpus = corpus_for(request.user, id, Role.MANAGER)
        given = validated(ExclusionSerializer, request)
        done = instances.set_excluded(user_of(request), corpus, **given)
        return Response(given | {"changed": done.changed, "sent_back": sorted(done.sent_back)})


class TargetView(APIView):
    serializer_class = TargetSerializer

    def post(self, request: Request, id: int) -> Response:
        """Move the instance's target. Offsets count code points, and the end is just past the target."""
        instance = instance_for(request.user, id, Role.MANAGER)
        instances.correct_target(user_of(request), instance, **validated(TargetSerializer, request))
        return Response({"spans": instance.spans, "warning": instances.target_warning(instance)})

    @extend_schema(responses=TargetSerializer)
    def delete(self, request: Request, id: int) -> Response:
        """Undo the target's latest correction, or the one before if that is undone. With none, it gives 409."""
        instance = instance_for(request.user, id, Role.MANAGER)
        instances.undo_correction(user_of(request), instance)
        return Response({"spans": instance.spans, "warning": instances.target_warning(instance)})


class TestSplitView(APIView):
    serializer_class = TestSplitSerializer

    def post(self, request: Request, id: int) -> Response:
        """Set aside a seeded random test split for each word that has none."""
        corpus = corpus_for(request.user, id, Role.MANAGER)
        made = splits.set_aside(user_of(request), corpus, **validated(TestSplitSerializer, request))
        return Response(TestSplitSerializer(made).data)
