"""Each kind of estimator, as a function that clusters some rows of X."""

import dataclasses
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from fastclust._execution import dask
from fastclust._execution.threads import map_long_tasks, running, thread_count, tracked
from fastclust._inputs.containers import as_frame, is_array_like, library_of, to_numpy
from fastclust._inputs.parameters import check, check_count, refuse_unused
from fastclust._selection import observations
from fastclust._selection.clusterers import clusterer_for
from fastclust._selection.estimators import steps_of
from fastclust._types import Array


class Refits(NamedTuple):
    n_rows: int
    # It takes rising row numbers and the number of the resample, and gives their labels.
    fit: Callable[[Array, int], Any]
    # It calls a function on each number, on threads where that is safe.
    for_each: Callable[[Callable[[int], None], Sequence[int]], None]


def refits_of(X: Any, estimator: Any, n_init: int | None, seed: int) -> Refits:
    if dask.is_dask(X):
        raise ValueError("stability needs X in memory. Pass a sample, or X.compute().")
    if isinstance(estimator, Integral):
        return _kmeans(X, int(estimator), n_init, seed)
    refuse_unused("it serves the built-in k-means", n_init=n_init is not None)
    is_clusterer = hasattr(estimator, "fit_predict")
    is_valid = (is_clusterer or callable(estimator)) and not isinstance(estimator, type)
    expected = "a number of clusters, a clusterer instance or a function X -> labels"
    check(is_valid, "estimator", estimator, expected)
    X = _indexable(X)
    if is_clusterer:
        return _scikit_learn(X, estimator, seed)
    return Refits(X.shape[0], lambda rows, _: estimator(_chosen(X, rows)), _one_by_one)


def _kmeans(X: Any, k: int, n_init: int | None, seed: int) -> Refits:
    check_count("estimator", k)
    clusterer = clusterer_for(None, n_init, seed)
    data = observations.observations_of(X)
    most = observations.most_clusters(data.unit, k)
    check(k <= most, "estimator", k, f"at most {most}, as many clusters as X can hold")

    def fit(rows: Array, number: int) -> Array:
        some = dataclasses.replace(data, unit=data.unit.take(rows, axis=0))
        return clusterer.fit(some, [min(k, len(rows))], number)[0].labels

    return Refits(len(data.unit), fit, _side_by_side)


def _scikit_learn(X: Any, estimator: Any, seed: int) -> Refits:
    from sklearn import clone, config_context, get_config

    options = estimator.get_params() if hasattr(estimator, "get_params") else {}
    unseeded = [
        name for name, value in options.items() if name.endswith("random_state") and value is None
    ]
    clusterer = steps_of(estimator)[-1]
    is_square = any(
        str(getattr(clusterer, name, "")).startswith("precomputed")
        for name in ("metric", "affinity")
    )
    settings = get_config()  # they are this thread's alone

    def fit(rows: Array, number: int) -> Any:
        model = clone(estimator, safe=False)
        if unseeded:
            drawn = int(np.random.default_rng([seed, 2, number]).integers(2**32))
            model.set_params(**dict.fromkeys(unseeded, drawn))
        with config_context(**settings):
            return model.fit_predict(_chosen(X, rows, is_square))

    is_safe = all(map(_is_thread_safe, [estimator, *options.values()]))
    return Refits(X.shape[0], fit, _in_one_native_thread_each if is_safe else _one_by_one)


def _is_thread_safe(value: Any) -> bool:
    """scikit-learn's own code is. Other estimators and users' functions may not be."""
    if hasattr(value, "fit"):
        return type(value).__module__.startswith("sklearn.")
    return not callable(value) or isinstance(value, type)


def _indexable(X: Any) -> Any:
    if library_of(X) == "scipy":
        return X.tocsr()
    if as_frame(X) is not None:
        return X
    check(is_array_like(X), "X", X, "an array-like, a dataframe or a sparse matrix")
    return to_numpy(X)


def _chosen(X: Any, rows: Array, is_square: bool = False) -> Any:
    """A copy, in the kind of container that X is."""
    if (frame := as_frame(X)) is None:
        return X[rows][:, rows] if is_square else X[rows]
    if is_square:
        return frame.to_numpy()[np.ix_(rows, rows)]
    return X.take(rows) if library_of(X) == "pandas" else frame[rows].to_native()


def _one_by_one(function: Callable[[int], None], numbers: Sequence[int]) -> None:
    for number in tracked(numbers, len(numbers), "Resampling"):
        function(number)


def _side_by_side(function: Callable[[int], None], numbers: Sequence[int]) -> None:
    map_long_tasks(lambda number, _stop: function(number), numbers, "Resampling")


def _in_one_native_thread_each(function: Callable[[int], None], numbers: Sequence[int]) -> None:
    """The limit on BLAS is the process's, and that on OpenMP each thread's own."""
    from threadpoolctl import ThreadpoolController

    pools = ThreadpoolController()

    def limited(number: int) -> None:
        with pools.select(user_api="openmp").limit(limits=1):
            function(number)

    with running(thread_count(), None), pools.limit(limits=1, user_api="blas"):
        _side_by_side(limited, numbers)
