from typing import Any

from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from corpora.api.base import KeyField
from corpora.api.serializers import PassageSerializer, spans
from corpora.formats.records import SPLITS
from ensemble.combiners.weights import LEVELS
from ensemble.learning.config import DEFAULT_PRESET, OPTIONS, PRESETS, Option
from ensemble.models import Run, Study, System
from ensemble.predictions.disagreements import Case
from ensemble.predictions.late import predated_by
from ensemble.runs.combining import METHODS
from ensemble.runs.explanations import SystemAnswer
from ensemble.runs.studies import KINDS
from ensemble.runs.tagging import Tag
from jobs.serializers import JobSerializer

_REVISION = "The gold to learn from: imported, latest (the default), a number or a release."


def _sense(source: str) -> serializers.CharField:
    return serializers.CharField(source=f"{source}.name", allow_null=True)


class RunSerializer(serializers.ModelSerializer[Run]):
    author = serializers.CharField(allow_null=True, read_only=True)
    state = serializers.CharField(source="job.state", read_only=True)
    scores = serializers.DictField(
        source="visible_scores",
        child=serializers.FloatField(),
        read_only=True,
        help_text="The consensus's fine-grained recall at the run's revision; on train it is cross-validated.",
    )
    predates = serializers.SerializerMethodField(
        help_text="By split, the instances added since, which it is not scored on until it has answered them."
    )

    class Meta:
        model = Run
        fields = [
            *("id", "corpus", "kind", "state", "author", "config", "revision", "final"),
            *("scores", "optimistic", "predates", "created_at"),
        ]

    def get_predates(self, run: Run) -> dict[str, int]:
        return predated_by(run)


class RunDetailSerializer(RunSerializer):
    job = JobSerializer()
    answering = JobSerializer(allow_null=True, help_text="The latest job to answer those.")

    class Meta(RunSerializer.Meta):
        fields = [*RunSerializer.Meta.fields, "analysis", "versions", "job", "answering"]


def _option_field(option: Option) -> serializers.Field[Any, Any, Any, Any]:
    shared: dict[str, Any] = {"required": False, "help_text": f"{option.label}. {option.help} Default: the preset's."}
    if option.kind == "many":
        return serializers.ListField(child=serializers.ChoiceField(option.choices), **shared)
    if option.kind == "names":
        return serializers.ListField(child=serializers.CharField(max_length=300), **shared)
    if option.kind == "one":
        return serializers.ChoiceField(option.choices, **shared)
    return (
        serializers.BooleanField(allow_null=True, **shared)
        if option.kind == "flag"
        else serializers.CharField(**shared)
    )


class NewRunSerializer(serializers.Serializer[Any]):
    corpus = KeyField()
    preset = serializers.ChoiceField(list(PRESETS), default=DEFAULT_PRESET)
    seed = serializers.IntegerField(default=0)
    revision = serializers.CharField(required=False, help_text=_REVISION)

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {option.name: _option_field(option) for option in OPTIONS}


class NewCombinationSerializer(serializers.Serializer[Any]):
    corpus = KeyField()
    systems = serializers.ListField(child=KeyField(), help_text="Ids from /systems/.")
    combiner = serializers.ChoiceField(list(METHODS), required=False, help_text="Default: vote, or blend on a set.")
    learn_on = serializers.CharField(
        required=False,
        max_length=320,
        help_text="A set to learn on and not score, such as set=semeval2007.",
    )
    weight_level = serializers.ChoiceField(list(LEVELS), default="interpolated")
    revision = serializers.CharField(required=False, help_text=_REVISION)


class JoiningSerializer(serializers.Serializer[Any]):
    systems = serializers.ListField(child=KeyField(), max_length=100, help_text="Uploaded ones, by id from /systems/.")
    combiner = serializers.ChoiceField(list(METHODS), required=False, help_text="Default: that of the run's consensus.")


class SystemSerializer(serializers.ModelSerializer[System]):
    class Meta:
        model = System
        fields = ["id", "corpus", "run", "name", "label", "role", "has_distribution", "coverage"]


class StudySerializer(serializers.ModelSerializer[Study]):
    job = JobSerializer()

    class Meta:
        model = Study
        fields = ["id", "run", "kind", "job"]


class NewStudySerializer(serializers.Serializer[Any]):
    run = KeyField()
    kind = serializers.ChoiceField(list(KINDS))


class ScoreSerializer(serializers.Serializer[Any]):
    system = serializers.CharField()
    split = serializers.ChoiceField(SPLITS, help_text="Scores on train are cross-validated.")
    grain = serializers.CharField()
    revision = serializers.IntegerField()
    correct = serializers.FloatField()
    attempted = serializers.FloatField()
    total = serializers.IntegerField()
    precision = serializers.FloatField()
    recall = serializers.FloatField()
    f1 = serializers.FloatField()
    coverage = serializers.FloatField()
    relabelled = serializers.IntegerField(help_text="Instances in which this gold departs from the imported test key.")


_GUESSED = "No member answered, and the consensus is a guess from the sense list."


class PredictionSerializer(serializers.Serializer[Any]):
    instance = serializers.IntegerField()
    lexelt = serializers.CharField()
    id = serializers.CharField()
    split = serializers.ChoiceField(SPLITS)
    sense = serializers.CharField(allow_null=True, help_text="Null where the system abstained.")
    confidence = serializers.FloatField(allow_null=True)
    distribution = serializers.DictField(child=serializers.FloatField(), allow_null=True)
    guessed = serializers.BooleanField(help_text=_GUESSED)
    rationale = serializers.CharField(required=False, allow_blank=True, help_text="Only of a system that gives any.")


class CaseSerializer(PassageSerializer):
    sense = _sense("sense")
    confidence = serializers.FloatField(allow_null=True)
    right = serializers.BooleanField(allow_null=True)
    agreeing = serializers.IntegerField(help_text="With the consensus, whichever system `sense` is from.")
    dissenters = serializers.IntegerField()
    guessed = serializers.BooleanField(help_text=_GUESSED)
    answers = serializers.SerializerMethodField(help_text="Each counted system's sense.")

    def get_answers(self, case: Case) -> dict[str, str]:
        return {name: camp.sense.name for camp in case.camps for name in camp.systems}


@extend_schema_serializer(component_name="Verdict")
class SystemAnswerSerializer(serializers.Serializer[Any]):
    system = serializers.CharField(source="name")
    sense = _sense("sense")
    right = serializers.BooleanField(allow_null=True)
    confidence = serializers.FloatField(allow_null=True)
    distribution = serializers.SerializerMethodField()
    rationale = serializers.CharField(allow_blank=True)

    @extend_schema_field(serializers.DictField(child=serializers.FloatField()))
    def get_distribution(self, answer: SystemAnswer) -> dict[str, float]:
        return {sense.name: probability for sense, probability in answer.distribution}


class JudgedInstanceSerializer(PassageSerializer):
    systems = SystemAnswerSerializer(many=True)


class EvidenceSerializer(serializers.Serializer[Any]):
    text = serializers.CharField()
    weight = serializers.FloatField()
    spans = spans()


class ReasonSerializer(serializers.Serializer[Any]):
    system = serializers.CharField(source="name")
    sense = _sense("sense")
    by_rule = serializers.BooleanField()
    evidence = EvidenceSerializer(many=True)
    note = serializers.CharField()


class NeighbourSerializer(PassageSerializer):
    similarity = serializers.FloatField()


class ReasonsSerializer(serializers.Serializer[Any]):
    members = ReasonSerializer(many=True)
    similar = NeighbourSerializer(many=True)


def _span(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=2, **options)


class TextSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(
        trim_whitespace=False, allow_blank=True, help_text="Targets may be marked, as [[word]] or <head>word</head>."
    )
    word = serializers.CharField(default="", help_text="Look only for this lexelt, and take a target to be it.")
    span = _span(required=False, help_text="The one target, as [start, end] in code points. Marks are then text.")
    satellites = serializers.ListField(
        child=_span(), default=list, max_length=10, help_text="The other words of that target's phrase, as spans."
    )
    all_words = serializers.BooleanField(
        default=None,
        allow_null=True,
        help_text="Every word of the corpus's wordnet, or only the run's own. Default: all, for an all-words corpus.",
    )

    def validate_span(self, span: list[int]) -> tuple[int, ...]:
        return tuple(span)

    def validate_satellites(self, satellites: list[list[int]]) -> list[tuple[int, ...]]:
        return list(map(tuple, satellites))


class TagSerializer(serializers.Serializer[Any]):
    form = serializers.CharField(source="target.form")
    span = _span(source="target.span", help_text="[start, end] in code points, into the text without its marks.")
    satellites = serializers.ListField(
        source="target.satellites", child=_span(), help_text="The other words of its phrase, as “off” in “took it off”."
    )
    lexelt = serializers.CharField(source="target.word.name", allow_null=True)
    sense = _sense("sense")
    definition = serializers.CharField(source="sense.gloss", allow_null=True)
    confidence = serializers.FloatField(allow_null=True)
    votes = serializers.SerializerMethodField(help_text="Each member's sense.")
    distribution = serializers.SerializerMethodField()
    note = serializers.CharField(help_text="Why it has no sense, if it has none.")

    def get_votes(self, tag: Tag) -> dict[str, str]:
        return {member: sense.name for member, sense in tag.votes}

    def get_distribution(self, tag: Tag) -> dict[str, float]:
        return {sense.name: probability for sense, probability in tag.distribution}


class TaggingSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(help_text="Without its marks.")
    tags = TagSerializer(many=True)
    note = serializers.CharField(help_text="Why there is no tag, if there is none.")


class TableChoiceSerializer(serializers.Serializer[Any]):
    format = serializers.ChoiceField(["json", "csv", "latex"], default="json")
    table = serializers.CharField(required=False, help_text="The key of the table to download. Default: the first.")


class TableSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    title = serializers.CharField()
    note = serializers.CharField(help_text="The split, grain and gold revision, and the method.")
    columns = serializers.ListField(child=serializers.DictField(child=serializers.CharField()))
    rows = serializers.ListField(child=serializers.ListField(child=serializers.JSONField(allow_null=True)))
    marks = serializers.ListField(child=serializers.ListField(child=serializers.CharField()))
    links = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField()),
        help_text="For each cell, the page of the instances behind it. /disagreements/ takes the same query.",
    )
    chart = serializers.JSONField(allow_null=True)


class TablesSerializer(serializers.Serializer[Any]):
    tables = TableSerializer(many=True)


class ColumnsSerializer(serializers.Serializer[Any]):
    corpus = serializers.ListField(child=KeyField(), default=list, max_length=100, help_text="Repeat for several.")
    run = serializers.ListField(child=KeyField(), default=list, max_length=100, help_text="Repeat for several.")
