import numpy as np
import pytest
from numpy.testing import assert_allclose

from fastclust._distances.neighbors import nearest_others
from tests import cases, oracles


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("n", "d", "count"), [(9, 1, 8), (700, 9, 1), (1100, 40, 70), (3100, 2, 15)]
)
@pytest.mark.parametrize("shape", ["blobs", "duplicates", "scattered", "grid"])
def test_neighbours_are_exact(shape, n, d, count, dtype):
    X = cases.clustering(shape, n, d, 3, dtype=dtype)[0]
    matrix = oracles.distances(X)
    np.fill_diagonal(matrix, np.inf)
    distances, indices = nearest_others(X, count)
    tolerance = 1e-5 if dtype == np.float32 else 1e-10
    assert_allclose(distances, np.sort(matrix)[:, :count], tolerance)
    assert_allclose(np.take_along_axis(matrix, indices, 1), distances, tolerance)
    assert np.diff(np.sort(indices)).all()
