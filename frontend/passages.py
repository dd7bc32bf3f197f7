"""A context as HTML, with its target marked and its corpus markup left out."""

from collections.abc import Iterable
from itertools import pairwise

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from corpora.models import Instance
from corpora.text.context import Context, Span
from corpora.text.markup import blank_markup
from corpora.text.sentences import sentence_starts, unwrapped
from frontend.direction import direction_of

_LONGEST_SIDE = 400
_SHORTEST_SIDE = 12


def _marked(text: str, instance: Instance | Context, start: int, end: int, evidence: Iterable[Span] = ()) -> SafeString:
    marks = [
        *((a, b, "<mark>{}</mark>") for a, b in instance.spans),
        *((a, b, '<mark class="satellite">{}</mark>') for a, b in instance.satellites),
        *((a, b, '<u class="evidence">{}</u>') for a, b in evidence),
    ]
    cuts = sorted({start, end, *(edge for a, b, _ in marks for edge in (a, b) if start < edge < end)})
    return mark_safe(
        "".join(
            next((layout for a, b, layout in marks if a <= left < b), "{}").format(escape(text[left:right]))
            for left, right in pairwise(cuts)
        )
    )


def _word_edges(text: str, start: int, end: int, reach: int) -> Span:
    """The span widened by up to `reach` characters each way, without cutting a word where that can be helped."""
    left, right = max(0, start - reach), min(len(text), end + reach)
    if left > 0:
        left = text.find(" ", left, start) + 1 or left
    if right < len(text) and (space := text.rfind(" ", end, right)) >= 0:
        right = space
    return left, right


def _sentence(text: str, instance: Instance | Context) -> Span:
    start, end = instance.spans[0]
    left, right = _word_edges(text, start, end, _LONGEST_SIDE)
    breaks = [left + place for place in sentence_starts(unwrapped(text)[left:right])]
    return max(place for place in breaks if place <= start), min((p for p in breaks if p >= end), default=right)


def sentence(instance: Instance | Context) -> SafeString:
    text = blank_markup(instance.text)
    return _marked(text, instance, *_sentence(text, instance))


def whole(instance: Instance | Context) -> SafeString:
    """The target's sentence, large, between the rest of the context."""
    text = blank_markup(instance.text)
    start, end = _sentence(text, instance)
    parts = (("around", 0, start), ("sentence", start, end), ("around", end, len(text)))
    return mark_safe(
        "".join(
            format_html(
                '<p class="{}" dir="{}">{}</p>', role, direction_of(instance), _marked(text, instance, left, right)
            )
            for role, left, right in parts
            if text[left:right].strip()
        )
    )


def sides(instance: Instance | Context, reach: int = 90) -> tuple[SafeString, SafeString, SafeString]:
    """For a concordance: what precedes the target, the target, and what follows."""
    text = blank_markup(instance.text)
    start, end = instance.spans[0]
    left, right = _word_edges(text, start, end, reach)
    return (
        _marked(text, instance, left, start),
        _marked(text, instance, start, end),
        _marked(text, instance, end, right),
    )


def glimpse(instance: Instance | Context) -> SafeString:
    """The sentence from just before its target, for one line that is cut off at its end."""
    text, (start, end) = blank_markup(instance.text), instance.spans[0]
    left, right = _word_edges(text, start, end, 2 * _SHORTEST_SIDE)[0], _sentence(text, instance)[1]
    before = "… " if left > 0 else ""
    return mark_safe(before + _marked(text, instance, left, right))


def excerpt(instance: Instance | Context, evidence: Iterable[Span] = (), reach: int = 60) -> SafeString:
    """The words around the target and around each piece of evidence."""
    text, spans = blank_markup(instance.text), list(evidence)
    start, end = instance.spans[0]
    windows = sorted([_word_edges(text, start, end, reach), *(_word_edges(text, *s, _SHORTEST_SIDE) for s in spans)])
    joined = [windows[0]]
    for left, right in windows[1:]:
        if left <= joined[-1][1] + _SHORTEST_SIDE:
            joined[-1] = joined[-1][0], max(right, joined[-1][1])
        else:
            joined.append((left, right))
    pieces = [_marked(text, instance, left, right, spans) for left, right in joined]
    before = "… " if joined[0][0] > 0 else ""
    after = " …" if joined[-1][1] < len(text) else ""
    return mark_safe(before + " … ".join(pieces) + after)
