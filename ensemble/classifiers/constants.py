"""Feature weights and smoothing constants, estimated for each language by `benchmarks.estimate`."""

import json
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).with_name("estimates")
ANY_LANGUAGE = "und"
ANY_POS = "any"

Estimates = dict[str, dict[str, dict[str, float]]]
"""By classifier, part of speech and constant."""


def constants_for(classifier: str, language: str, pos: str) -> dict[str, float]:
    """The most specific estimates that there are."""
    files = _files()
    for by_pos in (files.get(name, {}).get(classifier, {}) for name in (language, ANY_LANGUAGE)):
        if constants := by_pos.get(pos) or by_pos.get(ANY_POS):
            return constants
    return {}


@cache
def _files() -> dict[str, Estimates]:
    return {path.stem: json.loads(path.read_text()) for path in FOLDER.glob("*.json")}
