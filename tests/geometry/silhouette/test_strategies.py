"""Each strategy, called by name on inputs that strain it, against the oracle."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fastclust._distances.space import space_of
from fastclust._geometry.silhouette import all_pairs
from fastclust._geometry.silhouette.bounds import Bounds
from fastclust._geometry.silhouette.plan import Request
from fastclust._geometry.silhouette.strategies import STRATEGIES, pruned, shared
from fastclust._inputs.encoding import as_labeling
from fastclust._inputs.matrix import as_rows
from tests import cases, oracles
from tests.properties import tolerance

METRICS_OF = {
    "precomputed": ["precomputed"],
    "closed_form": ["sqeuclidean", "cosine"],
    "sweep": ["euclidean", "chebyshev", "canberra", "braycurtis"],
    "columns": ["cityblock"],
    "shared": ["euclidean", "chebyshev", "canberra"],
    "pruned": ["euclidean"],
}


def prepared(X, all_labels, metric):
    labelings = [as_labeling(labels).without([-1]) for labels in all_labels]
    return space_of(as_rows(X), metric, {}, labelings[0]), labelings


def assert_right(strategy, X, all_labels, metric="euclidean"):
    matrix = oracles.distances(X, "euclidean" if metric == "precomputed" else metric)
    space, labelings = prepared(matrix if metric == "precomputed" else X, all_labels, metric)
    plan = STRATEGIES[strategy](space, labelings, Request(metric, by_row=True))
    for widths, labels in zip(plan.run(), all_labels, strict=True):
        kept = labels >= 0
        expected, means = oracles.silhouette(matrix[np.ix_(kept, kept)], labels[kept])
        samples, neighbors = widths.by_row()
        assert_allclose(samples[kept], expected, 0, tolerance(X))
        assert_allclose(means[np.arange(len(means)), neighbors[kept]], means.min(1), tolerance(X))
        assert_array_equal(np.isnan(samples), ~kept)


def test_every_exact_strategy_is_tested():
    assert set(STRATEGIES) == {
        *METRICS_OF,
        "few_rows",
        "tree",
        "estimate",
        "plain_sample",
        "every_row",
    }


@pytest.mark.parametrize("shape", ["blobs", "giant", "heavy_tails"])
@pytest.mark.parametrize(
    ("strategy", "metric"), [(name, each) for name in METRICS_OF for each in METRICS_OF[name]]
)
def test_strategy(strategy, metric, shape):
    X, labels = cases.clustering(shape, 800, 6, 21)
    labels[::17] = -1
    assert_right(strategy, X, [labels, labels // 2][: 1 + (strategy == "shared")], metric)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("d", "k"), [(2, 40), (9, 6), (70, 12)])
@pytest.mark.parametrize("shape", cases.SHAPES)
def test_bounds_never_drop_the_nearest_cluster(monkeypatch, shape, d, k, dtype):
    monkeypatch.setattr(pruned, "floor_seconds", lambda *_: -1)  # so the floors are always used
    monkeypatch.setattr(pruned, "_MOST_CANDIDATES", 500)
    X, labels = cases.clustering(shape, 900, d, k, dtype=dtype)
    assert_right("pruned", X, [labels])


@pytest.mark.parametrize("d", [2, 3, 30])
@pytest.mark.parametrize("shape", cases.SHAPES)
def test_the_bounds_hold_for_every_row_and_cluster(shape, d):
    X, labels = cases.clustering(shape, 700, d, 4)
    space, (labeling,) = prepared(X, [labels], "euclidean")
    bounds = Bounds.of(space, labeling).with_floors(space, labeling)
    matrix, reach = oracles.distances(X) * space.scale, bounds.distances(X)
    squares = np.column_stack([matrix[:, labels == c].mean(axis=1) for c in range(4)]) ** 2
    assert ((reach - bounds.errors).clip(0) ** 2 + bounds.floors <= squares * (1 + 1e-9)).all()
    assert (squares <= ((reach + bounds.errors) ** 2 + bounds.spreads) * (1 + 1e-9)).all()


@pytest.mark.parametrize("job_rows", [100, 300, 2**31])
@pytest.mark.parametrize(
    ("shape", "k"), [("blobs", 3), ("blobs", 300), ("giant", 60), ("grid", 40)]
)
def test_clusters_cut_by_jobs_and_by_pieces(monkeypatch, shape, k, job_rows):
    monkeypatch.setattr(all_pairs, "HELD_SUMS", 100)
    monkeypatch.setattr(all_pairs, "job_rows", lambda *_: job_rows)
    X, labels = cases.clustering(shape, 700, 2, k)
    assert_right("sweep", X, [labels])


@pytest.mark.parametrize("band_bytes", [2**28, 2**17])
def test_one_sweep_serves_many_labelings_in_bands(monkeypatch, band_bytes):
    monkeypatch.setattr(shared, "BAND_BYTES", band_bytes)
    X = cases.clustering("blobs", 1500, 30, 2)[0]
    labelings = [np.digitize(X[:, 0] % 1, np.linspace(0.1, 0.9, k)) - 1 for k in range(2, 9)]
    assert_right("shared", X, labelings)


@pytest.mark.parametrize(("d", "dtype"), [(1, np.float64), (4, np.float64), (4, np.float32)])
@pytest.mark.parametrize("shape", cases.SHAPES)
def test_few_rows(shape, d, dtype):
    X, labels = cases.clustering(shape, 90, d, 5, dtype=dtype)
    labels[::19] = -1
    assert_right("few_rows", X, [labels])
