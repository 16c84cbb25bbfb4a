"""Each cluster's minimum spanning tree under mutual reach.

The reach of two rows is the largest of their distance and their core distances. Edges are ranked by
reach, then by their lesser core distance, then by their rows, so each tree is unique.
"""

import itertools
from typing import NamedTuple

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances.points import Points
from fastclust._execution import costs
from fastclust._execution.threads import map_long_tasks, task_seconds
from fastclust._geometry.dbcv.cores import Clusters, blocks_within
from fastclust._types import Array


class Edges(NamedTuple):
    """The ends are positions in `Clusters.rows`."""

    firsts: Array
    seconds: Array
    reaches: Array


def spanning_trees(points: Points, clusters: Clusters, cores: Array) -> Edges:
    if points.coordinates is None:
        parts = _boruvka(points, clusters, cores)
    else:
        parts = _prim(points.coordinates, points.pair_seconds, clusters, cores)
    return Edges(*map(np.concatenate, zip(*parts, strict=True)))


def _prim(coordinates: Array, pair_seconds: float, clusters: Clusters, cores: Array) -> list[Edges]:
    """Each task grows the trees of a run of clusters."""
    elapsed = np.cumsum((clusters.sizes + float(costs.LOAD_ROW_PAIRS)) ** 2) * pair_seconds
    task_numbers = elapsed // task_seconds(elapsed[-1])
    cuts = np.flatnonzero(np.diff(task_numbers, prepend=-1, append=-1))

    def grow(run: tuple[int, int], stop: Array) -> Edges:
        edges = clusters.edges[run[0] : run[1] + 1]
        span = slice(edges[0], edges[-1])
        parents, squared_reaches = kernels.spanning_trees.euclidean_trees(
            coordinates[clusters.rows[span]], cores[span], edges - span.start, stop
        )
        children = np.flatnonzero(parents != np.arange(len(parents)))
        reaches = np.sqrt(squared_reaches[children])
        return Edges(children + span.start, parents[children] + span.start, reaches)

    return map_long_tasks(grow, list(itertools.pairwise(cuts.tolist())), "Scoring")


def _boruvka(points: Points, clusters: Clusters, cores: Array) -> list[Edges]:
    """Each round joins every component to its nearest, and needs only blocks of distances."""
    from scipy import sparse

    n_rows = len(cores)
    components = np.arange(n_rows)
    n_components = n_rows
    rounds = []
    while n_components > len(clusters.sizes):
        edges = _shortest_edges(points, clusters, cores, components)
        ends = (components[edges.firsts], components[edges.seconds])
        links = sparse.coo_array((np.ones(len(edges.firsts)), ends), (n_components,) * 2)
        n_components, joined = sparse.csgraph.connected_components(links, directed=False)
        components = joined[components].astype(np.int64)
        rounds.append(edges)
    return rounds


def _shortest_edges(points: Points, clusters: Clusters, cores: Array, components: Array) -> Edges:
    """The first-ranked edge out of each component."""
    n_rows = len(cores)
    reaches = np.full(n_rows, np.inf)
    lesser_cores = np.full(n_rows, -np.inf)  # so that no infinite distance ranks before it
    partners = np.zeros(n_rows, np.int64)
    for low, high, distances in blocks_within(points, clusters, elsewhere=np.inf):
        kernels.spanning_trees.offer_edges(
            distances, low.start, high.start, cores, components, reaches, lesser_cores, partners
        )
    rows = np.flatnonzero(reaches < np.inf)
    firsts = np.minimum(rows, partners[rows])
    seconds = np.maximum(rows, partners[rows])
    ranked = np.lexsort((seconds, firsts, lesser_cores[rows], reaches[rows]))
    best = ranked[np.unique(components[rows[ranked]], return_index=True)[1]]
    # Two components may choose the same edge.
    best = best[np.unique(firsts[best] * n_rows + seconds[best], return_index=True)[1]]
    return Edges(firsts[best], seconds[best], reaches[rows[best]])
