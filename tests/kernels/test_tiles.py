"""The tiles' distances and sums, at sizes on either side of a strip, a panel and a pack."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

import fastclust as fc
from fastclust._kernels import pair_sums, strips
from fastclust._kernels.formulas import FORMULAS
from fastclust._weights import Weights
from tests import cases
from tests.processes import output, start

SIZES = [(1, 1), (5, 17), (7, 33), (40, 511), (13, 513), (530, 70)]


def rows_of(X, clusters=None, weights=None):
    extras = () if clusters is None else (clusters, Weights(weights))
    return strips.scaled_rows(X, np.arange(len(X)), 1.0, *extras)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("d", [1, 4, 5, 65, 300])
@pytest.mark.parametrize(("n_queries", "n_lanes"), SIZES)
def test_euclidean_distances(n_queries, n_lanes, d, dtype):
    random = np.random.default_rng(d)
    lanes = (random.normal(size=(n_lanes, d)) + 100 * random.integers(2, size=(n_lanes, 1))).astype(
        dtype
    )
    queries = lanes[random.integers(n_lanes, size=n_queries)]
    queries[::2] += dtype(0.01)
    found = pair_sums.distance_matrix(rows_of(queries), rows_of(lanes))
    assert_allclose(found, cdist(queries, lanes), 1e-5 if dtype == np.float32 else 1e-11)


@pytest.mark.parametrize(
    ("name", "scipy_name", "factor"),
    [
        ("sqeuclidean", "sqeuclidean", 1),
        ("manhattan", "cityblock", 1),
        ("chebyshev", "chebyshev", 1),
        ("hamming", "hamming", 9),
        ("jaccard", "jaccard", 1),
        ("canberra", "canberra", 1),
        ("braycurtis of counts", "braycurtis", 1),
        ("minkowski", "minkowski", 9 ** (-1 / 2.5)),
    ],
)
def test_other_formulas(name, scipy_name, factor):
    X = np.random.default_rng(0).integers(2 if name == "jaccard" else 4, size=(70, 9)) * 1.0
    found = pair_sums.distance_matrix(
        rows_of(X), rows_of(X), FORMULAS[name](*[2.5] * (name == "minkowski"))
    )
    options = {"p": 2.5} if name == "minkowski" else {}
    assert_allclose(found, factor * cdist(X, X, scipy_name, **options), 1e-12)


def clustered(n, seed):
    random = np.random.default_rng(seed)
    clusters = np.unique(np.sort(random.integers(9, size=n)), return_inverse=True)[1]
    weights = random.random(n)
    return (
        random.normal(size=(n, 6)),
        clusters,
        weights,
        np.eye(clusters[-1] + 1)[clusters].T * weights,
    )


@pytest.mark.parametrize(("n_queries", "n_lanes"), SIZES)
def test_rectangles_sum_both_ways(n_queries, n_lanes):
    *lanes, lane_members = clustered(n_lanes, 0)
    *queries, query_members = clustered(n_queries, 1)
    distances = cdist(lanes[0], queries[0])
    expected = [(lane_members @ distances).ravel(), (query_members @ distances.T).ravel()]
    rectangle = pair_sums.rectangles(
        1,
        mode=pair_sums.BOTH_WAYS,
        lane_stop=n_lanes,
        query_stop=n_queries,
        lane_sums_at=len(expected[0]),
    )
    size = sum(map(len, expected))
    found = pair_sums.sum_rectangles(rows_of(*lanes), rows_of(*queries), rectangle, None, size)
    assert_allclose(found, np.concatenate(expected), 1e-12)


@pytest.mark.parametrize("n", [2, 7, 33, 512, 1100])
def test_a_triangle_counts_each_pair_for_both_rows(n):
    *rows, members = clustered(n, 2)
    expected = (members @ cdist(rows[0], rows[0])).ravel()
    triangle = pair_sums.rectangles(1, mode=pair_sums.TRIANGLE, lane_stop=n, query_stop=n)
    found = pair_sums.sum_rectangles(rows_of(*rows), rows_of(*rows), triangle, None, len(expected))
    assert_allclose(found, expected, 1e-12)


def test_a_cpu_with_no_extensions(tmp_path):
    code = """
import fastclust as fc
from fastclust._kernels.formulas import FORMULAS
from fastclust._kernels import tile
from tests import cases, oracles, properties
X, labels = cases.clustering("blobs", 4000, 9, 20, dtype="f4")
error = abs(fc.silhouette_samples(X, labels) - oracles.silhouette(oracles.distances(X), labels)[0])
properties.dbcv(0)
print(tile.ROW_BYTES, error.max() < 1e-5, *fc.gap_statistic(X[:150], random_state=4).gap)
"""
    width, is_close, *gaps = output(
        start(code, NUMBA_CPU_NAME="generic", NUMBA_CACHE_DIR=tmp_path)
    ).split()
    assert (width, is_close) == ("32", "True")
    # The same draws: other references would move each gap by about 0.01.
    X = cases.clustering("blobs", 4000, 9, 20, dtype="f4")[0]
    assert_allclose(np.array(gaps, float), fc.gap_statistic(X[:150], random_state=4).gap, 0, 1e-4)
