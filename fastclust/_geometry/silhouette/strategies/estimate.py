"""An estimate with 95% intervals. Every row gets a proxy, and a sample corrects their means."""

import functools
from collections.abc import Sequence

import numpy as np

from fastclust import _kernels as kernels
from fastclust._distances.space import Kind, Space
from fastclust._execution import costs
from fastclust._execution.rows import Block, Work
from fastclust._geometry.silhouette import all_pairs, bounds, proxies
from fastclust._geometry.silhouette.bounds import Bounds
from fastclust._geometry.silhouette.plan import Plan, Request
from fastclust._geometry.silhouette.sampling import FEWEST_DRAWS, ExactWidths, Strata
from fastclust._geometry.silhouette.widths import Members, Tally, Widths
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array
from fastclust._weights import Weights

FEWEST_ROWS = 4000
_FIRST_SAMPLE = 400
# The rows that a call usually samples, besides the few for each cluster.
_USUAL_SAMPLE = 1200
# Distances to centres that are held at once.
_HELD_DISTANCES = 2**20
# With more candidates for each sampled row, the bounds do not pay for their lists.
_MOST_CANDIDATES = 32


def plan(space: Space, labelings: Sequence[Labeling], request: Request) -> Plan | None:
    labeling = labelings[0]
    tol = request.tol
    if tol is None or len(labelings) > 1 or labeling.n_kept < FEWEST_ROWS:
        return None
    n_sampled = _USUAL_SAMPLE + FEWEST_DRAWS * labeling.n_clusters
    if space.kind in (Kind.SQUARED, Kind.PRECOMPUTED) or n_sampled > _most_sampled(labeling):
        return None
    seconds = _seconds(space, labeling, n_sampled)
    return Plan(seconds, lambda: [_widths(space, labeling, tol, request.seed)])


def _most_sampled(labeling: Labeling) -> float:
    """A sampled row costs twice what it does in the exact sweep, which measures pairs once."""
    return labeling.n_kept / 3


def _seconds(space: Space, labeling: Labeling, n_sampled: int) -> float:
    n_rows, n_clusters = labeling.n_kept, labeling.n_clusters
    pair_seconds = space.measure.pair_seconds
    if space.kind is not Kind.EUCLIDEAN:
        pairs_per_row = int(proxies.landmark_counts(labeling).sum()) + n_sampled
        return n_rows * (pairs_per_row * pair_seconds + n_clusters * costs.NEAREST_CLUSTER)
    # A sampled row usually needs its own cluster and two others.
    sampled_pairs = n_sampled * n_rows * min(1, 3 / n_clusters)
    shapes = bounds.floor_seconds(space, labeling)
    return shapes + n_rows * bounds.centre_seconds(space, labeling) + sampled_pairs * pair_seconds


def _widths(space: Space, labeling: Labeling, tol: float, seed: int) -> Widths | None:
    """Returns None where the exact score is the cheaper way to meet `tol`."""
    random = np.random.default_rng(seed)
    exact: ExactWidths
    if space.kind is Kind.EUCLIDEAN:
        shapes = Bounds.of(space, labeling).with_floors(space, labeling)
        strata = Strata(labeling, proxies.from_centres(space, labeling, shapes))
        exact = functools.partial(_against_candidates, space, labeling, shapes)
    else:
        strata = Strata(labeling, proxies.from_landmarks(space, labeling, random))
        exact = functools.partial(_against_all, space, labeling)

    draws = np.ceil(_FIRST_SAMPLE * strata.shares).clip(FEWEST_DRAWS).astype(np.int64)
    # A first sample that only just meets `tol` may have been lucky, so it only sizes the next.
    acceptable = tol / 2
    while np.minimum(draws, strata.counts).sum() <= _most_sampled(labeling):
        widths, variances = strata.sample(draws, exact, random)
        if widths.margins.score <= acceptable:
            return widths
        growth = 1 if widths.margins.score <= tol else 1.3
        draws = np.maximum(_neyman_draws(strata.shares, variances, tol), np.ceil(draws * growth))
        draws = np.minimum(draws, strata.counts).astype(np.int64)
        acceptable = tol
    return None


def _neyman_draws(shares: Array, variances: Array, tol: float) -> Array:
    """The draws for each stratum that should meet `tol` with a fifth to spare."""
    weights = shares * np.sqrt(variances + 1e-300)
    for_variance = min(2 * weights.sum() / (0.8 * tol), 1e9) ** 2
    total = max(for_variance, min(0.5 / tol, 1e18))  # rare errors need rows too
    return np.ceil(total * weights / weights.sum())


def _against_all(space: Space, labeling: Labeling, rows: Array) -> Widths:
    members = Members.of(labeling)[rows]
    queries = Block(rows, members.codes.astype(np.int32))
    tally = all_pairs.tally(space, labeling, all_pairs.sorted_block(labeling), queries)
    return tally.widths(members, by_row=True)


def _against_candidates(space: Space, labeling: Labeling, shapes: Bounds, rows: Array) -> Widths:
    """Measure a few rows against the clusters that can matter, in one pass over X."""
    points = space.rows.take(rows)
    members = Members.of(labeling)[rows]
    wanted = _wanted_sums(shapes, points, members.codes)
    if wanted is None:
        return _against_all(space, labeling, rows)
    asking, clusters = wanted
    edges = np.searchsorted(clusters, np.arange(labeling.n_clusters + 1))

    pairs_per_row = 2 * costs.LOAD_ROW_PAIRS + labeling.counts[clusters].sum() / labeling.n_kept
    min_rows = min(256 * labeling.n_clusters, 2**21 // points.shape[1])
    sums = space.rows.reduce_blocks(
        functools.partial(_sum_to_block, space.scale, points, asking, edges),
        np.add,
        labeling.codes,
        labeling.weights,
        work=Work(pairs_per_row * space.measure.pair_seconds, min_rows),
    )
    tally = Tally(members.codes, labeling.sizes)
    is_own = clusters == members.codes[asking]
    tally.own[asking[is_own]] = sums[is_own]
    tally.add_pairs(asking[~is_own], clusters[~is_own], sums[~is_own])
    return tally.widths(members, by_row=True)


def _wanted_sums(shapes: Bounds, points: Array, codes: Array) -> tuple[Array, Array] | None:
    """Pairs of a point and a cluster, sorted by cluster, or None if there are too many."""
    asking, clusters = [np.arange(len(codes))], [codes]
    step = max(1, _HELD_DISTANCES // len(shapes.centres))
    for start in range(0, len(codes), step):
        run = slice(start, start + step)
        favourites, candidates = shapes.shortlist(points[run], codes[run])
        if len(candidates.rows) > _MOST_CANDIDATES * len(favourites):
            return None
        asking += [np.arange(len(favourites)) + start, candidates.rows + start]
        clusters += [favourites, candidates.clusters]
    order = np.argsort(np.concatenate(clusters), kind="stable")
    return np.concatenate(asking)[order], np.concatenate(clusters)[order]


def _sum_to_block(
    scale: float,
    points: Array,
    asking: Array,
    edges: Array,
    block: Array,
    codes: Array,
    weights: Weights,
) -> Array:
    """Sum from points[asking[edges[c]:edges[c + 1]]] to the block's rows in each cluster c."""
    lanes = bounds.by_cluster(block, scale, codes, weights)
    lane_edges = np.searchsorted(lanes.clusters, np.arange(len(edges)))
    rectangles = kernels.pair_sums.rectangles(
        len(edges) - 1,
        mode=kernels.pair_sums.ONE_WAY,
        lane_start=lane_edges[:-1],
        lane_stop=lane_edges[1:],
        query_start=edges[:-1],
        query_stop=edges[1:],
        query_sums_at=edges[:-1],
    )
    queries = kernels.strips.scaled_rows(points, asking, scale)
    asked_for = rectangles[edges[:-1] < edges[1:]]
    return kernels.pair_sums.sum_rectangles(lanes, queries, asked_for, None, len(asking))
