"""The haversine metric, from a few metres to the antipodes."""

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose

import fastclust as fc
from tests import oracles


@pytest.mark.parametrize("container", [np.asarray, lambda X: da.from_array(X, (70, 2))])
@pytest.mark.parametrize("centre", [(0.9, 0.2), (-0.3, np.pi), (np.pi / 2, 0)])
@pytest.mark.parametrize("spread", [1e-7, 1e-3, 1])
def test_widths(spread, centre, container):
    random = np.random.default_rng(0)
    labels = np.arange(200) % 4
    X = centre + spread * (random.standard_normal((200, 2)) + labels[:, None] - 2)
    X[:, 0] = np.pi / 2 - abs(np.pi / 2 - X[:, 0].clip(-np.pi / 2, np.pi))
    X[:, 1] = (X[:, 1] + np.pi) % (2 * np.pi) - np.pi
    expected, _ = oracles.silhouette(oracles.distances(X, "haversine"), labels)
    found = fc.silhouette_samples(container(X), labels, metric="haversine")
    # Across the date line, a longitude's own last digit is a nanometre.
    assert_allclose(found, expected, 0, 1e-10 + 1e-15 / spread * (centre[1] == np.pi))


def test_antipodes():
    X = [[0, 0], [0, 1], [0, np.pi], [0, 1 - np.pi]]
    widths = fc.silhouette_samples(X, [0, 0, 1, 1], metric="haversine")
    assert_allclose(widths, 1 - 1 / (np.pi - 0.5), 1e-13)
