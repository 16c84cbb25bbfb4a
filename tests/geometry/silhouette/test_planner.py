import numpy as np
import pytest

import fastclust as fc
from fastclust._geometry.silhouette import planner
from fastclust._geometry.silhouette.plan import Plan, Request
from fastclust._geometry.silhouette.strategies import STRATEGIES
from tests import cases
from tests.cases import B_LABELS, B
from tests.geometry.silhouette.test_strategies import prepared


def chosen(X, all_labels, metric="euclidean", **options):
    choices = planner.choose(*prepared(X, all_labels, metric), Request(metric, **options))
    return [choice.strategy for choice in choices]


@pytest.mark.parametrize(
    ("shape", "n", "k", "metric", "tol", "strategy"),
    [
        ("blobs", 200, 4, "euclidean", None, "sweep"),
        ("blobs", 10_000, 10, "euclidean", None, "pruned"),
        ("random_labels", 10_000, 10, "euclidean", None, "sweep"),
        ("blobs", 10_000, 10, "euclidean", 0.01, "estimate"),
        ("blobs", 3000, 2, "chebyshev", 0.01, "sweep"),
        ("blobs", 10_000, 10, "manhattan", 0.01, "columns"),
        ("blobs", 10_000, 10, "cosine", 0.01, "closed_form"),
        ("blobs", 4000, 3000, "cosine", None, "sweep"),
    ],
)
def test_the_cheapest_strategy(shape, n, k, metric, tol, strategy):
    X, labels = cases.clustering(shape, n, 16, k)
    assert chosen(X, [labels], metric, tol=tol) == [strategy]


def test_labelings_share_a_sweep_only_where_that_pays():
    X, labels = cases.clustering("blobs", 20_000, 16, 40)
    assert chosen(X, [labels % k for k in range(2, 9)]) == ["shared"]
    assert chosen(X, [labels, (labels + 1) % 40]) == ["pruned", "pruned"]


def test_a_new_strategy_is_one_line_and_may_give_up(monkeypatch):
    tried = []

    def hopeful(space, labelings, request):
        return Plan(0.0, lambda: tried.append(len(labelings)) or [None] * len(labelings))

    expected = fc.silhouette_score(B, B_LABELS)
    monkeypatch.setattr(planner, "STRATEGIES", {"hopeful": hopeful, **STRATEGIES})
    assert fc.silhouette_score(B, B_LABELS) == expected
    assert tried == [1]


@pytest.mark.parametrize("score", ["silhouette", "dunn", "dbcv"])
def test_slow_scores_are_refused_at_once(score):
    X = np.random.default_rng(0).random((10**6, 4))
    labels = np.arange(len(X)) % 2
    with pytest.raises(fc.TooSlowError, match=f"{score} of 1,000,000 rows"):
        fc.evaluate(X, labels, scores=score, max_seconds=10)


def test_quick_strategies_are_not_refused():
    X = np.random.default_rng(0).random((10**6, 4))
    for options in ({"metric": "cosine"}, {"tol": 0.01}):
        result = fc.evaluate(
            X, np.arange(len(X)) % 2, scores="silhouette", max_seconds=10, **options
        )
        assert abs(result["silhouette"][0]) < 0.01
