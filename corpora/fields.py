"""Chooses and groups a corpus's instances by their fields.

A filter is `genre=news`, `year=1990..1999`, or `genre=` for the instances that have no genre. A grouping is `genre`, or
`year/10` for whole numbers in steps of ten. Several filters are joined by `;`.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from django.core.exceptions import ValidationError
from django.db.models import Case, Exists, OuterRef, Q, Subquery, When
from django.db.models.functions import Coalesce

from corpora.formats.parts.errors import quote
from corpora.formats.parts.instance_fields import field_name
from corpora.formats.parts.names import natural_order
from corpora.models import Corpus, FieldValue

MAX_GROUPS = 50
FILTER_HELP = "A field and its value, such as genre=news or year=1990..1999. Several can be given."
GROUPING_HELP = "A field to group by, such as genre, or year/10 for decades."

_WHOLE = re.compile(r"(-?[0-9]{1,15})(?:\.0)?")
_RANGE = re.compile(r"(-?[0-9]{1,15})\.\.(-?[0-9]{1,15})")
_GROUPING = re.compile(r"(.*?)(?:/([1-9][0-9]{0,8}))?", re.DOTALL)


@dataclass(frozen=True)
class Choice:
    """The instances whose field has one of some values. The empty value stands for those that lack the field."""

    name: str
    values: tuple[str, ...]

    def in_query(self) -> Q:
        """The condition on an `Instance`."""
        own = FieldValue.objects.filter(instance=OuterRef("pk"), name=self.name)
        has_value = Q(Exists(own.filter(value__in=self.values)))
        return has_value | ~Q(Exists(own)) if "" in self.values else has_value

    def holds(self, fields: dict[str, str]) -> bool:
        return fields.get(self.name, "") in self.values


@dataclass(frozen=True)
class Choices:
    """The instances that pass a choice on each of several fields."""

    parts: tuple[Choice, ...]

    def in_query(self) -> Q:
        return Q(*(part.in_query() for part in self.parts))

    def holds(self, fields: dict[str, str]) -> bool:
        return all(part.holds(fields) for part in self.parts)


def values_by_field(corpus: Corpus) -> dict[str, list[str]]:
    """Each of the corpus's fields with its distinct values, in order."""
    return _values_by_field(corpus.pk, (corpus.created_at, corpus.edition))


@lru_cache(8)
def _values_by_field(corpus_id: int, state: Hashable) -> dict[str, list[str]]:
    """That reads every value, so it is kept for a `state`."""
    values = defaultdict(list)
    stored = FieldValue.objects.filter(instance__lexelt__corpus=corpus_id).order_by()
    for name, value in stored.values_list("name", "value").distinct():
        values[name].append(value)
    return {name: sorted(values[name], key=natural_order) for name in sorted(values)}


def fields_of(instances: Iterable[int]) -> dict[int, dict[str, str]]:
    """By instance key. One with no field has an empty dictionary."""
    fields: dict[int, dict[str, str]] = {key: {} for key in instances}
    for key, name, value in FieldValue.objects.filter(instance__in=fields).values_list("instance", "name", "value"):
        fields[key][name] = value
    return fields


def join_filters(filters: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, filters)))


def split_filters(corpus: Corpus, written: str) -> list[str]:
    """Undoes `join_filters`. A `;` that is part of one of the corpus's values stays."""
    known, pieces, filters = values_by_field(corpus), written.split(";"), []

    def is_whole(candidate: str) -> bool:
        name, _, value = candidate.partition("=")
        return value.strip() in known.get(field_name(name), ())

    while pieces:
        size = next((size for size in range(len(pieces), 1, -1) if is_whole(";".join(pieces[:size]))), 1)
        filters.append(";".join(pieces[:size]).strip())
        del pieces[:size]
    return [each for each in filters if each]


def choose(corpus: Corpus, written: str) -> Choices:
    """Reads one filter or several. Those on one field are alternatives, and those on different fields must all hold."""
    values: dict[str, list[str]] = defaultdict(list)
    for each in split_filters(corpus, written) or [written]:
        choice = _choose_one(corpus, each)
        values[choice.name] += choice.values
    return Choices(tuple(Choice(name, tuple(own)) for name, own in values.items()))


def _choose_one(corpus: Corpus, written: str) -> Choice:
    """A filter that no instance could match is refused, as it is most likely misspelt."""
    name, equals, value = written.partition("=")
    if not equals:
        raise ValidationError(f"{quote(written)} is not a filter. Write a field and its value, such as genre=news.")
    name, known = _field(corpus, name)
    value = value.strip()
    if not value or value in known:
        return Choice(name, (value,))
    if bounds := _RANGE.fullmatch(value):
        low, high = map(int, bounds.groups())
        if within := tuple(each for each, number in _numbers(known).items() if low <= number <= high):
            return Choice(name, within)
    raise ValidationError(f"No instance of {corpus.name} has the {name} {quote(value)}.")


def groups(corpus: Corpus, by: str) -> dict[str, str]:
    """Reads a grouping, and gives each group's filter with its label. The last is for instances without the field."""
    parts = _GROUPING.fullmatch(by)
    assert parts
    name, values = _field(corpus, parts[1])
    if parts[2]:
        step, numbers = int(parts[2]), _numbers(values)
        if len(numbers) < len(values):
            other = next(value for value in values if value not in numbers)
            raise ValidationError(f"Only whole numbers go in steps, and one {name} is {quote(other)}.")
        starts = sorted({number - number % step for number in numbers.values()})
        labels = {f"{start}..{start + step - 1}": f"{start}–{start + step - 1}" for start in starts}
    else:
        labels = {value: value for value in values}
    if len(labels) > MAX_GROUPS:
        advice = f"Numbers can go in steps, as in {name}/10."
        raise ValidationError(f"That makes {len(labels):,} groups, and a table has at most {MAX_GROUPS}. {advice}")
    return {f"{name}={value}": label for value, label in labels.items()} | {f"{name}=": f"No {name}"}


def narrowed_to(corpus: Corpus, written: str, group: str) -> str:
    """The filters for those of the chosen instances that are in a group."""
    own = _choose_one(corpus, group)
    chosen = [(each, _choose_one(corpus, each)) for each in split_filters(corpus, written)]
    others = [each for each, choice in chosen if choice.name != own.name]
    allowed = {value for _, choice in chosen if choice.name == own.name for value in choice.values}
    if not allowed or allowed.issuperset(own.values):
        return join_filters([*others, group])
    shared = [value for value in own.values if value in allowed]
    if len(shared) > 1:  # both are whole numbers, and the group is a range of them
        numbers = _numbers(list(own.values))
        runs = (
            list(run) for kept, run in groupby(sorted(numbers, key=numbers.__getitem__), allowed.__contains__) if kept
        )
        shared = [f"{numbers[run[0]]}..{numbers[run[-1]]}" for run in runs]
    return join_filters([*others, *(f"{own.name}={value}" for value in shared)])


def group_in_query(corpus: Corpus, by: str, instance: str = "pk") -> Coalesce:
    """For a query: the place among `groups` of the instance whose key is in this column."""
    *choices, lacking = (_choose_one(corpus, written) for written in groups(corpus, by))
    place = Case(*(When(value__in=choice.values, then=place) for place, choice in enumerate(choices)))
    own = FieldValue.objects.filter(instance=OuterRef(instance), name=lacking.name).order_by()
    return Coalesce(Subquery(own.values(place=place)), len(choices))


def grouping_menu(corpus: Corpus) -> dict[str, str]:
    """The groupings worth offering, with their labels: each field, and a field of numbers in tens and in hundreds."""
    menu = {}
    for name, values in values_by_field(corpus).items():
        if len(values) <= MAX_GROUPS:
            menu[name] = name
        for step in (10, 100):
            with suppress(ValidationError):
                sizes = len(groups(corpus, f"{name}/{step}")) - 1
                if 1 < sizes < len(values):
                    menu[f"{name}/{step}"] = f"{name}, in steps of {step}"
    return menu


def filter_menu(corpus: Corpus) -> dict[str, str]:
    """The filters worth offering, with their labels."""
    menu: dict[str, str] = {}
    for by in grouping_menu(corpus):
        name = by.partition("/")[0]
        menu |= {written: f"{name}: {label}" for written, label in groups(corpus, by).items() if written != f"{name}="}
    return menu


def _field(corpus: Corpus, written: str) -> tuple[str, list[str]]:
    name, known = field_name(written), values_by_field(corpus)
    if name not in known:
        raise ValidationError(f"{corpus.name} has no field {quote(written)}. It has: {', '.join(known) or 'none'}.")
    return name, known[name]


def _numbers(values: list[str]) -> dict[str, int]:
    return {value: int(whole[1]) for value in values if (whole := _WHOLE.fullmatch(value))}
