"""What a context has beyond its text and first target, as JSON, so that an export reads back whole."""

import json
from dataclasses import replace
from typing import Any

from corpora.text.context import Context, ParsedWord


def details_of(context: Context) -> dict[str, Any]:
    """The parts of a context that need more than a text and one span, leaving out the empty ones."""
    parts = {name: getattr(context, name) for name in ("satellites", "tags", "topics", "parse")}
    return {name: value for name, value in ({"more_spans": context.spans[1:]} | parts).items() if value}


def details_text(context: Context) -> str:
    details = details_of(context)
    return json.dumps(details, ensure_ascii=False, separators=(",", ":")) if details else ""


def with_details(context: Context, written: Any) -> Context:
    """The context with its details back.

    Raises ValueError unless `written` is what `details_of` or `details_text` gave for this text.
    """

    def span(start: Any, end: Any) -> tuple[int, int]:
        if not 0 <= int(start) < int(end) <= len(context.text):
            raise ValueError
        return int(start), int(end)

    def text(value: Any) -> str:
        if not isinstance(value, str) or "\0" in value:
            raise ValueError
        return value.encode().decode()

    try:
        given = json.loads(written) if isinstance(written, str) else written
        parse = tuple(ParsedWord(*span(a, b), int(h), *map(text, rest)) for a, b, h, *rest in given.get("parse", ()))
        if not all(0 <= word.head < len(parse) for word in parse):
            raise ValueError
        return replace(
            context,
            spans=(*context.spans, *(span(*each) for each in given.get("more_spans", ()))),
            satellites=(*context.satellites, *(span(*each) for each in given.get("satellites", ()))),
            tags=tuple(sorted([*context.tags, *((*span(a, b), text(tag)) for a, b, tag in given.get("tags", ()))])),
            topics=(*context.topics, *map(text, given.get("topics", ()))),
            parse=parse,
        )
    except (ValueError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        raise ValueError("the details don't fit the context; if the text was edited, delete them") from error
