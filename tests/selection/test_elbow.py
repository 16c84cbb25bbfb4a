import numpy as np
import pytest

import fastclust as fc


@pytest.mark.parametrize("most", [5, 6, 10, 30, 100])
def test_the_elbow_stays_put(most):
    ks = np.arange(1, 101)
    wk = np.append([1000, 520, 130, 112, 97, 85, 75, 67, 60, 54], 540 / ks[10:])
    assert fc.find_elbow(ks[:most], wk[:most]) == 3
    assert fc.find_elbow(ks[:most], 1 / ks[:most]) is None


@pytest.mark.parametrize("seed", range(20))
def test_jitter_makes_no_elbow_and_moves_none(seed):
    ks = np.arange(1, 31)
    jitter = 1 + np.random.default_rng(seed).uniform(0, 0.015, 30)
    assert fc.find_elbow(ks, ks**-0.25 * jitter) is None
    bent = np.where(ks < 7, (ks / 7) ** -0.5, (ks / 7) ** -0.1) * jitter
    assert {fc.find_elbow(ks[:most], bent[:most]) for most in (15, 20, 30)} == {7}
