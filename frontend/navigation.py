"""A run's four places and the pages in each. A page that cannot apply to the run, or to its reader, is left out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.http import HttpRequest
from django.urls import reverse

from adjudication.estimates.scores import has_blind_judgements
from corpora.access import Role, includes
from corpora.split_policy import BULK_LABELS
from ensemble.models import Endpoint, Run
from ensemble.predictions.results import Results
from ensemble.reports.catalogue import REPORTS, has_gold
from ensemble.reports.tables import query_string

PLACES = ("Results", "Review", "Analysis", "Export")
_RESULTS = ("leaderboard", "words", "compare", "model")
"""The reports under Results. Any other is under Analysis."""
_FOLLOWING = ("split", "grain", "revision", "field")
"""The filters that follow the reader from one report to the next."""


class _Page(NamedTuple):
    place: str
    label: str
    path: str
    applies: bool = True
    query: str = ""


@dataclass(frozen=True)
class Link:
    label: str
    url: str
    is_current: bool


@dataclass(frozen=True)
class Navigation:
    places: list[Link]
    pages: list[Link]
    """Those of the place that the reader is in."""


def navigation_of(request: HttpRequest, results: Results, role: str) -> Navigation:
    """A page that was opened by its address is listed, even if it would otherwise be hidden."""
    run = results.run
    is_summary = request.path == reverse("report", args=[run.pk, "leaderboard"])
    here = reverse("run", args=[run.pk]) if is_summary else request.path
    following = query_string({name: request.GET.get(name) for name in _FOLLOWING})
    every = [*_reports(results, f"?{following}" if following else ""), *_other_pages(request, results, role)]
    shown = [page for page in every if page.applies or page.path == here]
    # What is in no menu, such as a language model's trial, is a step of reviewing.
    current = next((page.place for page in shown if page.path == here), "Review")

    places = []
    for place in PLACES:
        if first := next((page for page in shown if page.place == place), None):
            places.append(Link(place, first.path + first.query, place == current))
    pages = [Link(page.label, page.path + page.query, page.path == here) for page in shown if page.place == current]
    return Navigation(places, pages)


def _reports(results: Results, query: str) -> Iterator[_Page]:
    run = results.run
    yield _Page("Results", "Summary", reverse("run", args=[run.pk]), query=query)
    for name, report in REPORTS.items():
        if name != "leaderboard":
            place = "Results" if name in _RESULTS else "Analysis"
            yield _Page(place, report.title, reverse("report", args=[run.pk, name]), report.applies(results), query)


def _other_pages(request: HttpRequest, results: Results, role: str) -> list[_Page]:
    run = results.run
    can_manage = includes(role, Role.MANAGER)
    is_trained = run.kind == Run.Kind.TRAINING
    can_ask = can_manage and (is_trained or hasattr(run, "inquiry"))
    can_ask = can_ask and (request.user.is_superuser or Endpoint.objects.exists())
    to_label = results.asked & ~results.labelled & BULK_LABELS.mask(results.rows.splits)
    listed = [
        ("Results", "Against the judges", "soft-scores", has_blind_judgements(run.corpus)),
        ("Results", "Details", "run-details", True),
        ("Review", "Disagreements", "disagreements", True),
        ("Review", "Adjudicate", "queue", includes(role, Role.ADJUDICATOR)),
        ("Review", "Suspect gold", "suspects", has_gold(results)),
        ("Review", "Ask a language model", "ask", can_ask),
        ("Review", "Accept confident answers", "accept", can_manage and bool(to_label.any())),
        ("Export", "Predictions", "export", True),
        ("Export", "Tag text", "predict", is_trained),
    ]
    return [_Page(place, label, reverse(name, args=[run.pk]), applies) for place, label, name, applies in listed]
