import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import fastclust as fc


@pytest.mark.parametrize(("k", "spread"), [(900, 900), (1500, 3), (60, 60)])
def test_large_tables_match_the_dense_solution(k, spread):
    random = np.random.default_rng(k)
    a = random.integers(k, size=6000)
    b = a // spread * spread + random.integers(spread, size=6000)
    table = fc.contingency_matrix(a, b)
    assert fc.clustering_accuracy_score(a, b) == table[linear_sum_assignment(-table)].sum() / 6000


def test_the_limit_is_on_entangled_labels_only():
    rows = np.arange(300_000)
    assert fc.clustering_accuracy_score(rows, rows // 2) == 0.5
    with pytest.raises(ValueError, match="limit is 100,000"):
        fc.clustering_accuracy_score(rows // 2, (rows + 1) // 2)
