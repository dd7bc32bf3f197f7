"""Cheap operations on CSR matrices. For a word with few instances, SciPy's checks cost more than the arithmetic."""

from __future__ import annotations

from functools import cache

import numpy as np
import scipy

from corpora.text.arrays import Floats, Ints


def from_cells(values: Floats, columns: Ints, starts: Ints, width: int) -> scipy.sparse.csr_array:
    """A matrix of these very arrays, which are not checked. `starts` says where each row's cells begin."""
    matrix: scipy.sparse.csr_array = object.__new__(scipy.sparse.csr_array)
    starts = starts.astype(columns.dtype, copy=False)
    vars(matrix).update(_blank(), data=values, indices=columns, indptr=starts, _shape=(len(starts) - 1, width))
    return matrix


@cache
def _blank() -> dict[str, object]:
    """Whatever else this version of SciPy keeps in a matrix."""
    return dict(vars(scipy.sparse.csr_array((1, 1))))


def with_values(matrix: scipy.sparse.csr_array, values: Floats) -> scipy.sparse.csr_array:
    """A matrix with other values in the same cells."""
    return from_cells(values, matrix.indices, matrix.indptr, matrix.shape[1])


def take_rows(matrix: scipy.sparse.csr_array, rows: Ints) -> scipy.sparse.csr_array:
    """`matrix[rows]`"""
    firsts = matrix.indptr[rows]
    lengths = matrix.indptr[rows + 1] - firsts
    starts = np.concatenate([[0], lengths.cumsum()])
    cells = np.arange(starts[-1]) + (firsts - starts[:-1]).repeat(lengths)
    return from_cells(matrix.data[cells], matrix.indices[cells], starts, matrix.shape[1])


def take_columns(matrix: scipy.sparse.csr_array, columns: Ints) -> scipy.sparse.csr_array:
    """`matrix[:, columns]`, for columns in ascending order."""
    places = np.full(matrix.shape[1], -1, matrix.indices.dtype)
    places[columns] = np.arange(len(columns))
    moved = places.take(matrix.indices)
    cells = np.flatnonzero(moved >= 0)
    return from_cells(matrix.data[cells], moved[cells], cells.searchsorted(matrix.indptr), len(columns))


def cell_rows(matrix: scipy.sparse.csr_array) -> Ints:
    """The row of each stored value."""
    return np.arange(matrix.shape[0]).repeat(matrix.indptr[1:] - matrix.indptr[:-1])


def strongest_cells(matrix: scipy.sparse.csr_array, strengths: Floats) -> Ints:
    """For each row, its first stored cell of greatest strength; -1 where none is above minus infinity."""
    rows = cell_rows(matrix)
    greatest = np.full(matrix.shape[0], -np.inf)
    np.maximum.at(greatest, rows, strengths)
    winners = np.flatnonzero((strengths == greatest[rows]) & (strengths > -np.inf))[::-1]
    cells = np.full(matrix.shape[0], -1)
    cells[rows[winners]] = winners
    return cells
