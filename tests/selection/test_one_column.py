"""Clusters that lie along one column, among columns of noise."""

import numpy as np
import pytest
from sklearn.preprocessing import scale

import fastclust as fc


@pytest.mark.parametrize(("n", "n_noisy"), [(150, 1), (400, 5), (12_000, 80)])
def test_noise_does_not_hide_them(n, n_noisy):
    truth = np.arange(n) % 3
    X = np.random.default_rng(1).normal(size=(n, n_noisy + 1))
    X[:, -1] += 7 * truth
    result = fc.select_k(scale(X), random_state=0)
    assert result.k == 3
    assert fc.adjusted_rand_score(truth, result.labels) > 0.95


@pytest.mark.parametrize("kind", ["codes", "often zero"])
def test_tied_values_are_not_cut(kind):
    random = np.random.default_rng(0)
    X = random.normal(size=(600, 12))
    if kind == "codes":
        X[:, 0] = random.choice(5, 600, p=[0.4, 0.09, 0.02, 0.09, 0.4])
    else:
        X[:, 0] = random.gamma(6, size=600) * (random.random(600) < 0.7)
    assert "One column alone" not in fc.select_k(scale(X), random_state=0).summary
