"""Sense labels that are most likely another label, or several, written another way."""

import re
from collections import defaultdict
from collections.abc import Iterable

_JOINERS = re.compile(r"[\s_](?:and|or)[\s_]|[,;|+&/_\s]")


class KnownLabels:
    """One word's."""

    def __init__(self, labels: Iterable[str]) -> None:
        self._by_bare: dict[str, set[str]] = defaultdict(set)
        for label in labels:
            self._by_bare[_bare(label)].add(label)

    def resembled_by(self, label: str) -> list[str]:
        """The others that it is a spelling of, or that it joins. A misread list, case or number looks like this."""
        if others := self._by_bare.get(_bare(label), set()) - {label}:
            return [min(others)]
        pieces = [self._by_bare.get(piece) for piece in map(_bare, _JOINERS.split(label)) if piece]
        return [min(each) for each in pieces if each] if len(pieces) > 1 and all(pieces) else []


def _bare(label: str) -> str:
    """pandas writes the sense 1 as 1.0 once its column has a gap."""
    return re.sub(r"^(\d+)\.0$", r"\1", label.strip(" \"'“”[](),;").casefold())
