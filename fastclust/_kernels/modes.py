"""Flood a neighbour graph from its densest rows down, and keep the basins that stand apart.

A row's level is its log distance to its neighbours: the lower, the denser. Its slope is one over
the local dimension, which turns a difference of levels into one of log densities.
"""

from typing import NamedTuple

import numpy as np

from fastclust._kernels.compiling import helper, kernel
from fastclust._types import Array, Buffer

# Basins of these dimensions count as wholly thin, and as wholly wide.
_THIN, _WIDE = 1.2, 1.9


class Tree(NamedTuple):
    """A spanning tree, with its edges in order of the level at which they join their rows."""

    firsts: Array
    seconds: Array
    edge_levels: Array
    levels: Array
    slopes: Array


class Rule(NamedTuple):
    """What a basin needs to stand apart. Its depth is its mean log density above the saddle."""

    n_neighbors: int
    fewest_rows: int
    # Standard errors of depth. A thin basin needs more, since one chance gap can cut it.
    thin_z: float
    wide_z: float
    least_depth: float


class _Basins(NamedTuple):
    """A union-find forest. The other arrays hold at its roots."""

    parents: Array
    sizes: Array
    summed_levels: Array
    summed_slopes: Array
    has_modes: Array


def spanning_edges(firsts: Array, seconds: Array, n_rows: int) -> Array:
    """Which of the edges Kruskal's algorithm keeps, if it takes them in this order."""
    is_kept = np.zeros(len(firsts), np.bool_)
    _spanning_edges(firsts, seconds, np.arange(n_rows), is_kept)
    return is_kept


def flood(tree: Tree, rule: Rule) -> tuple[Array, Array]:
    """Each row's mode, as one of its rows, and the depth of each saddle between modes."""
    n_rows = len(tree.levels)
    basins = _Basins(
        parents=np.arange(n_rows),
        sizes=np.ones(n_rows),
        summed_levels=tree.levels.copy(),
        summed_slopes=tree.slopes.copy(),
        has_modes=np.zeros(n_rows, np.bool_),
    )
    modes = np.arange(n_rows)
    depths = np.full(len(tree.firsts), np.nan)
    _flood(tree.firsts, tree.seconds, tree.edge_levels, rule, basins, modes, depths)
    return modes, depths[~np.isnan(depths)]


@helper
def _root(parents: Array, row: int) -> int:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


@kernel
def _spanning_edges(firsts: Array, seconds: Array, parents: Buffer, is_kept: Buffer) -> None:
    for edge in range(len(firsts)):
        a = _root(parents, firsts[edge])
        b = _root(parents, seconds[edge])
        is_kept[edge] = a != b
        parents[b] = a


@helper
def _depth(basins: _Basins, root: int, level: float) -> float:
    return (level * basins.sizes[root] - basins.summed_levels[root]) / basins.summed_slopes[root]


@helper
def _stands_apart(basins: _Basins, root: int, level: float, rule: Rule) -> bool:
    if basins.has_modes[root]:
        return True
    size = basins.sizes[root]
    dimension = size / basins.summed_slopes[root]
    wideness = min(max((dimension - _THIN) / (_WIDE - _THIN), 0.0), 1.0)
    least_z = rule.thin_z + wideness * (rule.wide_z - rule.thin_z)
    standard_error = np.sqrt(1 / rule.n_neighbors + 1 / size)
    least_depth = max(rule.least_depth, least_z * standard_error)
    return size >= rule.fewest_rows and _depth(basins, root, level) > least_depth


@kernel
def _flood(
    firsts: Array,
    seconds: Array,
    edge_levels: Array,
    rule: Rule,
    basins: _Basins,
    modes: Buffer,
    depths: Buffer,
) -> None:
    for edge in range(len(edge_levels)):
        a = _root(basins.parents, firsts[edge])
        b = _root(basins.parents, seconds[edge])
        level = edge_levels[edge]
        if _stands_apart(basins, a, level, rule) and _stands_apart(basins, b, level, rule):
            depths[edge] = min(_depth(basins, a, level), _depth(basins, b, level))
            basins.has_modes[a] = True
        else:
            modes[_root(modes, seconds[edge])] = _root(modes, firsts[edge])
        basins.parents[b] = a
        basins.sizes[a] += basins.sizes[b]
        basins.summed_levels[a] += basins.summed_levels[b]
        basins.summed_slopes[a] += basins.summed_slopes[b]
        basins.has_modes[a] |= basins.has_modes[b]
    for row in range(len(modes)):
        modes[row] = _root(modes, row)
