"""Lexical-sample XML that NLTK's reader takes: one <head>, and no element but <answer>, <context> and <wf>."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from xml.sax.saxutils import escape, quoteattr

from corpora.formats.lexical_sample import split_senses
from corpora.formats.parts.details import details_text
from corpora.formats.parts.instance_fields import fields_text
from corpora.formats.records import InstanceRecord
from corpora.text.context import TaggedSpan

_WHOLE = ' whole="yes"'
"""The id only looks like two senses, as `1/3` does."""


def xml_lines(language: str, instances: Iterable[InstanceRecord]) -> Iterator[str]:
    yield f'<?xml version="1.0" encoding="utf-8"?>\n<corpus lang={quoteattr(language)}>\n'
    for lexelt, group in groupby(instances, key=lambda instance: instance.lexelt):
        yield f"<lexelt item={quoteattr(lexelt)}>\n"
        yield from map(_instance, group)
        yield "</lexelt>\n"
    yield "</corpus>\n"


def _instance(instance: InstanceRecord) -> str:
    context, name = instance.context, quoteattr(instance.id)
    marked, other_tags = _marked_up(context.text, *context.spans[0], context.tags)
    optional = {
        "docsrc": instance.document,
        "split": instance.split,
        "label_source": instance.label_source,
        "details": details_text(replace(context, tags=other_tags)),
        "fields": fields_text(instance.fields),
    }
    attributes = "".join(f" {key}={quoteattr(value)}" for key, value in optional.items() if value)
    answers = ""
    for sense in instance.senses:
        whole = "" if split_senses(sense) == [sense] else _WHOLE
        answers += f"<answer instance={name} senseid={quoteattr(sense)}{whole}/>\n"
    passage = f'<context xml:space="preserve">\n{marked}\n</context>'
    return f"<instance id={name}{attributes}>\n{answers}{passage}\n</instance>\n"


def _marked_up(text: str, start: int, end: int, tags: Iterable[TaggedSpan]) -> tuple[str, tuple[TaggedSpan, ...]]:
    """The XML, and the tags that could not be elements because they overlap the target or another tag."""
    elements, others, position = [(start, end, "head")], [], 0
    for left, right, tag in tags:
        if left < position or (left < end and right > start):
            others.append((left, right, tag))
        else:
            elements.append((left, right, f"wf pos={quoteattr(tag)}"))
            position = right
    pieces, position = [], 0
    for left, right, element in sorted(elements):
        pieces += [escape(text[position:left]), f"<{element}>{escape(text[left:right])}</{element.split()[0]}>"]
        position = right
    return "".join(pieces) + escape(text[position:]), tuple(others)
