"""Refit on resamples, and compare each with the clustering of all rows."""

import dataclasses
import threading
from typing import Any

import numpy as np

from fastclust._agreement import formulas
from fastclust._agreement.counting import count_labelings
from fastclust._agreement.noise import Truth
from fastclust._docstrings import documented
from fastclust._execution.threads import running
from fastclust._inputs import parameters
from fastclust._inputs.encoding import as_labeling, encoded
from fastclust._inputs.keys import Keys
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.noise import are_among, as_label_list
from fastclust._stability.refits import Refits, refits_of
from fastclust._stability.result import Stability
from fastclust._table import Table
from fastclust._types import Array, LabelOrLabels, MatrixLike, RandomStateLike


@documented
def stability(
    X: MatrixLike,
    estimator: Any,
    *,
    n_resamples: int = 50,
    n_init: int | None = None,
    noise: LabelOrLabels = -1,
    random_state: RandomStateLike = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Stability:
    """Cluster bootstrap resamples of X, and see which clusters come back (Hennig, 2007).

    A resample is the distinct rows among n drawn with replacement.

    Parameters
    ----------
    X : array-like, dataframe or sparse matrix of shape (n_rows, n_columns)
        Whatever the estimator takes. It is never modified.
    estimator : int, clusterer or callable
        A number of clusters for the built-in k-means, a scikit-learn clusterer or Pipeline, or a
        function X -> labels. A function gets a copy of the rows, and one call at a time.
    n_resamples : int, default=50
        How many to draw.
    n_init : int, optional
        Starts of the built-in k-means for each fit, 10 by default.
    noise : label, collection of labels or None, default=-1
        The estimator's labels that are no cluster. In the ARI, each such row is alone.
    $random_state
    $n_jobs
    $progress

    Returns
    -------
    Stability

    Examples
    --------
    >>> X = [[x] for x in (*range(20), *range(100, 120))]
    >>> stability(X, 2, random_state=0)
    Stability(score=1, clusters=2)
    """
    parameters.check_count("n_resamples", n_resamples)
    noise_labels = as_label_list(noise, "noise")
    seed = parameters.draw_seed(random_state)
    with running(parameters.check_jobs(n_jobs), progress):
        refits = refits_of(X, estimator, n_init, seed)
        original = _fitted(refits, np.arange(refits.n_rows), 0)
        counts = _Counts(original, noise_labels, int(n_resamples))

        def resample(number: int) -> None:
            is_drawn = np.zeros(refits.n_rows, np.bool_)
            is_drawn[
                np.random.default_rng([seed, 1, number]).integers(len(original), size=len(original))
            ] = True
            rows = np.flatnonzero(is_drawn)
            counts.add(number, rows, _fitted(refits, rows, number + 1))

        refits.for_each(resample, range(n_resamples))
    return counts.result()


def _fitted(refits: Refits, rows: Array, number: int) -> Labeling:
    labeling = as_labeling(refits.fit(rows, number), "the estimator's labels")
    if len(labeling) != len(rows):
        raise ValueError(f"For {len(rows):,} rows, the estimator gave {len(labeling):,} labels.")
    return labeling


class _Counts:
    """Sums over resamples. They are of integers, so the order of the threads changes no bit."""

    # A Jaccard index is held in these units.
    _WHOLE = 2**40

    def __init__(self, original: Labeling, noise: list[Any], n_resamples: int) -> None:
        self._original = original
        self._noise = noise
        self._is_noise = are_among(original.names, noise)
        self._lock = threading.Lock()
        self._aris = np.empty(n_resamples)
        self._jaccards, self._times_present = np.zeros((2, original.n_clusters), np.int64)
        self._times_stayed, self._times_drawn = np.zeros((2, len(original)), np.int32)

    def add(self, number: int, rows: Array, refit: Labeling) -> None:
        codes = self._original.codes[rows]
        drawn = encoded(Keys(codes))
        present = drawn.names
        is_noise = are_among(refit.names, self._noise)
        jaccards, partners = _most_similar(drawn, refit, is_noise)
        stayed = np.where(
            self._is_noise[codes], is_noise[refit.codes], partners[drawn.codes] == refit.codes
        )
        named = dataclasses.replace(drawn, names=self._original.names[present])
        table = Truth(named, [], self._noise, "singletons").contingency(refit)
        self._aris[number] = formulas.adjusted_rand(table)
        with self._lock:
            self._jaccards[present] += np.rint(jaccards * self._WHOLE).astype(np.int64)
            self._times_present[present] += 1
            self._times_stayed[rows] += stayed
            self._times_drawn[rows] += 1

    def result(self) -> Stability:
        original, is_cluster = self._original, ~self._is_noise
        with np.errstate(invalid="ignore"):
            jaccards = self._jaccards / self._WHOLE / self._times_present
            samples = self._times_stayed / self._times_drawn
        columns = {"cluster": original.names, "size": original.counts, "jaccard": jaccards}
        per_cluster = Table({name: column[is_cluster] for name, column in columns.items()})
        labels = original.names[original.codes]
        return Stability(float(self._aris.mean()), per_cluster, samples, labels)


def _most_similar(drawn: Labeling, refit: Labeling, is_noise: Array) -> tuple[Array, Array]:
    """For each cluster: its greatest Jaccard index with one of the refit, and which, or -1."""
    table = count_labelings(drawn, refit)
    rows, columns = table.rows, table.columns
    unions = drawn.counts[rows] + refit.counts[columns] - table.counts
    jaccards = np.where(is_noise[columns], 0, table.counts / unions)
    best = np.lexsort((columns, -jaccards, rows))[table.starts[:-1]]
    return jaccards[best], np.where(jaccards[best] > 0, columns[best], -1)
