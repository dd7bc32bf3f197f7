"""Places a word's uses on a plane, each near those that are used alike.

The forces are UMAP's (McInnes, Healy and Melville, 2018), applied to all points at once. umap-learn would bring Numba
and its compilation with it.
"""

import numpy as np

from corpora.text.arrays import Floats, Ints

NEIGHBOURS = 12
_STEPS = 150
_STRANGERS = 10
"""How many points, drawn at random, push each point away in one step."""
_REPULSION = 3.0
_ROWS_AT_ONCE = 1000
_MARGIN = 0.04


def lay_out(points: Floats) -> Floats:
    """(n, 2) places in the unit square, for (n, d) unit vectors whose first dimensions vary most."""
    # Copies of a use would take up all of each other's neighbours, so they are placed once.
    distinct, copy_of = np.unique(points, axis=0, return_inverse=True)
    start = np.pad(distinct, ((0, 0), (0, 2)))[:, :2]
    places = _settle(start, nearest(distinct, NEIGHBOURS)) if len(distinct) > 3 else start
    return _fit_square(places)[copy_of.ravel()]


def nearest(points: Floats, count: int) -> Ints:
    """(n, k) each point's nearest others by cosine, the nearest first. A few points have fewer than `count`."""
    count = max(1, min(count, len(points) // 4))
    found = []
    for start in range(0, len(points), _ROWS_AT_ONCE):
        distances = -points[start : start + _ROWS_AT_ONCE] @ points.T
        np.fill_diagonal(distances[:, start:], np.inf)
        best = np.argpartition(distances, count - 1, axis=1)[:, :count]
        order = np.take_along_axis(distances, best, axis=1).argsort(axis=1)
        found.append(np.take_along_axis(best, order, axis=1))
    return np.vstack(found)


def _settle(start: Floats, neighbours: Ints) -> Floats:
    """Neighbours pull each other together and strangers push apart, in ever smaller steps.

    A place is a complex number, which halves the arrays that each step goes through.
    """
    size, count = neighbours.shape
    random = np.random.default_rng(0)
    places = (start[:, 0] + 1j * start[:, 1]).astype(np.complex64)
    places *= 3 / max(float(places.std()), 1e-9)
    closeness = (1 / np.sqrt(np.arange(1, count + 1))).astype(np.float32)
    repulsion = _REPULSION * float(closeness.sum()) / _STRANGERS
    pulled = neighbours.ravel()
    for rate in np.linspace(0.6, 0.01, _STEPS).tolist():
        gaps = places[neighbours] - places[:, None]
        pulls = closeness * gaps / (1 + np.abs(gaps) ** 2)
        pulls_back = np.bincount(pulled, pulls.real.ravel(), size) + 1j * np.bincount(pulled, pulls.imag.ravel(), size)
        gaps = places[:, None] - places[random.integers(size, size=(size, _STRANGERS))]
        squares = np.abs(gaps) ** 2
        pushes = repulsion * gaps / ((0.05 + squares) * (1 + squares))
        places += rate * (pulls.sum(axis=1) - pulls_back + pushes.sum(axis=1))
    return np.column_stack([places.real, places.imag])


def _fit_square(places: Floats) -> Floats:
    low, high = places.min(axis=0), places.max(axis=0)
    scale = (1 - 2 * _MARGIN) / np.maximum(high - low, 1e-6)
    return np.asarray(0.5 + (places - (low + high) / 2) * scale)
