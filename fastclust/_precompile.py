"""Compile kernels before they are needed, by making small calls that use them."""

import contextlib
import itertools
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._agreement.scores import adjusted_rand_score
from fastclust._batch.compare import compare
from fastclust._batch.evaluate import evaluate
from fastclust._batch.registry import LABEL_SCORES, SCORES
from fastclust._distances.space import space_of
from fastclust._execution.threads import thread_count
from fastclust._geometry.silhouette.plan import Request
from fastclust._geometry.silhouette.strategies import STRATEGIES
from fastclust._inputs.encoding import as_labeling
from fastclust._inputs.matrix import as_rows
from fastclust._selection.gap import gap_statistic
from fastclust._selection.search.compact import SCORES as KMEANS_SCORES
from fastclust._selection.select import select_k
from fastclust._types import Array

_DTYPES = (np.float32, np.float64)
# Codes take one byte up to 126 clusters, and two from there on.
_CLUSTER_COUNTS = (4, 200)
_METRICS = ("cosine", "manhattan", "gower")


def precompile() -> None:
    """Compile the kernels that usual calls need, and keep them in the cache on disk.

    Run it where an image is built, on the kind of CPU that will run it. It takes a minute or two,
    and a second call only reads the cache. Other kernels, such as those for sparse X and for the
    rarer metrics, still compile on first use.

    Returns
    -------
    None

    Examples
    --------
    >>> precompile()  # doctest: +SKIP
    """
    for dtype, n_clusters in itertools.product(_DTYPES, _CLUSTER_COUNTS):
        for n_columns in (2, 3, 8):
            _run_every_strategy(*_clustering(n_columns, n_clusters, dtype), "euclidean")
        X, labels = _clustering(8, n_clusters, dtype)
        for metric in _METRICS:
            _run_every_strategy(X, labels, metric)
        evaluate(X, labels, labels_true=labels // 2, scores=SCORES)
        evaluate(X[:100], labels[:100] % 4, labels_true=labels[:100] % 3)
        select_k(X[:1000], random_state=0)
        gap_statistic(X[:200], [1, 2], n_refs=2, random_state=0)
        for n_rows in (100, 6000, 20_000):  # few rows have kernels of their own
            _compare_in_every_dtype(np.resize(labels, n_rows))


def _clustering(
    n_columns: int, n_clusters: int, dtype: Any, n_rows: int = 6000
) -> tuple[Array, Array]:
    random = np.random.default_rng(0)
    labels = np.arange(n_rows) % n_clusters
    centres = 3 * random.standard_normal((n_clusters, n_columns))
    return (centres[labels] + random.standard_normal((n_rows, n_columns))).astype(dtype), labels


def _run_every_strategy(X: Array, labels: Array, metric: str) -> None:
    """The planner would pick some of them only for large inputs."""
    labeling = as_labeling(labels)
    space = space_of(as_rows(X), metric, {}, labeling)
    calls = [
        ([labeling], Request(metric, tol=0.1)),
        ([labeling], Request(metric, row_tol=0.1)),
        ([labeling, as_labeling(labels // 2)], Request(metric)),
    ]
    for strategy, (labelings, request) in itertools.product(STRATEGIES.values(), calls):
        if plan := strategy(space, labelings, request):
            plan.run()


def _compare_in_every_dtype(labels: Array) -> None:
    typed = [labels, labels.astype(np.int32), labels.astype(str), labels * 2**40]
    compare(typed, scores=LABEL_SCORES)
    for first, second in itertools.product(typed, typed):
        adjusted_rand_score(first, second)


@contextlib.contextmanager
def scores_compiled_aside(n_jobs: int | None) -> Iterator[None]:
    """On a first run, let a second process compile what `select_k` needs after its search."""
    has_searched_before = kernels.cache.holds("_flood")
    if (n_jobs or thread_count()) == 1 or has_searched_before or getattr(sys, "frozen", False):
        yield
        return
    command = [sys.executable, "-P", "-c", f"import {__name__} as p; p._score_some_labelings()"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as process:
        try:
            yield
        finally:
            process.terminate()


def _score_some_labelings() -> None:
    X, labels = _clustering(8, 4, np.float32, 1000)
    evaluate(
        X, [labels, labels // 2, labels % 2], labels_true=labels, scores=[*KMEANS_SCORES, "purity"]
    )
