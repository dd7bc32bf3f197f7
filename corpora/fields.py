"""Chooses and groups a corpus's instances by their fields.

A filter is `genre=news`, `year=1990..1999`, or `genre=` for the instances that have no genre. A grouping is `genre`, or
`year/10` for whole numbers in steps of ten.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, Q

from corpora.formats.parts.errors import quote
from corpora.formats.parts.instance_fields import field_name
from corpora.formats.parts.names import natural_order
from corpora.models import Corpus, FieldValue

MAX_GROUPS = 50
FILTER_HELP = "A field and its value, such as genre=news or year=1990..1999."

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
        return ~Q(Exists(own)) if "" in self.values else Q(Exists(own.filter(value__in=self.values)))

    def holds(self, fields: dict[str, str]) -> bool:
        return fields.get(self.name, "") in self.values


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


def choose(corpus: Corpus, written: str) -> Choice:
    """Reads a filter. One that no instance could match is refused, as it is most likely misspelt."""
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
