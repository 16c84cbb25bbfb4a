"""Each strategy, forced onto inputs that strain it, and the rich call."""

import numpy as np
import pytest
from fastclust._geometry.silhouette.spaces import space_of
from numpy.testing import assert_allclose

import fastclust as fc
from fastclust._geometry.silhouette import pruned, shared, sweep
from fastclust._inputs.matrix import rows_and_labeling
from tests import cases, oracles
from tests.cases import B_LABELS, B
from tests.properties import tolerance


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("d", "k"), [(2, 40), (9, 6), (70, 12)])
@pytest.mark.parametrize("shape", cases.SHAPES)
def test_bounds_never_drop_the_nearest_cluster(monkeypatch, shape, d, k, dtype):
    def always_prune(space, labeling, _):
        return pruned.Plan(pruned.Bounds.of(space, labeling).with_floors(space, labeling), 1e-3)

    monkeypatch.setattr(pruned, "plan", always_prune)
    monkeypatch.setattr(pruned, "_MOST_CANDIDATES", 500)
    X, labels = cases.clustering(shape, 900, d, k, dtype=dtype)
    expected = oracles.silhouette(oracles.distances(X), labels)[0]
    assert_allclose(fc.silhouette_samples(X, labels), expected, 0, tolerance(X))


def test_separate_clusters_skip_the_sweep(monkeypatch):
    monkeypatch.delattr(sweep, "widths")
    assert fc.silhouette_score(*cases.clustering("blobs", 10_000, 16, 10)) > 0.5


@pytest.mark.parametrize("band_bytes", [2**28, 2**17])
@pytest.mark.parametrize("metric", ["euclidean", "chebyshev", "canberra"])
def test_one_sweep_serves_many_labelings(monkeypatch, metric, band_bytes):
    monkeypatch.setattr(shared, "BAND_BYTES", band_bytes)
    monkeypatch.delattr(sweep, "widths")
    X = cases.clustering("blobs", 1500, 30, 2)[0]
    labelings = {k: np.digitize(X[:, 0] % 1, np.linspace(0.1, 0.9, k)) - 1 for k in range(2, 9)}
    found = fc.evaluate(X, labelings, scores="silhouette", metric=metric)["silhouette"]
    for score, labels in zip(found, labelings.values(), strict=True):
        kept = labels >= 0
        expected = oracles.silhouette(oracles.distances(X[kept], metric), labels[kept])[0]
        assert_allclose(score, expected.mean(), 0, 1e-12)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan", "mahalanobis", "canberra"])
def test_whole_weights_are_repeated_rows(metric):
    X, labels = cases.clustering("blobs", 400, 3, 60)
    weights = np.random.default_rng(0).integers(4, size=400)
    repeated = X.repeat(weights, axis=0), labels.repeat(weights)
    found = fc.silhouette(X, labels, sample_weight=weights, metric=metric)
    expected = fc.silhouette(*repeated, metric=metric)
    assert_allclose(found.samples.repeat(weights), expected.samples, 0, 1e-10)
    assert_allclose(found.per_cluster["size"], expected.per_cluster["size"])
    assert_allclose([found.score, found.macro_score], [expected.score, expected.macro_score])
    wk = fc.within_cluster_dispersion(X, labels, sample_weight=weights)
    assert_allclose(wk, fc.within_cluster_dispersion(*repeated))


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf])
def test_bad_weights(weight):
    with pytest.raises(ValueError, match="row 8"):
        fc.silhouette(B, B_LABELS, sample_weight=[1] * 8 + [weight])


def test_noise_is_left_out_unless_asked():
    labels = np.array([-1, 0, 0, 1, 1, 1, 2, 2, -1])
    result = fc.silhouette(B, labels)
    assert result.score == fc.silhouette_score(B[1:-1], labels[1:-1])
    assert result.coverage == 7 / 9
    assert result.neighbors.tolist() == [None, 1, 1, 0, 0, 0, 1, 1, None]
    assert result.exact
    assert result.interval == (result.score, result.score)
    assert fc.silhouette(B, labels.astype(str)).score == result.score
    assert fc.silhouette(B, labels, noise=None).score == fc.silhouette_score(B, labels)


@pytest.mark.parametrize(
    ("shape", "metric", "tol"),
    [
        ("blobs", "euclidean", 2e-3),
        ("heavy_tails", "euclidean", 5e-3),
        ("giant", "chebyshev", 0.02),
    ],
)
def test_intervals_hold_the_exact_score(shape, metric, tol):
    X, labels = cases.clustering(shape, 12_000, 5, 6, dtype=np.float32)
    labels[:50] = -1
    options = {"metric": metric, "sample_weight": 1 + np.arange(len(X)) % 3}
    exact = fc.silhouette(X, labels, **options).score
    results = [fc.silhouette(X, labels, tol=tol, random_state=s, **options) for s in range(50)]
    lows, highs = np.array([result.interval for result in results]).T
    assert not any(result.exact for result in results)
    assert (highs - lows).max() <= 2 * tol
    assert np.mean((lows <= exact) & (exact <= highs)) >= 0.88
    assert abs(np.mean([result.score for result in results]) - exact) < tol / 4


def test_a_tight_tolerance_turns_exact():
    X, labels = cases.clustering("heavy_tails", 6000, 5, 6)
    result = fc.silhouette(X, labels, tol=1e-7)
    assert result.exact
    assert result.score == fc.silhouette_score(X, labels)


@pytest.mark.parametrize("d", [2, 3, 30])
@pytest.mark.parametrize("shape", cases.SHAPES)
def test_the_bounds_hold_for_every_row_and_cluster(shape, d):
    X, labels = cases.clustering(shape, 700, d, 4)
    rows, labeling = rows_and_labeling(X, labels)
    space = space_of(rows, "euclidean", {}, labeling)
    bounds = pruned.Bounds.of(space, labeling).with_floors(space, labeling)
    matrix, reach = oracles.distances(X) * space.scale, bounds.distances(X)
    squares = np.column_stack([matrix[:, labels == c].mean(axis=1) for c in range(4)]) ** 2
    assert ((reach - bounds.errors).clip(0) ** 2 + bounds.floors <= squares * (1 + 1e-9)).all()
    assert (squares <= ((reach + bounds.errors) ** 2 + bounds.spreads) * (1 + 1e-9)).all()
