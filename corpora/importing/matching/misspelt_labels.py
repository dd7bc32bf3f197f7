"""Sense labels that are most likely another label, or several, written another way."""

import re
from collections import defaultdict
from collections.abc import Iterable

from corpora.formats.parts.names import bare_spelling

_JOINERS = re.compile(r"[\s_](?:and|or)[\s_]|[,;|+&/_\s]")
_SEPARATORS = re.compile(r"[,;|+]")


class KnownLabels:
    """One word's labels, for telling which of them a doubtful label means."""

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

    def meant_by(self, label: str) -> list[str]:
        """The known labels that it spells another way or lists, where there is no doubt of which. Else itself."""
        for pieces in ([label], _SEPARATORS.split(label)):
            known = [self._by_bare.get(piece, set()) for piece in map(_bare, pieces) if piece]
            if known and all(len(each) == 1 for each in known):
                return [min(each) for each in known]
        return [label]


def _bare(label: str) -> str:
    return bare_spelling(label.strip(" \"'“”[](),;"))
