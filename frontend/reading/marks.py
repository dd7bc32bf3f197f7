"""A page of a document as HTML, with a link on each target that says how it stands."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.urls import get_script_prefix
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from corpora.documents import GAP, DocumentText, Target
from corpora.gold.revisions import labels_at, sources_of
from corpora.models import Revision
from corpora.text.sentences import sentence_starts
from ensemble.predictions.arrays import NONE
from frontend.reading.shading import BANDS, Shading

_LOOSE_STOP = re.compile(r" (?=[,.](?:\s|$))")


@dataclass(frozen=True)
class Mark:
    classes: str
    title: str
    """The same in words, for those who don't see the colours."""


def marks_for(shading: Shading, instances: Sequence[int]) -> dict[int, Mark]:
    """By instance key, against the latest gold."""
    revision = shading.corpus.revision
    gold = defaultdict(set)
    for key, sense in labels_at(revision).filter(instance__in=instances).values_list("instance", "sense"):
        gold[key].add(sense)
    sources = sources_of(instances, revision)
    marks = {}
    for key, row in zip(instances, shading.rows.of(instances).tolist(), strict=True):
        is_settled = sources.get(key, Revision.Source.IMPORT) != Revision.Source.IMPORT
        states = dict(_states(shading, row, gold[key], is_settled))
        marks[key] = Mark(" ".join(["target", *states]), "; ".join(states.values()))
    return marks


def _states(shading: Shading, row: int, gold: set[int], is_settled: bool) -> Iterator[tuple[str, str]]:
    if shading.rows.excluded[row]:
        yield "left-out", "Excluded"
    elif is_settled:
        yield "settled", "Settled"
    elif shading.blind[row]:
        yield "blind", "Judged blind"
    elif shading.bands[row] == NONE:
        yield "unanswered", "No consensus"
    else:
        yield [*BANDS][shading.bands[row]], f"Consensus {shading.confidence[row]:.0%}"
        if gold and shading.best[row] not in gold and shading.may_compare(row):
            yield "disputed", "the gold differs"


def page_html(document: DocumentText, page: int, marks: dict[int, Mark], query: str) -> SafeString:
    """Its paragraphs or, in text that has none, its sentences. `query` goes on each link."""
    start, end = document.edges[page - 1 : page + 1]
    text, targets = document.text[start:end], document.targets_on(page)
    has_paragraphs = "\n" in text.replace(GAP, "")
    breaks = [start + at for at in sentence_starts(text)[1:] if not has_paragraphs or "\n" in _space_before(text, at)]
    breaks.reverse()
    parts, done = ["<p>"], start
    for target in [*targets, Target(end, end, 0)]:
        while breaks and breaks[-1] <= target.start:
            if (place := breaks.pop()) >= done:
                parts += [_between(document.text[done:place]), "</p><p>"]
                done = place
        parts.append(_between(document.text[done : target.start]))
        if target.instance:
            parts.append(_link(document.text, target, marks[target.instance], query, is_covered=target.start < done))
        done = target.end if target.start >= done else done
    return mark_safe("".join([*parts, "</p>"]))


def _between(text: str) -> SafeString:
    """Tokenised text reads better with its commas and stops closed up."""
    return escape(_LOOSE_STOP.sub("", text))


def _space_before(text: str, place: int) -> str:
    before = text[:place]
    return before[len(before.rstrip()) :]


def _link(text: str, target: Target, mark: Mark, query: str, is_covered: bool) -> SafeString:
    """A target that overlaps the one before, as a multiword does its first word, is repeated in small type."""
    link = format_html(
        '<a id="t{0}" class="{1}" title="{2}" href="{5}instances/{0}/{3}">{4}</a>',
        str(target.instance),
        mark.classes,
        mark.title,
        query,
        text[target.start : target.end],
        get_script_prefix(),  # `reverse` is slow for a document's thousands of targets
    )
    return format_html("<sup>{}</sup>", link) if is_covered else link
