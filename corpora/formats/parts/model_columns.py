"""The columns in which a model says more than its sense: a confidence, a distribution and a rationale."""

import ast
import json
import math
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from corpora.formats.parts import limits
from corpora.formats.parts.errors import quote
from corpora.formats.parts.names import key_spelling
from corpora.formats.parts.tables import Row
from corpora.formats.source import Source

FIELDS = {
    "confidence": ("confidence", "probability", "prob", "proba", "conf"),
    "distribution": ("distribution", "probabilities", "probs", "probas"),
    "rationale": ("rationale", "reason", "reasoning", "explanation", "justification"),
}
INNER = {"inner": ("inner",)}
_FOLDS = ("1", "2", "3", "4", "5")
_EMPTY = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none")
_ROUNDING = 0.005
"""How much a probability may have gained by being written with two decimals."""


def confidence_in(row: Row) -> float | None:
    return _probability(row, row.text("confidence"), "the confidence")


def rationale_in(row: Row) -> str:
    text = re.sub(r"\r\n?", "\n", row.text("rationale")).strip()
    if len(text) > limits.MAX_RATIONALE_LENGTH:
        raise row.error(f"a rationale has at most {limits.MAX_RATIONALE_LENGTH:,} characters")
    return text


def distribution_in(row: Row) -> dict[str, float]:
    """The senses that have any probability. They may add up to less than 1, as the likeliest few do."""
    distribution: dict[str, float] = {}
    for name, written in _pairs(row):
        sense = key_spelling(Source.normalised(Source.checked(str(name), row.error)).strip())
        if not sense or sense in distribution:
            raise row.error(f"the distribution must name each sense once, and has {quote(sense)}")
        if probability := _probability(row, str(written), f"the probability of {quote(sense)}"):
            distribution[sense] = probability
    total = math.fsum(distribution.values())
    if total > 1 + _ROUNDING * len(distribution):
        raise row.error(f"the probabilities add up to {total:.4g}; divide them by their sum")
    return {sense: probability / max(total, 1) for sense, probability in distribution.items()}


def inner_in(row: Row) -> dict[int, dict[str, float]]:
    """For a training instance, its distribution without each of the other four folds, which count from 0 here."""
    if _is_empty(cell := row.cells.get("inner")):
        return {}
    if isinstance(cell, str):
        cell = _parsed(cell.strip())
    if not isinstance(cell, dict) or not len(cell) == len({*map(str, cell)} & {*_FOLDS}) == len(_FOLDS) - 1:
        raise row.error('“inner” has a distribution for each fold but its own, as in {"1": {…}, "2": {…}, "4": …}')
    return {int(fold) - 1: distribution_in(replace(row, cells={"distribution": own})) for fold, own in cell.items()}


def _is_empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and cell.strip().lower() in _EMPTY)


def _pairs(row: Row) -> list[tuple[Any, Any]]:
    if _is_empty(cell := row.cells.get("distribution")):
        return []
    if isinstance(cell, str):
        cell = _parsed(cell.strip())
    if not isinstance(cell, dict):
        raise row.error('a distribution names its senses, as in {"river": 0.8, "money": 0.2} or river/0.8 money/0.2')
    return list(cell.items())


def _parsed(text: str) -> object:
    """From JSON, from a dict as pandas writes it, or from the weights of an answer file. None if it is none."""
    if not text.startswith("{"):
        parts = [field.rpartition("/") for field in text.split()]
        weights = {sense: weight for sense, _, weight in parts if sense}
        return weights if len(weights) == len(parts) else None
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return ast.literal_eval(re.sub(r"np\.(?:float\d+|str_)(?=\()", "", text))
    return None


def _probability(row: Row, written: str, what: str) -> float | None:
    text = written.strip()
    if text.lower() in _EMPTY:
        return None
    try:
        # No probability has thousands, so a comma is a decimal one.
        value = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1 + 1e-6:
        raise row.error(f"{what} is {quote(text)}; write a number from 0 to 1, such as 0.8, or 80%")
    return min(value, 1.0)
