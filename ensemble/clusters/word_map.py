"""A word's map: where each use lies, its cluster, and what the clusters are like. It reads no label."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from corpora.text.arrays import Floats, Ints, pack_flat, unpack_flat
from ensemble.clusters.layout import lay_out
from ensemble.clusters.representatives import representatives
from ensemble.clusters.telling_words import telling_words
from ensemble.encoders.windows import Window, gloss_windows
from ensemble.features.space import Space
from ensemble.learning.word import Entry

MOST_CLUSTERS = 12
FEWEST_TO_CLUSTER = 6
"""Distinct contexts. Fewer are one cluster."""
_DIMENSIONS = 48
_REGIONS_A_CLUSTER = 3
_WEIGHT_OF_LIKENESS = 2
"""Against nearness on the map."""

Encode = Callable[[Sequence[Window]], Floats]
"""Gives an encoder's (n, 2, d) vectors."""


@dataclass(frozen=True)
class WordMap:
    """Of n uses, in k clusters that are numbered from 0, the largest first."""

    places: Floats
    """(n, 2) in the unit square."""
    points: Floats
    """(n, d) unit vectors, whose products say how alike two uses are."""
    clusters: Ints
    representatives: Ints
    """The rows to label first, in order."""
    telling: list[list[str]]
    """For each cluster, the words that go with it."""
    defined: list[str]
    """The senses that had a definition or an example."""
    fits: Floats
    """(k, defined) cosines that say how well each of those describes each cluster."""

    @property
    def centres(self) -> Floats:
        """(k, d) unit vectors."""
        means = [self.points[self.clusters == cluster].mean(axis=0) for cluster in range(len(self.telling))]
        return unit(np.array(means))

    @property
    def typicality(self) -> Floats:
        """(n,) each use's cosine with the centre of its cluster."""
        return np.asarray((self.points * self.centres[self.clusters]).sum(axis=1))

    @property
    def distinct(self) -> int:
        """How many uses differ in their context."""
        return len(np.unique(self.places, axis=0))

    def to_bytes(self) -> bytes:
        arrays = {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return pack_flat({"telling": self.telling, "defined": self.defined}, arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        header, arrays = unpack_flat(data)
        return cls(telling=header["telling"], defined=header["defined"], **arrays)


def draw_map(entry: Entry, windows: Sequence[Window], encode: Encode) -> WordMap:
    """The map of one use or more."""
    vectors = encode(windows)
    space = Space((vectors,))
    whole = space.points((vectors,)).astype(np.float32)
    points = unit(whole @ _main_axes(whole))[_first_copies(windows)]
    places = lay_out(points).astype(np.float32)
    clusters = _cluster(places, points)
    centres = unit(np.array([whole[clusters == cluster].mean(axis=0) for cluster in np.unique(clusters)]))
    definitions = _definitions(entry, space, encode)
    return WordMap(
        places=places,
        points=points,
        clusters=clusters,
        representatives=representatives(whole),
        telling=telling_words(windows, clusters),
        defined=list(definitions),
        fits=centres @ unit(np.reshape([*definitions.values()], (-1, whole.shape[1]))).T,
    )


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6), np.float32)


def _definitions(entry: Entry, space: Space, encode: Encode) -> dict[str, Floats]:
    """For each sense that has any, what its definition and examples add to the bare word.

    Left whole, every definition is near the same clusters: those that read most like a dictionary.
    """
    described = {sense: own for sense, texts in entry.glosses.items() if (own := gloss_windows(entry.lemma, *texts))}
    if not described:
        return {}
    bare = space.points((encode([Window("", entry.lemma, ""), Window("", entry.lemma, f": {entry.lemma}")]),))
    return {sense: space.points((encode(own),)).mean(axis=0) - bare.mean(axis=0) for sense, own in described.items()}


def _first_copies(windows: Sequence[Window]) -> list[int]:
    """For each row, the first with the same text. Rounding would otherwise set copies a hair apart."""
    first: dict[Window, int] = {}
    return [first.setdefault(window, row) for row, window in enumerate(windows)]


def _main_axes(points: Floats) -> Floats:
    """(D, d) the directions in which centred points vary most."""
    from sklearn.utils.extmath import randomized_svd  # slow to load, and needless for reading a map

    return np.asarray(randomized_svd(points, min(_DIMENSIONS, *points.shape), n_iter=4, random_state=0)[2].T)


def _cluster(places: Floats, points: Floats) -> Ints:
    """k-means cuts the map into small regions, and Ward's method joins those that are near and whose uses are alike.

    So a cluster is a part of the picture, and a small sense is not lost in a large neighbour. There are usually more
    clusters than senses: two clusters are soon given one sense, but a mixed one takes sorting.
    """
    from sklearn.cluster import AgglomerativeClustering, KMeans

    distinct = len(np.unique(places, axis=0))
    if distinct < FEWEST_TO_CLUSTER:
        return np.zeros(len(places), np.int8)
    count = int(np.clip(round(np.sqrt(distinct) / 2), 2, MOST_CLUSTERS))
    regions = KMeans(_REGIONS_A_CLUSTER * count, n_init=1, random_state=0).fit_predict(places)
    known, regions = np.unique(regions, return_inverse=True)
    both = np.hstack([places / np.sqrt(places.var(axis=0).sum()), _WEIGHT_OF_LIKENESS * points])
    middles = [both[regions == region].mean(axis=0) for region in range(len(known))]
    found = AgglomerativeClustering(count).fit_predict(middles)[regions]
    largest_first = np.argsort(-np.bincount(found), kind="stable")
    return np.asarray(np.argsort(largest_first)[found], np.int8)
