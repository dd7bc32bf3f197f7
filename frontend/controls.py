"""The menus that put a run's filters in the URL."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from django.urls import reverse

from corpora.fields import filter_menu, grouping_menu, split_filters
from corpora.formats.records import SPLITS
from corpora.models import Corpus
from corpora.vocabulary import alphabetical, vocabulary_of
from ensemble.evaluation.scorer import GRAINS
from ensemble.predictions.filters import MEASURES, PARTS_OF_SPEECH, WORD_SORTS
from ensemble.predictions.results import GROUPS, SPLIT_TITLES, Results
from ensemble.runs.launching import finished_runs

MOST_IN_MENU = 100
"""With more words than this, their menu is a search."""


@dataclass(frozen=True)
class Control:
    """One menu of a page's filters."""

    name: str
    label: str
    choices: list[tuple[str, str]]
    chosen: str

    def __post_init__(self) -> None:
        # A link may ask for what the menu doesn't list. The menu would then show its first choice, which is not in use.
        if self.chosen and self.chosen not in dict(self.choices):
            self.choices.append((self.chosen, self.chosen))


@dataclass(frozen=True)
class WordSearch(Control):
    source: str = ""
    """Where the page asks for the words that match what is typed."""


def word_choices(names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, name) for name in sorted(names, key=alphabetical)]


def word_control(
    corpus: Corpus, chosen: str, names: list[str] | None = None, every: str = "All", source: str = ""
) -> Control:
    """Chooses among `names`, or all the corpus's words. `every` labels the choice of none, where there is one.

    Without a `source` of its own, a search finds any of the corpus's words, so `names` need only go one past
    what a menu holds.
    """
    offered = vocabulary_of(corpus).by_name if names is None else names
    if len(offered) > MOST_IN_MENU:
        return WordSearch("word", "Word", [("", every)], chosen, source or reverse("words", args=[corpus.pk]))
    return Control("word", "Word", [("", every), *word_choices(offered)] if every else word_choices(offered), chosen)


def controls(results: Results, names: Iterable[str], chosen: Mapping[str, Any], scores: bool) -> list[Control]:
    """The named menus, if they have anything to choose. A page of `scores` is always about one split."""
    found = []
    for name in names:
        if name == "field":
            found += field_controls(results.corpus, chosen.get(name) or "")
            continue
        if name == "word":
            found.append(word_control(results.corpus, chosen.get(name) or ""))
            continue
        label, choices = _menu(results, name, scores)
        value = "" if chosen.get(name) is None else str(chosen[name])
        if value and value not in choices:
            choices[value] = results.system_or_variant(value).label if name in ("system", "other") else value
        if len(choices) > 1:
            found.append(Control(name, label, [*choices.items()], value))
    return found


def field_controls(corpus: Corpus, written: str) -> list[Control]:
    """A menu for each filter that is in use, and one more to add another."""
    offered, chosen = filter_menu(corpus), split_filters(corpus, written)
    menus = [Control("field", "Field", [("", "All"), *offered.items()], each) for each in chosen]
    if others := [(each, label) for each, label in offered.items() if each not in chosen]:
        label, nothing = ("Another field", "None") if chosen else ("Field", "All")
        menus.append(Control("field", label, [("", nothing), *others], ""))
    return menus


def grouping_controls(corpus: Corpus, by: str) -> list[Control]:
    """For a list, which has no groups unless they are asked for."""
    offered = grouping_menu(corpus)
    return [Control("by", "Group by", [("", "Nothing"), *offered.items()], by)] if offered else []


def _menu(results: Results, name: str, scores: bool) -> tuple[str, dict[str, str]]:
    systems = {key: system.label for key, system in results.systems.items()}
    outcomes = {"": "Any", "right": "Right", "wrong": "Wrong", "unanswered": "Unanswered"}
    match name:
        case "split":
            titles = SPLIT_TITLES if scores else {"train": "Training", "test": "Test"}
            present = {split: titles.get(split, "Unlabelled") for split in SPLITS if results.scope(split).any()}
            return "Split", present if scores else {"": "All"} | present
        case "grain":
            return "Grain", {grain: grain.capitalize() for grain in (GRAINS if results.has_sense_map else GRAINS[:1])}
        case "revision":
            return "Gold", _revisions(results)
        case "beside":
            golds = {value: label for value, label in _revisions(results).items() if value}
            return "Beside", {"": "No other gold"} | (golds if len(golds) > 1 else {})
        case "sort":
            return "Sort words by", dict(WORD_SORTS)
        case "pos":
            used = vocabulary_of(results.corpus).keys_by_pos
            return "Part of speech", {"": "All"} | {pos: label for pos, label in PARTS_OF_SPEECH.items() if pos in used}
        case "by":
            return "Group by", {"": "Default"} | grouping_menu(results.corpus)
        case "system":
            return "System", systems
        case "other":
            return "Against", {"": "No other"} | systems
        case "relation":
            return "The two", {"differ": "Differ", "agree": "Agree", "answered": "Both answered", "any": "Either"}
        case "outcome":
            return "Outcome", outcomes
        case "other_outcome":
            return "The other's outcome", outcomes
        case "among":
            distinct = results.group("uploaded") and results.group("uploaded") != results.group("members")
            return "Among", {key: label for key, label in GROUPS.items() if distinct or key in ("members", "all")}
        case "measure":
            return "Measure", dict(MEASURES)
        case "min_dissenters":
            most = len(results.group("both"))
            return "Dissenters", {"0": "Any number"} | {str(count): f"{count} or more" for count in range(1, most + 1)}
        case _:
            others = finished_runs(results.corpus).exclude(pk=results.run.pk)
            titles = {str(run.pk): f"Run {run.pk}: {run.title}" for run in others}
            return "Compare with", {"": "The run before"} | titles


def _revisions(results: Results) -> dict[str, str]:
    """The menu of golds, by the value of `revision`. One that takes in a later key goes by its name."""
    corpus = results.corpus
    names: dict[int, list[str]] = {} if results.later_key else {results.revision: []}
    with_later_key = {}
    for value, name in (("", "this run's"), ("imported", "as imported")):
        named = Results(results.run, value)
        if named.later_key:
            with_later_key[value] = f"Revision {named.revision} and the later key ({name})"
        else:
            names.setdefault(named.revision, []).append(name)
    for number, name in (*corpus.releases.values_list("revision", "name"), (corpus.revision, "latest")):
        names.setdefault(number, []).append(name)
    numbered = {str(n): f"Revision {n}" + (f" ({', '.join(names[n])})" if names[n] else "") for n in sorted(names)}
    return with_later_key | numbered
