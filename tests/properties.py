"""One seeded comparison with an oracle for each family of scores. The stress run repeats them."""

from unittest import mock

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import fastclust as fc
from fastclust._distances.space import space_of
from fastclust._geometry.pairs import c_index
from fastclust._geometry.silhouette.plan import Request
from fastclust._geometry.silhouette.strategies import STRATEGIES
from fastclust._inputs.encoding import as_labeling
from fastclust._inputs.matrix import as_rows
from tests import cases, oracles

LABEL_FUNCTIONS = {
    "mi": fc.mutual_info_score,
    "nmi": fc.normalized_mutual_info_score,
    "ami": fc.adjusted_mutual_info_score,
    "ari": fc.adjusted_rand_score,
    "rand": fc.rand_score,
    "fowlkes_mallows": fc.fowlkes_mallows_score,
    "homogeneity": fc.homogeneity_score,
    "completeness": fc.completeness_score,
    "v_measure": fc.v_measure_score,
    "variation_of_information": fc.variation_of_information,
    "purity": fc.purity_score,
    "clustering_accuracy": fc.clustering_accuracy_score,
    "pair_jaccard": fc.pair_jaccard_score,
}
DISPERSION_FUNCTIONS = {
    "wk": fc.within_cluster_dispersion,
    "calinski_harabasz": fc.calinski_harabasz_score,
    "davies_bouldin": fc.davies_bouldin_score,
    "xie_beni": fc.xie_beni_score,
}
ROW_FUNCTIONS = {
    "silhouette": fc.silhouette_score,
    **DISPERSION_FUNCTIONS,
    "dunn": fc.dunn_score,
    "dbcv": fc.dbcv_score,
}


def tolerance(X):
    return 1e-5 if X.dtype == np.float32 else 1e-10


def euclidean_silhouette(seed):
    X, labels = cases.any_clustering(seed, 3000)
    expected = oracles.silhouette(oracles.distances(X), labels)[0]
    assert_allclose(fc.silhouette_samples(X, labels), expected, 0, tolerance(X))


def other_silhouettes(seed):
    X, labels = cases.any_clustering(seed, 500)
    metrics = [
        "sqeuclidean",
        "cityblock",
        "chebyshev",
        "minkowski",
        "hamming",
        "cosine",
        "euclidean",
    ]
    metric = metrics[seed % len(metrics)]
    options = {"p": [3, 1.5][seed % 2]} if metric == "minkowski" else {}
    is_sparse = metric == "euclidean" or (
        metric in ("sqeuclidean", "cityblock", "cosine") and seed % 2
    )
    if is_sparse:
        X = X * (np.random.default_rng(seed).random(X.shape) < 0.5)
    expected = oracles.silhouette(oracles.distances(X, metric, **options), labels)[0]
    found = fc.silhouette_samples(
        sparse.csr_array(X) if is_sparse else X, labels, metric=metric, **options
    )
    # Unit rows are rounded, which tells on the angles between rows that are nearly parallel.
    assert_allclose(
        found, expected, 0, 1e-4 if metric == "cosine" and _is_narrow(X) else tolerance(X)
    )


def _is_narrow(X):
    angles = oracles.distances(X, "cosine")
    return angles[angles > 0].min(initial=1) < 1e-10


def weighted_silhouette_with_noise(seed):
    X, labels = cases.any_clustering(seed, 2500)
    random = np.random.default_rng(seed)
    weights = random.choice([0, 0.25, 1, 3.5], len(X), p=[0.05, 0.3, 0.3, 0.35])
    labels = np.where(random.random(len(X)) < 0.1, -1, 10 * labels)
    kept = (labels >= 0) & (weights > 0)
    metric = ["euclidean", "euclidean", "sqeuclidean", "cityblock"][seed % 4]
    names = np.unique(labels[kept])
    if len(names) < 2 or (len(names) == kept.sum() and weights[kept].max() <= 1):
        with pytest.raises(ValueError, match=r"Number of labels|zero for every row"):
            fc.silhouette(X, labels, sample_weight=weights)
        return
    result = fc.silhouette(X, labels, sample_weight=weights, metric=metric)
    widths, means = oracles.silhouette(
        oracles.distances(X[kept], metric), labels[kept], weights[kept]
    )
    assert_allclose(result.samples[kept], widths, 0, tolerance(X))
    assert np.isnan(result.samples[~kept]).all()
    assert_allclose(result.score, np.average(widths, weights=weights[kept]), 0, tolerance(X))
    chosen = means[np.arange(len(means)), np.searchsorted(names, result.neighbors[kept])]
    assert_allclose(chosen, means.min(axis=1), tolerance(X))
    assert_allclose(result.coverage, weights[kept].sum() / weights.sum())


def dispersion(seed):
    X, labels = cases.any_clustering(seed, 50)
    X = X[:, :8]
    given = sparse.csr_array(X) if seed % 3 == 0 else X
    for name, expected in oracles.dispersion(X, labels).items():
        assert_allclose(DISPERSION_FUNCTIONS[name](given, labels), expected, 1e-9, err_msg=name)


def dunn(seed):
    X, labels = cases.any_clustering(seed, 3000)
    assert_allclose(fc.dunn_score(X, labels), oracles.dunn(X, labels), 1e-10)


def dbcv(seed):
    # Grids are left out: their ties in core distance fall to rounding, which no oracle shares.
    shape = ["blobs", "needles", "heavy_tails", "outliers", "far", "random_labels"][seed % 6]
    random = np.random.default_rng(seed)
    X, labels = cases.clustering(
        shape, random.integers(40, 120), random.choice([2, 5, 40]), 4, seed
    )
    labels[:3] = -1, -1, 9
    assert_allclose(fc.dbcv_score(X, labels), oracles.dbcv(X, labels), 0, 1e-10)


def agreement(seed):
    a, b = cases.label_pair(seed)
    for name, expected in oracles.agreement(a.tolist(), b.tolist()).items():
        assert_allclose(LABEL_FUNCTIONS[name](a, b), expected, 0, 1e-10, err_msg=name)


def records(seed):
    a, b = cases.label_pair(seed)
    for name, expected in oracles.records(a, b).items():
        assert_allclose(getattr(fc, f"{name}_precision_recall_f1")(a, b), expected, 0, 1e-12)
        short = [f"{name}_{part}" for part in ("precision", "recall", "f1")]
        compared = fc.compare([a, b], scores=short)
        assert_allclose([compared[each][0, 1] for each in short], expected, 0, 1e-12)
        assert compared[short[0]][1, 0] == pytest.approx(expected[1])
    assert fc.match(a, b, noise=None)["shared"].sum() == round(
        fc.clustering_accuracy_score(a, b) * len(a)
    )


def pair_indices(seed):
    X, labels = cases.any_clustering(seed, 1200)
    metric = ["euclidean", "cityblock", "sqeuclidean", "precomputed"][seed % 4]
    matrix = oracles.distances(X, "chebyshev" if metric == "precomputed" else metric)
    names = ["point_biserial", "mcclain_rao", "c_index"]
    given = matrix if metric == "precomputed" else X
    with mock.patch.object(c_index, "_HELD_PAIRS", 0 if seed % 3 else c_index._HELD_PAIRS):
        found = fc.evaluate(given, labels, scores=names, metric=metric)
    if np.ptp(matrix[np.triu_indices(len(X), 1)]) == 0:
        assert "all distances are equal" in found["reason"][0]
        return
    for name, expected in oracles.pair_indices(matrix, labels).items():
        assert_allclose(found[name], expected, 1e-9, 1e-9, err_msg=name)


def macro_silhouette_and_pbm(seed):
    X, labels = cases.clustering(cases.SHAPES[seed % len(cases.SHAPES)], 150, 1 + seed % 7, 5, seed)
    found = fc.evaluate(X, labels, scores=["macro_silhouette", "pbm"])
    widths, _ = oracles.silhouette(oracles.distances(X), labels)
    assert_allclose(
        found["macro_silhouette"],
        np.mean(np.bincount(labels, widths) / np.bincount(labels)),
        0,
        1e-10,
    )
    assert_allclose(found["pbm"], oracles.pbm(X, labels), 1e-8)


def neighbors(seed):
    X, _ = cases.any_clustering(seed, 2500)
    count = int(np.random.default_rng(seed).integers(1, min(len(X), 40)))
    graph, matrix = fc.neighbors(X, count), oracles.distances(X)
    indices = graph.indices.reshape(len(X), count)
    expected = np.take_along_axis(matrix, oracles.nearest(matrix, count), 1)
    assert_allclose(graph.data.reshape(indices.shape), expected, tolerance(X))
    assert_allclose(np.take_along_axis(matrix, indices, 1), expected, 2 * tolerance(X))
    with_self = np.sort(np.column_stack([indices, np.arange(len(X))]))
    assert np.diff(with_self).all()


def graph_scores(seed):
    # Ties would leave the neighbours open.
    shape = ["blobs", "needles", "heavy_tails", "giant", "random_labels", "nested"][seed % 6]
    X, labels = cases.clustering(shape, 60 + 4 * (seed % 50), 2 + seed % 9, 2 + seed % 7, seed)
    matrix, batches = oracles.distances(X), np.arange(len(X)) % 3
    assert_allclose(fc.lisi(X, labels, perplexity=8), oracles.lisi(matrix, labels, 8), 1e-7)
    expected = oracles.batch_silhouette(matrix, labels, batches)
    assert_allclose(fc.batch_silhouette_score(X, labels, batches), expected, 1e-10)
    labels[:: 5 + seed % 100] = -1
    expected = oracles.graph_scores(oracles.nearest(matrix, 15), labels)
    for found in (
        fc.evaluate(X, labels, scores=list(expected)),
        fc.evaluate(None, labels, graph=fc.neighbors(X)),
    ):
        assert_allclose([found[name][0] for name in expected], list(expected.values()), 0, 1e-12)


def _by_strategy(name, X, labels, **options):
    """Inputs that an oracle can take are too small for the planner to pick it."""
    labeling = as_labeling(labels)
    space = space_of(as_rows(X), "euclidean", {}, labeling)
    plan = STRATEGIES[name](space, [labeling], Request("euclidean", by_row=True, **options))
    widths = plan and plan.run()[0]
    return fc.silhouette_samples(X, labels) if widths is None else widths.by_row()[0]


def tree_silhouette(seed):
    random = np.random.default_rng(seed)
    shape = random.choice(cases.FLAT_SHAPES + cases.SHAPES)
    size = int(random.integers(100, 2000)), int(random.integers(2, 4)), int(random.integers(2, 9))
    X, labels = cases.flat_clustering(shape, *size, seed, [np.float64, np.float32][seed % 2])
    expected = oracles.silhouette(oracles.distances(X), labels)[0]
    assert_allclose(_by_strategy("tree", X, labels), expected, 0, tolerance(X))


def rows_within_a_tolerance(seed):
    """The exact widths, which other properties check, are the oracle."""
    random = np.random.default_rng(seed)
    size = 6000, int(random.integers(2, 20)), int(random.integers(2, 6))
    X, labels = cases.clustering(random.choice(cases.SHAPES), *size, seed)
    found = _by_strategy("every_row", X, labels, row_tol=0.05, seed=seed)
    assert np.mean(abs(found - fc.silhouette_samples(X, labels)) > 0.05) <= 0.01


def gower_silhouette(seed):
    X, labels = cases.any_clustering(seed, 150)
    random = np.random.default_rng(seed)
    # The first column is whole, so every two rows have a distance.
    is_blank = (random.random(X[:, :4].shape) < 0.2 * (seed % 2)) & (
        np.arange(X[:, :4].shape[1]) > 0
    )
    numbers = np.where(is_blank, None, X[:, :4].astype(float)).T.tolist()
    categories = random.choice(["a", "b", "c"], (seed % 3, len(X))).tolist()
    expected = oracles.silhouette(oracles.gower(numbers, categories), labels)[0]
    rows = list(zip(*numbers, *categories, strict=True))
    assert_allclose(fc.silhouette_samples(rows, labels, metric="gower"), expected, 0, 1e-10)


def silhouettes_of_counts_and_places(seed):
    X, labels = cases.any_clustering(seed, 400)
    metric = ["canberra", "braycurtis", "haversine"][seed % 3]
    X = abs(X.astype(float)) + (metric == "braycurtis") * 1e-3
    if metric == "haversine":
        X = X[:, [0, -1]] % 1.5
    expected = oracles.silhouette(oracles.distances(X, metric), labels)[0]
    assert_allclose(
        fc.silhouette_samples(X, labels, metric=metric),
        expected,
        0,
        1e-6 if metric == "haversine" else 1e-10,
    )


def bad_input(seed):
    X, labels = cases.any_clustering(seed, 2000)
    random = np.random.default_rng(seed)
    row, cause = (
        random.integers(len(X)),
        random.choice(["NaN", "infinity", "inconsistent", "2D", "1D"]),
    )
    if cause in ("NaN", "infinity"):
        value = np.nan if cause == "NaN" else random.choice([np.inf, -np.inf])
        labels = labels.astype(np.float64)
        (X[row] if seed % 2 else labels[row:])[0] = value
    X = X[1:] if cause == "inconsistent" else X[:, 0] if cause == "2D" else X
    labels = np.column_stack([labels, labels]) if cause == "1D" else labels
    for function in ROW_FUNCTIONS.values():
        with pytest.raises(ValueError, match=cause):
            function(X, labels)


ALL = (
    euclidean_silhouette,
    other_silhouettes,
    weighted_silhouette_with_noise,
    dispersion,
    dunn,
    dbcv,
    agreement,
    records,
    pair_indices,
    macro_silhouette_and_pbm,
    neighbors,
    graph_scores,
    tree_silhouette,
    rows_within_a_tolerance,
    gower_silhouette,
    silhouettes_of_counts_and_places,
    bad_input,
)
