"""The public functions of neighbours."""

import math
from typing import Any

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances.metrics import check_metric
from fastclust._docstrings import documented
from fastclust._execution import costs
from fastclust._execution.threads import ordered_map, running, spans_by_cost
from fastclust._graphs.graph import N_NEIGHBORS, Graph, square_matrix
from fastclust._graphs.scores import modularity
from fastclust._inputs import parameters
from fastclust._inputs.containers import library_of
from fastclust._inputs.encoding import as_labeling
from fastclust._inputs.matrix import as_rows, rows_and_labeling
from fastclust._types import Array, LabelsLike, MatrixLike, MetricLike


@documented
def neighbors(
    X: MatrixLike,
    n_neighbors: int = N_NEIGHBORS,
    *,
    metric: MetricLike = "euclidean",
    n_jobs: int | None = None,
    progress: bool = False,
) -> Any:
    """The exact nearest neighbours of every row, without the row itself.

    Parameters
    ----------
    $X_or_distances
    n_neighbors : int, default=15
        Fewer than the rows. Among rows at the same distance, any may be taken.
    $metric
    $n_jobs
    $progress

    Returns
    -------
    scipy.sparse.csr_array of shape (n_rows, n_rows)
        Each row's distances, nearest first. A duplicate row is a stored 0.

    Examples
    --------
    >>> neighbors([[0], [1], [5]], 1).toarray().tolist()
    [[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 4.0, 0.0]]
    """
    check_metric(metric)
    parameters.check_count("n_neighbors", n_neighbors)
    with running(parameters.check_jobs(n_jobs), progress):
        rows = as_rows(X, metric)
        n_rows = rows.shape[0]
        parameters.check(n_neighbors < n_rows, "n_neighbors", n_neighbors, f"under {n_rows} rows")
        return Graph.found(rows, metric, int(n_neighbors)).matrix


@documented
def lisi(
    X: MatrixLike,
    labels: LabelsLike,
    *,
    perplexity: float = 30,
    metric: MetricLike = "euclidean",
    n_jobs: int | None = None,
    progress: bool = False,
) -> Array:
    """Each row's local inverse Simpson index: the labels around it (Korsunsky et al., 2019).

    Its 3 x perplexity - 1 nearest rows get the weights exp(-rate x distance) that have that
    perplexity. For batches, higher means better mixed; for cell types, 1 means kept apart.

    Parameters
    ----------
    $X_or_distances
        A sparse matrix under "precomputed" is a graph of distances, and is taken as it is.
    $labels
    perplexity : float, default=30
        The effective number of neighbours. Every row needs more neighbours than that.
    $metric
    $n_jobs
    $progress

    Returns
    -------
    ndarray of shape (n_rows,)
        From 1 to the number of labels.

    Examples
    --------
    >>> X = [[0], [1], [2], [3], [50], [51], [52], [53]]
    >>> lisi(X, [0, 0, 0, 0, 1, 1, 1, 1], perplexity=1.3).round(6).tolist()[:2]
    [1.0, 1.0]
    """
    check_metric(metric)
    parameters.check_non_negative("perplexity", perplexity)
    parameters.check(perplexity >= 1, "perplexity", perplexity, "at least 1")
    with running(parameters.check_jobs(n_jobs), progress):
        if metric == "precomputed" and library_of(X) == "scipy":
            graph, labeling = square_matrix(X, "X"), as_labeling(labels)
            parameters.check_same_length(graph.shape[0], len(labeling))
        else:
            rows, labeling = rows_and_labeling(X, labels, metric)
            _check_enough(len(labeling) - 1 > perplexity, perplexity)
            graph = Graph.found(rows, metric, math.ceil(3 * perplexity) - 1).matrix

        def some(span: slice) -> Array:
            arguments = (labeling.codes, labeling.n_clusters, float(perplexity))
            return kernels.lisi.inverse_simpsons(graph, span, *arguments)

        tasks = spans_by_cost(len(labeling), costs.LISI_ROW(graph.nnz / len(labeling)))
        found = np.concatenate(list(ordered_map(some, tasks, len(tasks))))
    for row in np.flatnonzero(found == kernels.lisi.BAD_DISTANCE)[:1]:
        raise ValueError(f"X contains NaN, infinity or a negative distance, first in row {row}.")
    _check_enough(kernels.lisi.TOO_FEW not in found, perplexity)
    return found.clip(1, labeling.n_clusters)


def _check_enough(has_enough: bool, perplexity: float) -> None:
    if not has_enough:
        raise ValueError(
            f"A perplexity of {perplexity:g} needs every row to have more neighbours than that. "
            "Lower it to a third of the neighbours, or give more of them."
        )


@documented
def modularity_score(graph: MatrixLike, labels: LabelsLike, *, resolution: float = 1.0) -> float:
    """The share of edge weight within clusters, less its share by chance (Newman, 2004).

    Parameters
    ----------
    $graph
    $labels
    resolution : float, default=1.0
        The weight of the share by chance. Above 1 it favours smaller clusters.

    Returns
    -------
    float
        From -0.5 to 1 at a resolution of 1; higher is better. One cluster scores 0.

    Examples
    --------
    >>> modularity_score(neighbors([[0], [1], [10], [11]], 1), [0, 0, 1, 1])
    0.5
    """
    parameters.check_non_negative("resolution", resolution)
    given, labeling = Graph.given(graph), as_labeling(labels)
    parameters.check_same_length(len(given), len(labeling))
    return modularity(given, labeling, resolution)
