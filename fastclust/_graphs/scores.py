"""Scores of a graph and a labeling. Rows that it leaves out are dropped, with their edges."""

import numpy as np

from fastclust._graphs.graph import Graph
from fastclust._inputs.labeling import DegenerateError, Labeling
from fastclust._types import Array

_NO_EDGES = "the graph has no edge between the rows that are scored"


def _clusters_at_ends(graph: Graph, labeling: Labeling) -> tuple[Array, Array]:
    """Each edge's cluster at its start, or -1 if either end is left out, and at its end."""
    starts, ends = labeling.codes[graph.sources], labeling.codes[graph.matrix.indices]
    return np.where(ends < 0, -1, starts), ends


def neighbor_purity(graph: Graph, labeling: Labeling) -> float:
    graph = graph.without_loops
    starts, ends = _clusters_at_ends(graph, labeling)
    n_neighbors = np.bincount(graph.sources[starts >= 0], minlength=len(graph))
    n_alike = np.bincount(graph.sources[(starts >= 0) & (starts == ends)], minlength=len(graph))
    if not n_neighbors.any():
        raise DegenerateError(_NO_EDGES)
    return float((n_alike[n_neighbors > 0] / n_neighbors[n_neighbors > 0]).mean())


def graph_connectivity(graph: Graph, labeling: Labeling) -> float:
    from scipy.sparse.csgraph import connected_components

    if not labeling.n_clusters:
        raise DegenerateError(labeling.degeneracy)
    starts, ends = _clusters_at_ends(graph, labeling)
    within = graph.with_edges((starts == ends) & (starts >= 0))
    _, parts = connected_components(within.matrix, directed=False)
    part_sizes = np.bincount(parts)[parts[labeling.order]]
    largest = np.maximum.reduceat(part_sizes, labeling.edges[:-1])
    return float((largest / labeling.counts).mean())


def modularity(graph: Graph, labeling: Labeling, resolution: float = 1.0) -> float:
    graph = graph.undirected
    starts, ends = _clusters_at_ends(graph, labeling)
    weights = np.where(starts < 0, 0, graph.matrix.data)
    if not weights.any():
        raise DegenerateError(_NO_EDGES)
    weights /= weights.max()
    weights /= weights.sum()
    degrees = np.bincount(starts + 1, weights)
    return float(weights[starts == ends].sum() - resolution * np.square(degrees).sum())
