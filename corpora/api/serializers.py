from typing import Any

import django_filters
from rest_framework import serializers
from rest_framework.fields import get_attribute

from corpora.api.base import KeyFilter
from corpora.browse import ORDERS, SOURCES, split_of
from corpora.exports import FORMATS
from corpora.fields import FILTER_HELP, GROUPING_HELP
from corpora.formats.parts.limits import MAX_OCCURRENCES, MAX_TYPED_WORDS_LENGTH
from corpora.models import Corpus, Instance, Membership, Revision
from corpora.vocabulary import WORD_ORDERS


class CorpusSerializer(serializers.ModelSerializer[Corpus]):
    class Meta:
        model = Corpus
        fields = ["id", "name", "language", "description", "notes", "revision", "hide_test_scores", "created_at"]
        read_only_fields = ["language", "notes", "revision"]


class SenseSerializer(serializers.Serializer[Any]):
    id = serializers.CharField(source="sense.name")
    definition = serializers.CharField(source="sense.gloss")
    examples = serializers.ListField(source="sense.examples", child=serializers.CharField())
    key = serializers.IntegerField(source="sense.pk", help_text="What /senses/ knows it by.")
    parent = serializers.CharField(source="sense.parent", allow_null=True, help_text="Null: as the sense map has it.")  # type: ignore[assignment]
    retired = serializers.BooleanField(source="sense.retired")
    train = serializers.IntegerField()
    test = serializers.IntegerField()


class WordSerializer(serializers.Serializer[Any]):
    key = serializers.IntegerField(source="lexelt.pk")
    name = serializers.CharField(source="lexelt.name")
    lemma = serializers.CharField(source="lexelt.lemma")
    pos = serializers.CharField(source="lexelt.pos")
    train = serializers.IntegerField()
    test = serializers.IntegerField()
    unlabelled = serializers.IntegerField()
    senses = SenseSerializer(many=True)


class WordSearchSerializer(serializers.Serializer[Any]):
    search = serializers.CharField(required=False, max_length=255, help_text="Part of a name, in any case and accents.")
    pos = serializers.ChoiceField([*"nvar"], required=False)
    sort = serializers.ChoiceField(list(WORD_ORDERS), required=False, help_text="Default: best match, or as imported.")


class SenseNames(serializers.ListField):
    child = serializers.CharField()

    def to_representation(self, senses: list[Any]) -> list[Any]:
        return [sense.name for sense in senses]


def spans(**options: Any) -> serializers.Field[Any, Any, Any, Any]:
    return serializers.ListField(child=serializers.ListField(child=serializers.IntegerField()), **options)


class PassageSerializer(serializers.Serializer[Any]):
    """For anything that has an `instance` and its `gold`."""

    instance = serializers.IntegerField(source="instance.pk", help_text="The key that this API knows it by.")
    lexelt = serializers.CharField(source="instance.lexelt.name")
    id = serializers.CharField(source="instance.name", help_text="As the file had it.")
    split = serializers.SerializerMethodField(help_text="An unlabelled instance joins training when it gets gold.")
    context = serializers.CharField(source="instance.text")  # type: ignore[assignment]
    spans = spans(source="instance.spans", help_text="The target, as [start, end] in code points.")
    gold = SenseNames()

    def get_split(self, passage: Any) -> str:
        instance, gold = (get_attribute(passage, [name]) for name in ("instance", "gold"))
        return str(split_of(instance, bool(gold)))


class RevisionSerializer(serializers.ModelSerializer[Revision]):
    author = serializers.CharField(allow_null=True)

    class Meta:
        model = Revision
        fields = ["number", "source", "author", "reason", "created_at"]


class ChangeSerializer(serializers.Serializer[Any]):
    revision = RevisionSerializer()
    senses = SenseNames()


class ListedInstanceSerializer(PassageSerializer):
    label_source = serializers.CharField(help_text="How its gold was reached: `model` if no person gave it.")


class InstanceSerializer(ListedInstanceSerializer):
    document = serializers.CharField(source="instance.document")
    excluded = serializers.BooleanField(source="instance.excluded")
    field_values = serializers.SerializerMethodField(help_text="What else its file says of it, by name.")
    history = ChangeSerializer(many=True)

    def get_field_values(self, found: Any) -> dict[str, str]:
        return dict(found["instance"].field_values.values_list("name", "value"))


class SearchSerializer(serializers.Serializer[Any]):
    word = serializers.CharField(required=False, help_text="A lexelt's name.")
    pos = serializers.ChoiceField([*"nvar"], required=False)
    split = serializers.ChoiceField(Instance.Split.choices, required=False)
    field = serializers.CharField(required=False, max_length=320, help_text=FILTER_HELP)
    by = serializers.CharField(required=False, max_length=300, help_text=GROUPING_HELP)
    sense = serializers.CharField(required=False, trim_whitespace=False, help_text="A gold sense.")
    search = serializers.CharField(required=False, max_length=200, help_text="Text in the context, or an id.")
    source = serializers.ChoiceField(list(SOURCES), required=False, help_text="How the gold was reached.")  # type: ignore[assignment]
    pattern = serializers.CharField(required=False, max_length=200, help_text="Such as `the * [bank*] of|on`.")
    sort = serializers.ChoiceField(list(ORDERS), required=False, help_text="Default: as imported.")


class CorpusExportSerializer(serializers.Serializer[Any]):
    format = serializers.ChoiceField(FORMATS, default="xml")
    split = serializers.ChoiceField(Instance.Split.choices, required=False)
    field = serializers.CharField(required=False, max_length=320, help_text=FILTER_HELP)
    revision = serializers.CharField(required=False, help_text="imported, latest (the default), a number or a release.")


class MembershipSerializer(serializers.ModelSerializer[Membership]):
    user = serializers.CharField(read_only=True)

    class Meta:
        model = Membership
        fields = ["id", "corpus", "user", "role"]
        read_only_fields = ["corpus"]


class MembershipFilter(django_filters.FilterSet):  # type: ignore[misc]
    corpus = KeyFilter()


class OpenInvitationSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    role = serializers.ChoiceField(Membership.Role.choices)
    maker = serializers.CharField(source="link.maker", read_only=True, allow_null=True)
    expires_at = serializers.DateTimeField(source="link.expires_at", read_only=True)


class InvitationSerializer(OpenInvitationSerializer):
    link = serializers.CharField(read_only=True, help_text="Admits one person, within a week. Given this once.")


class ChoicesSerializer(serializers.Serializer[Any]):
    """What is left out stays as it was last chosen."""

    name = serializers.CharField(required=False, help_text="Of the new corpus.")
    language = serializers.CharField(required=False, allow_blank=True, help_text="ISO 639; overrides the files' own.")
    encoding = serializers.CharField(required=False, allow_blank=True, help_text="Default: detected for each file.")
    words = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=MAX_TYPED_WORDS_LENGTH,
        help_text="The lemmas to look for in text, one a line: `bank` or `bank.n`.",
    )
    per_word = serializers.IntegerField(
        required=False, min_value=0, max_value=MAX_OCCURRENCES, help_text="Occurrences to draw from text; 0 for all."
    )
    seed = serializers.IntegerField(required=False, min_value=0, max_value=2**31 - 1, help_text="Of that draw.")
