"""Finds words in running text, in any inflection: those of a list, or every content word that a wordnet has."""

from collections.abc import Iterable

from corpora.text.finding.all_words import AllWordsFinder
from corpora.text.finding.entries import Entry, Found, form_of
from corpora.text.finding.languages import language_of
from corpora.text.finding.listed import Finder

__all__ = ["AllWordsFinder", "Entry", "Finder", "Found", "form_of", "shortfall", "wordnet_finder"]


def wordnet_finder(language: str, entries: Iterable[Entry]) -> AllWordsFinder | Finder:
    """For all the words of a wordnet. Only English has the model that passes over function words."""
    return AllWordsFinder(entries) if language == "en" else Finder(language, entries)


def shortfall(language: str) -> str:
    """What will be missed in this language's plain text, and what to install or do. Empty if nothing is known to be."""
    return language_of(language).shortfall()
