"""A word's map as SVG, and the ways of colouring it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.utils.safestring import SafeString, mark_safe

from corpora.fields import grouping_menu, groups
from corpora.models import Corpus, Sense
from corpora.text.arrays import Floats, Ints
from ensemble.maps.showing import Cluster, ShownMap
from ensemble.predictions import arrays, fields
from ensemble.predictions.results import Results
from ensemble.runs.launching import runs_to_follow, usual_run
from frontend.templatetags.wsdweb import colour

SIZE = np.array([1000, 800])
"""Of the picture, in its own units."""
_SHADES = 12
_FIELD = "field:"


@dataclass(frozen=True)
class Paint:
    """One entry of the legend."""

    css: str
    label: str = ""
    sense: Sense | None = None


@dataclass(frozen=True)
class Caption:
    """A cluster's name on the map, at so many per cent from the left and the top."""

    cluster: Cluster
    left: str
    top: str


def colourings(corpus: Corpus) -> dict[str, str]:
    """What the corpus's maps can be coloured by, with labels."""
    menu = {"cluster": "Cluster", "gold": "Gold"}
    if run := usual_run(corpus):
        menu["prediction"] = f"Prediction of run {run.pk}"
    return menu | {_FIELD + by: label for by, label in grouping_menu(corpus).items()}


def paint(shown: ShownMap, colouring: str) -> list[Paint]:
    """For each row, by one of `colourings`."""
    corpus = shown.lexelt.corpus
    if colouring == "cluster":
        return [Paint(f"shade-{cluster}") for cluster in shown.drawing.clusters.tolist()]
    if colouring == "gold":
        return _by_sense([senses[0] if senses else None for senses in shown.gold], "No gold")
    rows = arrays.rows_of(corpus).of(shown.instances)
    if colouring == "prediction":
        results = Results(runs_to_follow(corpus)[0])
        best = results.column(results.consensus).best[rows]
        return _by_sense([shown.senses.get(key) for key in best.tolist()], "No answer")
    *valued, (_, lacking) = groups(corpus, colouring.removeprefix(_FIELD)).items()
    paints = np.full(len(rows), Paint("blank", lacking), object)
    for place, (written, label) in enumerate(valued):
        paints[fields.matching(corpus, written)[rows]] = Paint(f"shade-{place % _SHADES}", label)
    return list(paints)


def _by_sense(senses: Sequence[Sense | None], lacking: str) -> list[Paint]:
    paints = {sense: Paint(colour(sense), sense=sense) if sense else Paint("blank", lacking) for sense in set(senses)}
    return [paints[sense] for sense in senses]


def legend(paints: Sequence[Paint]) -> list[tuple[Paint, int]]:
    """With how many points each has. The clusters need none, as they are named on the map."""
    return [(each, count) for each, count in Counter(paints).most_common() if each.label or each.sense]


def dots(shown: ShownMap, paints: Sequence[Paint], chosen: Ints | None) -> SafeString:
    """A circle for each use. A template would take ten times as long over thousands."""
    radius = round(float(np.clip(140 / np.sqrt(len(paints)), 3.2, 9)), 1)
    is_faint = np.zeros(len(paints), bool) if chosen is None else ~np.isin(np.arange(len(paints)), chosen)
    layers = defaultdict(list)
    places, clusters = _scaled(shown.drawing.places).tolist(), shown.drawing.clusters.tolist()
    for key, (x, y), cluster, own, faint in zip(
        shown.instances.tolist(), places, clusters, paints, is_faint, strict=True
    ):
        circle = f'<circle cx="{x}" cy="{y}" r="{radius}" data-use="{key}" data-cluster="{cluster + 1}"/>'
        layers[f"{own.css} faint" if faint else own.css].append(circle)
    # The rarer colours go on top, where they can be seen.
    order = sorted(layers, key=lambda css: ("faint" not in css, "blank" not in css, -len(layers[css])))
    return mark_safe("".join(f'<g class="{css}">{"".join(layers[css])}</g>' for css in order))


def outlines(shown: ShownMap) -> list[tuple[Cluster, str]]:
    """Each cluster with the `points` of the polygon round it."""
    places = shown.drawing.places
    return [(cluster, as_points(_hull(_scaled(places[cluster.rows])))) for cluster in shown.clusters]


def captions(shown: ShownMap) -> list[Caption]:
    middles = (
        100 * np.median(shown.drawing.places[cluster.rows], axis=0).clip(0.07, 0.93) for cluster in shown.clusters
    )
    return [Caption(cluster, f"{x:.1f}", f"{y:.1f}") for cluster, (x, y) in zip(shown.clusters, middles, strict=True)]


def as_points(corners: Ints) -> str:
    return " ".join(f"{x},{y}" for x, y in corners.tolist())


def _scaled(places: Floats) -> Ints:
    return np.asarray(np.rint(places * SIZE), int)


def _hull(places: Ints) -> Ints:
    """The outermost in each of many directions. Unlike Qhull, that also does for one point or a line of them."""
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    outermost = (places @ np.array([np.cos(angles), np.sin(angles)])).argmax(axis=0)
    corners = list(dict.fromkeys(outermost.tolist()))
    return places[[*corners, corners[0]]]
