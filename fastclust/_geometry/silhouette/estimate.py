"""An unbiased estimate of the mean silhouette, with a 95% interval.

Every row gets a cheap proxy. Sampled rows are scored exactly against all rows, and their mean
difference from the proxy corrects its mean. Strata are clusters, split by the proxy's value.
"""

import functools
import math
from collections.abc import Callable

import numpy as np

from fastclust import _kernels as kernels
from fastclust._geometry.silhouette import sweep
from fastclust._geometry.silhouette.bounds import Bounds, by_cluster
from fastclust._geometry.silhouette.spaces import Kind, Space
from fastclust._geometry.silhouette.widths import Members, Tally, Widths
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array

FEWEST_ROWS = 4000
_PILOT_ROWS = 400
# A little over the normal 1.96, since the variance is itself an estimate.
_Z = 2.05
_MOST_CLASSES, _BINS = 64, 20


def widths(space: Space, labeling: Labeling, tol: float, seed: int) -> Widths | None:
    """Returns None where the exact score is the cheaper way to meet `tol`."""
    if space.kind is Kind.EUCLIDEAN and labeling.n_clusters < labeling.n_kept / 100:
        bounds = Bounds.of(space, labeling).with_floors(space, labeling)
        strata = _Strata(labeling, _proxies(space, labeling, bounds))
        tally_of = functools.partial(_pruned_tally, space, labeling, bounds)
    else:
        strata = _Strata(labeling, np.zeros(len(labeling.codes), np.float32))
        tally_of = functools.partial(sweep.tally_of, space, labeling)
    random, shares = np.random.default_rng(seed), strata.shares
    # A sampled row costs twice what it does in the exact sweep, which measures pairs once.
    budget = labeling.n_kept / 3

    draws, is_pilot = np.ceil(_PILOT_ROWS * shares).clip(4), True
    while (budget := budget - draws.sum()) > 0:
        found, variances = strata.sample(draws.astype(np.int64), tally_of, random)
        # A stratum that looked calm may hide rare large errors: lend it some pooled variance.
        cautious = variances + (shares * np.sqrt(variances)).sum() ** 2 / 4 + 1e-300
        margin, wide = (
            _Z * math.sqrt((shares**2 * v / draws).sum()) for v in (variances, cautious)
        )
        # The pilot only sizes the sample, so that its luck cannot bias the estimate.
        if not is_pilot and margin <= tol:
            found.margin = min(wide, tol)
            return found
        weights, is_pilot = shares * np.sqrt(cautious), False  # Neyman's allocation
        needed = 1.25 * min(_Z * weights.sum() / tol, 1e9) ** 2
        draws = np.maximum(np.ceil(needed * weights / weights.sum()), draws)
    return None


class _Strata:
    def __init__(self, labeling: Labeling, proxies: Array) -> None:
        self._labeling, self._proxies = labeling, proxies
        n_clusters = labeling.n_clusters
        classes = np.arange(n_clusters)
        if n_clusters > _MOST_CLASSES:  # clusters of like size then share their strata
            classes = np.log2(labeling.counts).astype(np.int64)
        firsts = np.append(1 + classes * _BINS, 0).astype(np.int16)  # rows left out: stratum 0
        self._of_row = np.empty(len(proxies), np.int16)
        self._sizes = np.zeros(1 + _MOST_CLASSES * _BINS)
        self._proxy_totals = np.zeros(n_clusters)
        for span in (slice(start, start + 2**18) for start in range(0, len(proxies), 2**18)):
            codes, values, weights = labeling.codes[span], proxies[span], labeling.weights[span]
            bins = ((values + 1) * (_BINS / 2)).astype(np.int16).clip(0, _BINS - 1)
            strata = self._of_row[span] = firsts[codes] + bins * (codes >= 0)
            self._sizes += np.bincount(strata, weights if len(weights) else None, len(self._sizes))
            weighted = values * weights if len(weights) else values
            self._proxy_totals += np.bincount(codes + 1, weighted, n_clusters + 1)[1:]
        self._used = np.flatnonzero(self._sizes[1:]) + 1
        self.shares: Array = self._sizes[self._used] / self._sizes[1:].sum()

    def sample(
        self, draws: Array, tally_of: Callable[[Array], Tally], random: np.random.Generator
    ) -> tuple[Widths, Array]:
        """Draw rows by weight, with replacement. Returns the estimate and each variance."""
        stratum = np.repeat(np.arange(len(draws)), draws)
        rows = self._draw(self._used[stratum], random)
        distinct, places = np.unique(rows, return_inverse=True)
        exact = tally_of(distinct).widths(keep=True)
        assert exact.samples is not None
        errors = exact.samples[places] - self._proxies[rows]
        means = np.bincount(stratum, errors) / draws
        variances = np.bincount(stratum, (errors - means[stratum]) ** 2) / (draws - 1)
        stands_for = (self._sizes[self._used] / draws)[stratum]
        codes, n_clusters = self._labeling.codes[rows], self._labeling.n_clusters
        totals = self._proxy_totals + np.bincount(codes, errors * stands_for, n_clusters)
        return Widths(totals, exact.least), variances

    def _draw(self, strata: Array, random: np.random.Generator) -> Array:
        """A row for each of the sorted strata."""
        marks = random.random(len(strata)) * self._sizes[strata] * (1 - 1e-9)
        marks = marks[np.lexsort((marks, strata))]
        ends = np.bincount(strata, minlength=len(self._sizes)).cumsum()
        marks = np.insert(marks, ends, np.inf)
        cursors = np.append(0, ends[:-1]) + np.arange(len(ends))
        rows, passed = np.empty(len(marks), np.int64), np.zeros(len(ends))
        kernels.labels.locate(self._of_row, self._labeling.weights, marks, cursors, passed, rows)
        return rows[np.isfinite(marks)]


def _proxies(space: Space, labeling: Labeling, bounds: Bounds) -> Array:
    blocks = space.rows.map_blocks(
        functools.partial(_block_proxies, bounds, labeling.sizes),
        Members.of(labeling),
        row_seconds=(labeling.n_clusters + 100) * space.summer.pair_seconds + 2e-8,
        min_rows=96,
        row_width=labeling.n_clusters,
    )
    return np.concatenate(list(blocks))


def _block_proxies(bounds: Bounds, sizes: Array, block: Array, members: Members) -> Array:
    """The widths that the upper bounds would give."""
    guess, tally = bounds.guess(bounds.distances(block), members.codes), Tally(members, sizes)
    tally.own, tally.nearest = guess.own * sizes[members.codes], guess.nearest
    return np.where(members.codes < 0, 0, tally.widths(keep=True).samples).astype(np.float32)  # type: ignore[arg-type]


def _pruned_tally(space: Space, labeling: Labeling, bounds: Bounds, rows: Array) -> Tally:
    """Measure a few rows against the clusters that can matter, in one pass over X."""
    points, members = space.rows.take(rows), Members.of(labeling)[rows]
    asking, clusters, step = [], [], max(1, 2**20 // labeling.n_clusters)
    for start in range(0, len(rows), step):
        codes = members.codes[start : start + step]
        guess, candidates = bounds.survey(points[start : start + step], codes)
        asking += [np.arange(len(codes)) + start] * 2 + [candidates.rows + start]
        clusters += [codes, guess.favourites, candidates.clusters]
    order = np.argsort(np.concatenate(clusters), kind="stable")
    row, cluster = np.concatenate(asking)[order], np.concatenate(clusters)[order]
    edges = np.searchsorted(cluster, np.arange(labeling.n_clusters + 1))

    pairs_per_row = 100 + labeling.counts[cluster].sum() / labeling.n_kept
    blocks = space.rows.map_blocks(
        functools.partial(_sum_requests, space.scale, points, row, edges),
        labeling.codes,
        labeling.weights,
        row_seconds=pairs_per_row * space.summer.pair_seconds,
        min_rows=min(256 * labeling.n_clusters, 2**21 // points.shape[1]),
    )
    sums, is_own = sum(blocks, np.zeros(len(row))), cluster == members.codes[row]
    tally = Tally(members, labeling.sizes)
    tally.own[row[is_own]] = sums[is_own]
    tally.add_pairs(row[~is_own], cluster[~is_own], sums[~is_own])
    return tally


def _sum_requests(
    scale: float,
    points: Array,
    asking: Array,
    edges: Array,
    block: Array,
    codes: Array,
    weights: Array,
) -> Array:
    """Sum from points[asking[edges[c]:edges[c + 1]]] to the block's rows in each cluster c."""
    lanes = by_cluster(block, scale, codes, weights)
    starts = np.searchsorted(lanes.cells, np.arange(len(edges)))
    one_way = np.full(len(edges) - 1, -1)
    rectangles = np.stack([starts[:-1], starts[1:], edges[:-1], edges[1:], edges[:-1], one_way], 1)
    queries = kernels.strips.side(points, asking, scale)
    wanted = rectangles[edges[:-1] < edges[1:]]
    return kernels.pair_sums.sum_rectangles(lanes, queries, wanted, None, len(asking))
