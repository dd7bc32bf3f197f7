"""Instances as Label Studio's tasks. Each brings its word's senses, so one configuration serves every corpus."""

from collections.abc import Iterable, Iterator, Mapping
from html import escape
from typing import Any, NamedTuple

from corpora.formats.parts.names import NOT_THIS_WORD
from corpora.formats.parts.writers import json_line
from corpora.formats.records import InstanceRecord
from corpora.text.markup import blank_markup

CONFIG = """\
<View>
  <Style>.passage { font-size: 1.25em; line-height: 1.6; white-space: pre-line; margin-bottom: 1em }</Style>
  <Header value="$lexelt"/>
  <View className="passage">
    <HyperText name="passage" value="$html" inline="true" selectionEnabled="false"/>
  </View>
  <Choices name="sense" toName="passage" value="$options" choice="single-radio" required="true"/>
</View>
"""


class Suggestion(NamedTuple):
    model: str
    sense: str
    confidence: float | None


def task(instance: InstanceRecord, senses: Mapping[str, str], suggestion: Suggestion | None = None) -> dict[str, Any]:
    """`senses` are those to choose from, each with its definition. The instance's gold and fields stay behind."""
    text, (start, end) = instance.context.text, instance.context.spans[0]
    target, shown = text[start:end], blank_markup(text)
    options = [{"value": name, "html": _option(name, definition)} for name, definition in senses.items()]
    data = {
        "instance_id": instance.id,
        "lexelt": instance.lexelt,
        "split": instance.split,
        "text": text,
        "target": target,
        "start": start,
        "end": end,
        "suggested": suggestion is not None,
        "html": f'<div dir="auto">{escape(shown[:start])}<mark>{escape(target)}</mark>{escape(shown[end:])}</div>',
        "options": [*options, {"value": NOT_THIS_WORD, "html": "Not this word"}],
    }
    return {"data": data, "predictions": [_prediction(suggestion)] if suggestion else []}


def _option(name: str, definition: str) -> str:
    return escape(f"{name}: {definition}" if definition else name)


def _prediction(suggestion: Suggestion) -> dict[str, Any]:
    result = {"from_name": "sense", "to_name": "passage", "type": "choices", "value": {"choices": [suggestion.sense]}}
    score = {} if suggestion.confidence is None else {"score": round(suggestion.confidence, 4)}
    return {"model_version": suggestion.model, **score, "result": [result]}


def task_lines(tasks: Iterable[dict[str, Any]]) -> Iterator[str]:
    """A JSON array, with a task on each line."""
    yield "["
    for number, each in enumerate(tasks):
        yield ("," if number else "") + json_line(each)
    yield "]\n"
