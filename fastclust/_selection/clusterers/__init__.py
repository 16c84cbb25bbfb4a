"""What `estimator` may be. Each file has `adapt(estimator, settings)`."""

from typing import Any

from fastclust._inputs.parameters import check, check_count, refuse_unused
from fastclust._selection.clusterers import function, kmeans, linkage, scikit_learn
from fastclust._selection.clusterers.base import Clusterer, Settings

# Each returns a Clusterer, or None if the estimator is not of its kind.
ADAPTERS = (kmeans.adapt, linkage.adapt, scikit_learn.adapt, function.adapt)


def clusterer_for(estimator: Any, n_init: int | None, seed: int) -> Clusterer:
    if n_init is not None:
        check_count("n_init", n_init)
        refuse_unused("it serves the built-in k-means", n_init=estimator is not None)
    adapted = (adapt(estimator, Settings(seed, n_init)) for adapt in ADAPTERS)
    clusterer = next(filter(None, adapted), None)
    expected = "a clusterer instance, a function (X, k) -> labels or a linkage matrix"
    check(clusterer, "estimator", estimator, expected)
    assert clusterer is not None
    return clusterer
