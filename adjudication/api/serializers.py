"""Campaigns as those who may see gold see them. What annotators get is in `assignments`."""

from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from adjudication.agreement.counted import COUNTED, GRAINS
from adjudication.answers import NOT_THIS_WORD
from adjudication.campaigns.managing import CHANGEABLE
from adjudication.judging.stalls import REASONS
from adjudication.models import MAX_COMMENT_LENGTH, ORDERS, Campaign, Item, Origin
from adjudication.releases.exports import FORMATS
from corpora.api.base import KeyField
from corpora.api.serializers import PassageSerializer, SenseNames
from corpora.fields import FILTER_HELP, GROUPING_HELP
from ensemble.api.serializers import CaseSerializer
from ensemble.predictions.filters import PARTS_OF_SPEECH

ITEM_STATES = dict(Item.State.choices) | {NOT_THIS_WORD: "Not this word", Origin.CHECK: "Check items"} | REASONS
SETTINGS = [
    "run",
    "words",
    "pos",
    "split",
    "field",
    "order",
    "reading_order",
    "budget",
    "judges",
    "stop_early",
    "overlap",
    "checks",
    "rule",
    "review_changes",
    "seed",
]


def names(help_text: str, **options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), help_text=help_text, **options)


class ProgressSerializer(serializers.Serializer[Any]):
    instances = serializers.IntegerField()
    states = serializers.DictField(child=serializers.IntegerField())
    judgements = serializers.IntegerField()
    flags = serializers.IntegerField(help_text="Those that are not resolved.")


class GroupingSerializer(serializers.Serializer[Any]):
    by = serializers.CharField(max_length=300, help_text=GROUPING_HELP)


class GroupProgressSerializer(serializers.Serializer[Any]):
    label = serializers.CharField()  # type: ignore[assignment]
    field = serializers.CharField(help_text="The group's filter.")
    instances = serializers.IntegerField()
    states = serializers.DictField(child=serializers.IntegerField())


class WorkDoneSerializer(serializers.Serializer[Any]):
    annotator = serializers.CharField()
    judged = serializers.IntegerField()
    skipped = serializers.IntegerField()
    last_at = serializers.DateTimeField(allow_null=True)
    set_aside = serializers.BooleanField(help_text="If so, `judged` counts the judgements that are set aside.")


class StallsSerializer(serializers.Serializer[Any]):
    people = serializers.IntegerField(
        allow_null=True, help_text="How many are there to judge. Null if it is closed, or its open link admits more."
    )
    too_few_people = serializers.IntegerField(help_text="Instances that would lack judgements if all of them answered.")
    skipped = serializers.IntegerField(help_text="Instances that wait only for people who skipped them.")
    skipped_by = names("Those people.")


class AnnotatorNameSerializer(serializers.Serializer[Any]):
    annotator = serializers.CharField(max_length=150, help_text="As the campaign's people and judgements name them.")


class SettingAsideSerializer(AnnotatorNameSerializer):
    set_aside = serializers.BooleanField()
    judgements = serializers.IntegerField(help_text="How many stopped counting, or count again.")
    late = serializers.IntegerField(help_text="How many were not restored, as others have filled their places.")
    gold_withdrawn = serializers.IntegerField(help_text="Instances whose label was taken back.")
    gold_written = serializers.IntegerField(help_text="Instances labelled from the judgements that count now.")


class CampaignSerializer(serializers.ModelSerializer[Campaign]):
    words = names("Lexelts' names; all of them if empty.")
    team = serializers.SlugRelatedField[Any](slug_field="username", many=True, read_only=True)
    author = serializers.CharField(allow_null=True)
    progress = ProgressSerializer()

    class Meta:
        model = Campaign
        fields = ["id", "corpus", "state", *CHANGEABLE, *SETTINGS, "progress", "author", "created_at"]


class CampaignChangeSerializer(serializers.ModelSerializer[Campaign]):
    team = names("Usernames. Empty: everyone who may judge in the corpus.", required=False, max_length=1000)

    class Meta:
        model = Campaign
        fields = [*CHANGEABLE]
        extra_kwargs = {"name": {"required": False}}


class PlanSerializer(CampaignChangeSerializer):
    corpus = KeyField()
    run = KeyField(required=False, allow_null=True, help_text="Default: the latest, if there is one.")
    words = names("Lexelts' names. Default: all.", required=False)
    pos = serializers.ChoiceField([*PARTS_OF_SPEECH], required=False, allow_blank=True, help_text="A part of speech.")
    order = serializers.ChoiceField(ORDERS, required=False, help_text="Default: least_consensus; on test, random.")
    instances = serializers.ListField(
        child=KeyField(),
        required=False,
        min_length=1,
        max_length=20_000,
        help_text="Ask about just these, in this order. None may be in the test split; settled ones are passed over.",
    )

    class Meta(CampaignChangeSerializer.Meta):
        fields = ["corpus", *CHANGEABLE, *SETTINGS, "instances"]
        extra_kwargs = {"name": {"default": "Campaign"}}  # type: ignore[dict-item]


class PreviewSerializer(serializers.Serializer[Any]):
    available = serializers.IntegerField(help_text="The instances that fit, before the budget.")
    instances = serializers.IntegerField()
    words = serializers.IntegerField()
    undefined = names("The words none of whose senses has a definition.")
    in_random_order = serializers.IntegerField()
    words_with_few_labels = serializers.IntegerField(help_text="Uses that represent their clusters come first.")
    for_everyone = serializers.IntegerField()
    checks = serializers.IntegerField()
    people = serializers.IntegerField(help_text="The team or, with none named, the corpus's annotators.")
    judgements = serializers.IntegerField(help_text="With stop_early, the fewest: as if everyone agreed.")
    most_judgements = serializers.IntegerField(help_text="With stop_early, as if every instance ended in a tie.")


class ImportSerializer(serializers.Serializer[Any]):
    corpus = KeyField()
    files = serializers.ListField(child=serializers.FileField(), help_text="With lexelt, id, annotator and senses.")
    name = serializers.CharField(default="", allow_blank=True, max_length=100)
    rule = serializers.ChoiceField(
        Campaign.Rule.choices, default=Campaign.Rule.NEVER, help_text="When they become gold."
    )


class ItemQuerySerializer(serializers.Serializer[Any]):
    word = serializers.CharField(required=False, help_text="A lexelt's name.")
    state = serializers.ChoiceField(list(ITEM_STATES), required=False, help_text="Default: any that has a judgement.")
    counted = serializers.ChoiceField(list(COUNTED), required=False, help_text="The judgements that the rest look at.")
    grain = serializers.ChoiceField(list(GRAINS), required=False)
    annotator = serializers.CharField(required=False)
    other = serializers.CharField(required=False, help_text="A second annotator.")
    relation = serializers.ChoiceField(["shared", "differ"], required=False)
    answer = serializers.CharField(required=False, help_text="A sense, or several joined by ' + '.")
    versus = serializers.CharField(required=False, help_text="Another answer that was given.")


class OpinionSerializer(serializers.Serializer[Any]):
    annotator = serializers.CharField(source="judgement.annotator")
    senses = SenseNames(help_text="None means “not this word”.")
    status = serializers.CharField(source="judgement.status")
    suggested = serializers.BooleanField(source="judgement.suggested")


class RemarkSerializer(serializers.Serializer[Any]):
    user = serializers.CharField()
    comment = serializers.CharField()


@extend_schema_serializer(component_name="Dossier")
class ItemRecordSerializer(PassageSerializer):
    item = serializers.IntegerField(source="item.pk")
    state = serializers.ChoiceField(Item.State.choices, source="item.state")
    chosen_by = serializers.ChoiceField(Origin.choices, source="item.origin")
    judgements = OpinionSerializer(source="opinions", many=True)
    flags = RemarkSerializer(many=True)
    classifiers = CaseSerializer(source="case", allow_null=True, help_text="Null with no run, and on the test split.")


class WordQuerySerializer(serializers.Serializer[Any]):
    word = serializers.CharField(required=False, help_text="A lexelt's name.")
    pos = serializers.ChoiceField(list(PARTS_OF_SPEECH), required=False)
    field = serializers.CharField(required=False, max_length=320, help_text=FILTER_HELP)


class SuspectQuerySerializer(WordQuerySerializer):
    split = serializers.ChoiceField(["train", "test"], required=False, help_text="Default: train, if there is one.")
    by = serializers.CharField(required=False, max_length=300, help_text=GROUPING_HELP)


class SuspectSerializer(PassageSerializer):
    gold_probability = serializers.FloatField(
        allow_null=True, help_text="From models that never saw the instance. On test, its share of the systems' votes."
    )
    sense = serializers.CharField(
        source="sense.name",
        allow_null=True,
        help_text="The consensus's answer. On test, the other sense with most votes.",
    )
    confidence = serializers.FloatField(allow_null=True)
    adjudicated = serializers.BooleanField()


class RecordFormatSerializer(serializers.Serializer[Any]):
    format = serializers.ChoiceField(FORMATS, default="csv")


class JudgementFormatSerializer(RecordFormatSerializer):
    public = serializers.BooleanField(default=False, help_text="With pseudonyms, and no excluded instance.")


class SendBackSerializer(serializers.Serializer[Any]):
    instances = serializers.ListField(child=KeyField(), max_length=20_000)
    reason = serializers.CharField(default="", allow_blank=True, max_length=MAX_COMMENT_LENGTH)
    clear_gold = serializers.BooleanField(default=False)
