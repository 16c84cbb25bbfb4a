"""A cheap guess at every row's width. It need not be unbiased, but it shows misplaced rows."""

import dataclasses
import functools

import numpy as np

from fastclust._distances.measures import Measure, Mode
from fastclust._distances.space import Space
from fastclust._execution import costs
from fastclust._execution.rows import Block, Work
from fastclust._geometry.silhouette.bounds import Bounds, centre_seconds
from fastclust._geometry.silhouette.widths import Members, Tally
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array
from fastclust._weights import Weights

# Landmarks in all, and the fewest in a cluster: one of them may itself be misplaced.
_LANDMARKS, _FEWEST_LANDMARKS = 512, 4


def from_centres(space: Space, labeling: Labeling, bounds: Bounds) -> Array:
    """For Euclidean rows: the widths if each cluster were a shell at its mean radius."""
    assert bounds.radii is not None
    # The upper bounds use the mean squared radius, which one outlier can swamp.
    shells = dataclasses.replace(bounds, spreads=bounds.radii**2)
    work = Work(centre_seconds(space, labeling), costs.TILE_ROWS, labeling.n_clusters)
    function = functools.partial(_to_shells, shells, labeling.sizes)
    return np.concatenate(list(space.rows.map_blocks(function, Members.of(labeling), work=work)))


def _to_shells(shells: Bounds, sizes: Array, block: Array, members: Members) -> Array:
    means = shells.upper_bounds(shells.distances(block), members.codes)
    tally = Tally(members.codes, sizes)
    tally.own = means.own * sizes[members.codes]
    tally.nearest = means.nearest
    return _widths(tally, members)


def landmark_counts(labeling: Labeling) -> Array:
    return np.minimum(labeling.counts, max(_FEWEST_LANDMARKS, _LANDMARKS // labeling.n_clusters))


def from_landmarks(space: Space, labeling: Labeling, random: np.random.Generator) -> Array:
    """For any metric: the widths if each cluster were only a few of its rows, drawn by weight."""
    counts = landmark_counts(labeling)
    landmarks = drawn_by_weight(space, labeling, counts, random)
    row_seconds = landmarks.n_rows * space.measure.pair_seconds
    row_seconds += labeling.n_clusters * costs.NEAREST_CLUSTER
    holds_distances = space.measure.max_rows < labeling.n_kept
    held = landmarks.n_rows if holds_distances else labeling.n_clusters
    blocks = space.rows.map_blocks(
        functools.partial(_to_landmarks, space.measure, landmarks, counts.astype(np.float64)),
        labeling.codes,
        range(len(labeling)),
        work=Work(row_seconds, costs.TILE_ROWS, held),
    )
    return np.concatenate(list(blocks))


def drawn_by_weight(
    space: Space, labeling: Labeling, counts: Array, random: np.random.Generator
) -> Block:
    """One draw from each equal share of a cluster's weight. A row's weight is its draws."""
    clusters = np.repeat(np.arange(labeling.n_clusters), counts)
    share = np.arange(len(clusters)) - (counts.cumsum() - counts)[clusters]
    marks = clusters + (share + random.random(len(clusters))) / counts[clusters]
    order = labeling.order
    passed = np.cumsum(labeling.weights[order].times(1 / labeling.sizes[labeling.codes[order]]))
    edges = labeling.edges
    drawn = np.searchsorted(passed, marks).clip(edges[clusters], edges[clusters + 1] - 1)
    drawn, draws = np.unique(drawn, return_counts=True)

    numbers = order[drawn]
    block = Block(numbers, labeling.codes[numbers].astype(np.int32), Weights(draws.astype(float)))
    return space.rows.read(block)


def _to_landmarks(
    measure: Measure, landmarks: Block, sizes: Array, block: Array, codes: Array, numbers: range
) -> Array:
    proxies = np.zeros(len(codes), np.float32)
    kept = np.flatnonzero(codes >= 0)
    if len(kept):
        queries = Block(kept + numbers.start).read_from(block, kept)
        sums = measure.sums(Mode.ONE_WAY, landmarks, queries).for_queries
        peers = sizes[codes[kept]] - np.isin(queries.numbers, landmarks.numbers)
        members = Members(codes[kept], Weights(np.ones(len(kept))), Weights(peers))
        proxies[kept] = _widths(Tally(members.codes, sizes).add(sums), members)
    return proxies


def _widths(tally: Tally, members: Members) -> Array:
    """Rows that are left out get 0."""
    samples, _ = tally.widths(members, by_row=True).by_row()
    return np.where(members.codes < 0, 0, samples).astype(np.float32)
