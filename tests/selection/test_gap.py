import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.cluster import hierarchy
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.datasets import load_iris, make_blobs

import fastclust as fc
from fastclust._selection.gap_rules import RULES
from tests import cases
from tests.cases import FOUR


def test_every_gap_rule_finds_three_gaussians():
    result = fc.gap_statistic(cases.three_gaussians()[0], reference="box", random_state=0)
    assert set(result.picks.values()) == {3}
    assert_allclose(result.gap[2], 2.06, 0, 0.02)
    assert_allclose(result.gap_diff[:-1], -np.diff(result.gap) + result.standard_error[1:])
    assert_allclose(result.log_wk[2], np.log(3711.930774051285))


@pytest.mark.parametrize(
    ("reference", "gap", "errors"),
    [
        ("pca", [0.079, 0.595, 0.875, 1.004, 1.047, 1.068], [62, 48, 46, 44, 42, 39]),
        ("box", [0.077, 0.985, 1.436, 1.577, 1.645, 1.710], [50, 41, 41, 41, 40, 40]),
    ],
)
def test_iris_gaps_match_r(reference, gap, errors):
    options = {"n_refs": 500, "n_init": 20, "reference": reference, "random_state": 0}
    result = fc.gap_statistic(load_iris().data, range(1, 7), **options)
    assert_allclose(result.gap, gap, 0, 0.01)
    assert_allclose(result.standard_error * 1000, errors, 0, 6)


@pytest.mark.parametrize(
    ("gap", "errors", "picks"),
    [
        ([10, 35, 90, 85, 88, 92], [5] * 6, [3, 3, 3, 3, 6]),
        ([30, 25, 40, 120, 110, 100], [4] * 6, [1, 1, 4, 1, 4]),
        ([20, 50, 58, 66, 60, 90], [2, 2, 3, 10, 3, 2], [3, 3, 6, 4, 6]),
        ([10, 20, 30, 40, 50, 60], [1] * 6, [6, 6, 6, 6, 6]),
        ([50, 52, 60, 61, 30, 20], [1, 3, 1, 0.5, 1, 1], [1, 4, 4, 4, 4]),
    ],
)
def test_rules_match_r(gap, errors, picks):
    assert [1 + rule(np.array(gap), np.array(errors)) for rule in RULES.values()] == picks


@pytest.mark.parametrize("d", [2, 3, 20])
def test_no_clusters(d):
    random = np.random.default_rng(d)
    normal = random.standard_normal((500, d))
    for X in (random.random((500, d)), normal, normal @ random.standard_normal((d, d))):
        assert fc.gap_statistic(X, random_state=0).k == 1


@pytest.mark.parametrize(
    ("X", "k"),
    [
        (np.column_stack([FOUR, np.full(80, 0.1)]), 4),
        (np.full((30, 2), 0.1), 1),
        (FOUR[:3].repeat(10, axis=0), 3),
        (make_blobs(30, 200, centers=3, random_state=0)[0], 3),
        (FOUR[:, :1], 2),
        (FOUR[:1], 1),
    ],
)
def test_awkward_data(X, k):
    gap = fc.gap_statistic(X, random_state=0)
    assert fc.select_k(X, random_state=0).k == gap.k == k
    assert not np.isnan([gap.gap, gap.standard_error, gap.log_wk]).any()


def test_progress_shows_the_time_left(capsys, monkeypatch):
    monkeypatch.setattr("fastclust._execution.threads._SECONDS_BEFORE_A_BAR", 0)
    fc.gap_statistic(FOUR, progress=True)
    assert "References" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"estimator": AgglomerativeClustering(metric="precomputed")}, "takes distances"),
        ({"estimator": hierarchy.ward(FOUR)}, "references"),
        ({"estimator": KMeans(), "n_init": 3}, "'n_init' parameter would be ignored"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(ValueError, match=cause):
        fc.gap_statistic(FOUR, **options)
