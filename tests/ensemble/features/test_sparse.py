import numpy as np
import pytest
from scipy import sparse

from ensemble.features.sparse import take_columns, take_rows, with_values

DENSE = np.random.default_rng(0).random((7, 9)).round() * np.arange(1, 10) * (np.arange(7) != 2)[:, None]


@pytest.mark.parametrize("chosen", [[], [2], [0, 2, 3, 6]])
def test_what_is_taken_is_a_sound_matrix_equal_to_scipy_s_own(chosen):
    matrix, chosen = sparse.csr_array(DENSE), np.array(chosen, int)
    taken = [take_rows(matrix, chosen[::-1]), take_columns(matrix, chosen), with_values(matrix, 2 * matrix.data)]
    for ours, expected in zip(taken, [DENSE[chosen[::-1]], DENSE[:, chosen], 2 * DENSE], strict=True):
        ours.check_format(full_check=True)
        assert np.array_equal((ours.T @ ours).toarray(), expected.T @ expected)
        assert np.array_equal(ours.toarray(), expected)
