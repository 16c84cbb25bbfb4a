"""`row_tol` against the exact widths."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import fastclust as fc
from tests import cases


def assert_within(found, exact, row_tol):
    assert not found.exact
    assert_array_equal(np.isnan(found.samples), np.isnan(exact.samples))
    assert np.mean(abs(found.samples - exact.samples) > row_tol) <= 0.01
    assert found.interval[1] - found.interval[0] <= 2 * row_tol
    assert abs(found.score - exact.score) <= found.interval[1] - found.interval[0]


@pytest.mark.parametrize("shape", cases.SHAPES)
def test_rows_are_within_the_tolerance(shape):
    X, labels = cases.clustering(shape, 30_000, 8, 4, dtype=np.float32)
    found = fc.silhouette(X, labels, row_tol=0.01, random_state=0)
    assert_within(found, fc.silhouette(X, labels), 0.01)


def test_rare_clusters_and_their_neighbours():
    random = np.random.default_rng(0)
    labels = np.minimum(random.geometric(0.62, 30_000) - 1, 9)
    X = 2 * random.standard_normal((10, 12))[labels] + random.standard_t(2, (len(labels), 12))
    exact = fc.silhouette(X, labels)
    found = fc.silhouette(X, labels, row_tol=0.005, tol=1e-3, random_state=0)
    assert_within(found, exact, 0.005)
    assert found.interval[1] - found.interval[0] <= 2e-3
    assert_allclose(found.samples[labels >= 6], exact.samples[labels >= 6], 0, 0.005)
    assert np.mean(found.neighbors == exact.neighbors) > 0.99


@pytest.mark.parametrize("metric", ["euclidean", "chebyshev", "gower", "dice"])
def test_metrics_with_weights_and_noise(metric):
    X, labels = cases.clustering("heavy_tails", 9000 if metric == "dice" else 16_000, 10, 3)
    labels[:3000] = -1
    if metric == "gower":
        X[::7, 0] = np.nan
        X = pd.DataFrame(X).assign(kind=np.where(X[:, 1] > 0, "up", "down"))
    if metric == "dice":
        X = np.column_stack([X > 0, np.ones(len(X), bool)])
    options = {"metric": metric, "sample_weight": 1 + np.arange(len(X)) % 5}
    found = fc.silhouette(X, labels, row_tol=0.02, random_state=0, **options)
    assert_within(found, fc.silhouette(X, labels, **options), 0.02)
    assert found.neighbors.mask[:3000].all()


def test_memory_maps_dask_and_sparse_rows(tmp_path):
    X, labels = cases.clustering("blobs", 16_000, 6, 3)
    exact = fc.silhouette(X, labels)
    np.save(tmp_path / "X.npy", X)
    wide = sparse.hstack([sparse.csr_array(X), sparse.csr_array((len(X), 5000))], "csr")
    for stored in (np.load(tmp_path / "X.npy", "r"), da.from_array(X, (5000, 3)), wide):
        assert_within(fc.silhouette(stored, labels, row_tol=0.01, random_state=0), exact, 0.01)


def test_threads_change_no_bit():
    X, labels = cases.clustering("heavy_tails", 20_000, 6, 4)
    one, three = (fc.silhouette(X, labels, row_tol=0.01, random_state=0, n_jobs=n) for n in (1, 3))
    assert_array_equal(one.samples, three.samples)
    assert one.interval == three.interval


@pytest.mark.parametrize(("n_rows", "row_tol"), [(500, 0.1), (12_000, 1e-5)])
def test_few_rows_or_a_tight_tolerance_turn_exact(n_rows, row_tol):
    X, labels = cases.clustering("heavy_tails", n_rows, 6, 3)
    found = fc.silhouette(X, labels, row_tol=row_tol)
    assert found.exact
    assert_array_equal(found.samples, fc.silhouette_samples(X, labels))
