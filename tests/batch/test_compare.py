import pytest
from numpy.testing import assert_allclose

import fastclust as fc
from tests.batch.test_evaluate import LABELINGS, TRUTH
from tests.properties import LABEL_FUNCTIONS


@pytest.mark.parametrize("others", [None, {"x": TRUTH % 2}])
def test_compare(others):
    result = fc.compare(LABELINGS, others, scores=LABEL_FUNCTIONS)
    for name, function in LABEL_FUNCTIONS.items():
        expected = [
            [function(a, b) for b in (others or LABELINGS).values()] for a in LABELINGS.values()
        ]
        assert_allclose(result[name], expected, 0, 1e-12)
