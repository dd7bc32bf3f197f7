"""The parameters that choose a run's instances. Pages, the API and the links in reports all use these."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from rest_framework import serializers

from corpora.fields import FILTER_HELP, GROUPING_HELP
from corpora.formats.records import SPLITS
from corpora.parameters import parse
from ensemble.evaluation.scorer import GRAINS
from ensemble.models import CONSENSUS
from ensemble.predictions.results import GROUPS

PARTS_OF_SPEECH = {"n": "Nouns", "v": "Verbs", "a": "Adjectives", "r": "Adverbs"}
OUTCOMES = ("right", "wrong", "unanswered")
WORD_SORTS = {"recall": "Lowest recall", "errors": "Most errors", "size": "Most instances", "name": "Name"}
MEASURES = {"raw": "Raw agreement", "kappa": "Cohen's κ", "errors": "Correlation of errors"}


@dataclass(frozen=True)
class Filters:
    """Which of a run's instances a page or a route is about, and how they are scored."""

    revision: str = ""
    grain: str = "fine"
    split: str = ""
    word: str = ""
    pos: str = ""
    field: str = ""
    by: str = ""
    beside: str = ""
    system: str = CONSENSUS
    other: str = ""
    among: str = ""
    measure: str = "raw"
    run: int | None = None
    sort: str = ""
    page: int | None = None
    relation: str = ""
    outcome: str = ""
    other_outcome: str = ""
    oracle: str = ""
    gold: str = ""
    answer: str = ""
    labelled: bool | None = None
    changed_since: str = ""
    dissenters: int | None = None
    min_dissenters: int | None = None
    min_agreeing: int | None = None
    min_confidence: float | None = None
    above_confidence: float | None = None
    max_confidence: float | None = None

    @property
    def group(self) -> str:
        """The systems that are compared or counted, as a name for `Results.group`."""
        return self.among or "members"

    @property
    def pair_relation(self) -> str:
        return self.relation or ("any" if self.other_outcome else "differ")

    @property
    def narrowed(self) -> bool:
        """Whether anything beyond a split, word and view is asked for."""
        names = [field.name for field in fields(self)]
        narrowing = ["other", *names[names.index("relation") :]]
        return any(getattr(self, name) not in ("", None) for name in narrowing)


def _text(help_text: str) -> serializers.CharField:
    return serializers.CharField(required=False, help_text=help_text, max_length=300, trim_whitespace=False)


def _choice(choices: Any, help_text: str) -> serializers.ChoiceField:
    return serializers.ChoiceField(list(choices), required=False, help_text=help_text)


def _count(help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(required=False, min_value=0, max_value=1 << 62, help_text=help_text)


def _share(help_text: str) -> serializers.FloatField:
    return serializers.FloatField(required=False, min_value=0, max_value=1, help_text=help_text)


class ScoringSerializer(serializers.Serializer[Any]):
    revision = _text("The gold to score against: imported, latest, a number or a release. Default: the run's own.")
    grain = _choice(GRAINS, "Default: fine.")


class ScopeSerializer(ScoringSerializer):
    split = _choice(SPLITS, "Scores on train are cross-validated.")
    word = _text("A lexelt's name.")
    pos = _choice(PARTS_OF_SPEECH, "A part of speech.")
    field = serializers.CharField(required=False, max_length=320, help_text=FILTER_HELP)
    system = _text("A system's name, or name@RUN for another run's. Default: consensus.")
    among = _choice(GROUPS, "The systems that are compared or counted.")


class ReportQuerySerializer(ScopeSerializer):
    by = _text(GROUPING_HELP)
    beside = _text("A second revision, for the leaderboard to show side by side with the first.")
    measure = _choice(MEASURES, "For the agreement matrix.")
    run = _count("The run to compare with.")
    sort = _choice(WORD_SORTS, "Of the words' scores. Default: recall.")
    page = _count("Of a table of words, 100 to a page. Default: the whole table.")


class FilterSerializer(ScopeSerializer):
    system = _text("A system's name, name@RUN for another run's, or a study's figure as in its link.")
    by = _text(GROUPING_HELP)
    other = _text("A second system. By itself it keeps the instances on which the two differ.")
    relation = _choice(
        ("differ", "agree", "answered", "any"), "Between the two systems' answers. All but any need both to give one."
    )
    outcome = _choice(OUTCOMES, "Of `system`. Wrong includes unanswered.")
    other_outcome = _choice(OUTCOMES, "Of `other`.")
    oracle = _choice(OUTCOMES[:2], "Whether any system in `among` is right.")
    gold = _text("A gold sense.")
    answer = _text("The sense that `system` chose.")
    labelled = serializers.BooleanField(required=False, help_text="Whether the instance has gold.")
    changed_since = _text("Keeps the instances whose gold differs from this revision's.")
    dissenters = _count("Exactly this many systems in `among` differ from the consensus.")
    min_dissenters = _count("At least this many do.")
    min_agreeing = _count("At least this many give the consensus's answer.")
    min_confidence = _share("Of `system`.")
    above_confidence = _share("The same, but exclusive.")
    max_confidence = _share("Of `system`.")


def parse_filters(serializer: type[serializers.Serializer[Any]], parameters: Mapping[str, Any]) -> Filters:
    return Filters(**parse(serializer, parameters))
