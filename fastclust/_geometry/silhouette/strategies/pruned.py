"""Exact Euclidean silhouettes from only the pairs that bounds cannot rule out."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence

import numpy as np

from fastclust._distances.space import Kind, Space
from fastclust._execution import costs
from fastclust._execution.rows import Work
from fastclust._geometry.silhouette.bounds import (
    SLACK,
    Bounds,
    Candidates,
    Probe,
    centre_seconds,
    floor_seconds,
)
from fastclust._geometry.silhouette.cluster_sums import ClusterSums
from fastclust._geometry.silhouette.plan import Plan, Request
from fastclust._geometry.silhouette.widths import Members, Tally, Widths
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array

# Candidates held at once, so that memory never grows as n x k.
_MOST_CANDIDATES = 2**20
# The exact mean to a row's favourite rules out the rest of its candidates.
_SURVIVING_SHARE = 0.7
# Floors are at best about this share of the spreads.
_BEST_FLOOR = 0.9
# Sorting and listing a row costs as much as loading it this many times.
_LOADS_PER_ROW = 9


def plan(space: Space, labelings: Sequence[Labeling], request: Request) -> Plan | None:
    """Try the bounds on a few rows, to see how many clusters they leave."""
    if len(labelings) > 1 or space.kind is not Kind.EUCLIDEAN:
        return None
    labeling = labelings[0]
    least = _least_seconds(space, labeling)
    if least >= request.seconds_to_beat:
        return None
    space = space.for_jobs
    bounds = Bounds.of(space, labeling)
    probe = Probe(space, labeling, bounds)
    extra_seconds = functools.partial(_extra_seconds, space, labeling, probe)

    floors_cost = floor_seconds(space, labeling)
    if extra_seconds(bounds) > 2 * floors_cost:
        at_best = dataclasses.replace(bounds, floors=_BEST_FLOOR * bounds.spreads)
        if least + floors_cost + extra_seconds(at_best) >= request.seconds_to_beat:
            return None
        bounds = bounds.with_floors(space, labeling)
    seconds = least + extra_seconds(bounds)
    per_row = len(probe.candidates(bounds)) / probe.n_rows
    return Plan(seconds, lambda: [_widths(space, labeling, bounds, seconds, per_row, request)])


def _least_seconds(space: Space, labeling: Labeling) -> float:
    """The likely cost if every row needs only its own cluster and one other."""
    n_rows = labeling.n_kept
    counts = labeling.counts.astype(np.float64)
    own_pairs = float((counts * counts).sum()) / 2
    other_pairs = float((counts * (n_rows - counts)).sum()) / (len(counts) - 1)
    pairs = own_pairs + other_pairs + n_rows * _LOADS_PER_ROW * costs.LOAD_ROW_PAIRS
    bounding = n_rows * centre_seconds(space, labeling)
    return costs.PRUNING_START + bounding + pairs * space.measure.pair_seconds


def _extra_seconds(space: Space, labeling: Labeling, probe: Probe, bounds: Bounds) -> float:
    """What the candidates of all rows would add to the least cost."""
    clusters = probe.candidates(bounds)
    pairs = float(labeling.counts[clusters].sum()) + costs.LOAD_ROW_PAIRS * len(clusters)
    seconds = _SURVIVING_SHARE * pairs * space.measure.pair_seconds
    return (seconds + costs.CANDIDATE * len(clusters)) * labeling.n_kept / probe.n_rows


def _widths(
    space: Space,
    labeling: Labeling,
    bounds: Bounds,
    seconds: float,
    candidates_per_row: float,
    request: Request,
) -> Widths:
    sums = ClusterSums(space, labeling, seconds)
    tally = Tally(labeling.codes, labeling.sizes)
    tally.own[labeling.order] = sums.within_clusters()
    for rows, favourites, candidates in _shortlists(space, labeling, bounds, candidates_per_row):
        tally.add_pairs(*sums.to_clusters(rows, favourites))
        is_alive = candidates.squared_bounds <= (tally.nearest[candidates.rows] * SLACK) ** 2
        tally.add_pairs(*sums.to_clusters(candidates.rows[is_alive], candidates.clusters[is_alive]))
    return tally.widths(Members.of(labeling), request.by_row)


def _shortlists(
    space: Space, labeling: Labeling, bounds: Bounds, candidates_per_row: float
) -> Iterator[tuple[Array, Array, Candidates]]:
    """Yield runs of kept rows, with their favourites and their other candidates."""
    work = Work(
        row_seconds=centre_seconds(space, labeling),
        min_rows=costs.TILE_ROWS,
        scratch_per_row=4 * labeling.n_clusters,
        results_per_row=1 + 2 * candidates_per_row,
    )
    start = stop = held = 0
    all_favourites, all_candidates = [], []
    for favourites, candidates in space.rows.map_blocks(
        bounds.shortlist, labeling.codes, work=work
    ):
        all_favourites.append(favourites)
        all_candidates.append(candidates._replace(rows=candidates.rows + np.int64(stop)))
        stop += len(favourites)
        held += len(favourites) + len(candidates.rows)
        if held >= _MOST_CANDIDATES or stop == len(labeling):
            kept = np.flatnonzero(labeling.codes[start:stop] >= 0)
            joined = Candidates(*map(np.concatenate, zip(*all_candidates, strict=True)))
            yield kept + start, np.concatenate(all_favourites)[kept], joined
            start, held = stop, 0
            all_favourites, all_candidates = [], []
