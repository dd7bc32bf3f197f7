"""The one error that means "your file is wrong", and the pieces of messages."""

from collections import Counter
from collections.abc import Collection
from itertools import islice


class InputError(ValueError):
    def __init__(self, cause: str, file: str = "", line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause = cause
        self.file = file
        self.line = line

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{place}: {self.cause}" if place else self.cause


def quote(text: str, limit: int = 60) -> str:
    """Cite a piece of the user's file in a message, however long the piece is."""
    return f"“{text[:limit]}…”" if len(text) > limit else f"“{text}”"


def counted(number: int, noun: str) -> str:
    """“1 sense”, or “1,200 senses”."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def tally(uses: Counter[str]) -> str:
    """Their total, and the commonest by name, each with its count."""
    names = [f"{name} ×{count:,}" if count > 1 else name for name, count in uses.most_common()]
    return f"{uses.total():,} in all: {first_few(names)}"


def first_few(names: Collection[str], most: int = 10) -> str:
    shown = ", ".join(islice(names, most))
    return f"{shown}, …" if len(names) > most else shown
