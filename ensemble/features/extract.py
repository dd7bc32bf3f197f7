"""Turn a word's analysed contexts into one sparse matrix."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import scipy  # loads scipy.sparse on first use, which spares the processes that only list the classifiers
from numpy.typing import NDArray

from corpora.text.analysis import Analysis
from corpora.text.arrays import Bools, Ints
from ensemble.features.catalogue import TEMPLATES
from ensemble.features.space import Vectors
from ensemble.features.sparse import from_cells, take_columns, take_rows
from ensemble.features.templates import Occurrences

Keys = NDArray[np.uint64]

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Features:
    """n instances by F features.

    A feature's key is a hash of its template and its text, and columns are in key order. So neither a feature's
    identity nor its place in a tie depends on which other instances were extracted with it.
    """

    matrix: scipy.sparse.csr_array
    """(n, F) one over the distance of the nearest occurrence for features weighted by distance, otherwise 1."""
    keys: Keys
    """(F,)"""
    templates: Ints
    """(F,) indexes into `TEMPLATES`."""
    vectors: Vectors = ()
    """Empty in a run without encoders."""

    @classmethod
    def of_vectors(cls, vectors: Vectors, size: int) -> Features:
        """For classifiers that read nothing else."""
        matrix = from_cells(np.empty(0), np.empty(0, np.int32), np.zeros(size + 1, np.int32), 0)
        return cls(matrix, np.empty(0, np.uint64), np.empty(0, int), vectors)

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    def take(self, rows: Ints) -> Features:
        vectors = tuple(each[rows] for each in self.vectors)
        return Features(take_rows(self.matrix, rows), self.keys, self.templates, vectors)

    def only(self, templates: Bools) -> Features:
        """Only the columns of the chosen templates."""
        if templates.all():
            return self
        columns = np.flatnonzero(templates[self.templates])
        return Features(take_columns(self.matrix, columns), self.keys[columns], self.templates[columns], self.vectors)

    def in_columns_of(self, other: Features) -> Features:
        """Without the features that `other` lacks."""
        places = np.searchsorted(other.keys, self.keys)
        known = np.flatnonzero(places < len(other.keys))
        known = known[other.keys[places[known]] == self.keys[known]]
        kept = take_columns(self.matrix, known)
        matrix = from_cells(kept.data, places[known][kept.indices], kept.indptr, len(other.keys))
        return replace(other, matrix=matrix, vectors=self.vectors)


def extract(analysis: Analysis, templates: Bools) -> Features:
    """The features of the chosen templates, each context a row."""
    parts = [
        (keys, found.rows.astype(np.int32), np.full(len(keys), found.closeness), np.full(len(keys), index, np.int16))
        for index, found, keys in occurrences(analysis, templates)
    ]
    keys, rows, closeness, origins = map(np.concatenate, zip(*parts, strict=True))
    del parts
    vocabulary, columns = np.unique(keys, return_inverse=True)
    column_templates = np.zeros(len(vocabulary), np.int16)
    column_templates[columns] = origins

    cells = rows.astype(np.int64) * len(vocabulary) + columns
    order = np.argsort(cells)
    firsts = np.flatnonzero(np.diff(cells[order], prepend=-1))
    nearest = np.maximum.reduceat(closeness[order], firsts)
    kept = order[firsts]
    positions = (rows[kept], columns[kept].astype(np.int32))
    matrix = scipy.sparse.csr_array((nearest, positions), shape=(len(analysis), len(vocabulary)))
    return Features(matrix, vocabulary, column_templates)


def occurrences(analysis: Analysis, templates: Bools) -> Iterator[tuple[int, Occurrences, Keys]]:
    """For each chosen template: its index, where it occurs, and the key of the feature at each occurrence."""
    hashes = np.array(list(map(_hash, analysis.symbols)), np.uint64)
    for index in np.flatnonzero(templates).tolist():
        found = TEMPLATES[index].find(analysis)
        keys = np.full(len(found.rows), _hash(TEMPLATES[index].label), np.uint64)
        for symbols in found.symbols.T:
            keys = (keys ^ hashes[symbols]) * _MULTIPLIER
            keys ^= keys >> np.uint64(32)
        yield index, found, keys


@lru_cache(1 << 18)
def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest())
