"""Run the search on a sample, and again on a larger one if the clusters are many."""

from typing import Any, NamedTuple

from fastclust._execution.rows import Rows
from fastclust._selection.search.compact import KMeansPath
from fastclust._selection.search.coordinates import coordinates_of
from fastclust._selection.search.sample import Sample, sample_of
from fastclust._selection.search.verdict import Verdict, verdict_of

# Rows in a sample: shapes in a few columns need more, and cost less.
_USUAL_SAMPLE, _SAMPLE_OF_FEW_COLUMNS, _LARGE_SAMPLE = 5000, 10_000, 20_000
_FEW_COLUMNS = 3
_ROWS_PER_CLUSTER = 40


class Options(NamedTuple):
    """The checked options of `select_k`."""

    metric: Any
    n_init: int | None
    tol: float | None
    max_seconds: float | None
    seed: int


class Survey(NamedTuple):
    # X as Euclidean rows.
    rows: Rows
    sample: Sample
    path: KMeansPath
    verdict: Verdict
    # The largest k that the rows allow.
    most: int


def survey_of(given: Rows, options: Options, largest_k: int = 1) -> Survey:
    """The sample is large enough to fit `largest_k` clusters too."""
    rows, blur = coordinates_of(given, options.metric)
    size = _SAMPLE_OF_FEW_COLUMNS if rows.shape[1] <= _FEW_COLUMNS else _USUAL_SAMPLE
    size = max(size, 4 * largest_k)
    while True:
        sample = sample_of(rows, blur, size, options.seed)
        path = KMeansPath(sample, options.n_init, options.tol, options.seed)
        most = max(1, min(sample.n_distinct, len(sample.points) - 1))
        verdict = verdict_of(sample, path, most)
        is_enough = size >= min(_ROWS_PER_CLUSTER * verdict.k, _LARGE_SAMPLE)
        if is_enough or not sample.is_partial:
            return Survey(rows, sample, path, verdict, most)
        size = _LARGE_SAMPLE
