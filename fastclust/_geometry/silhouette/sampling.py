"""Correct the proxies' means from a stratified sample of exact widths, and give 95% intervals.

A stratum is the rows of one cluster whose proxies lie in one band. Misplaced rows, however rare,
thus have strata of their own, and are sure to be sampled.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fastclust import _kernels as kernels
from fastclust._geometry.silhouette.widths import Margins, Widths
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array

_FEWEST_ROWS = 4000
_FEWEST_DRAWS = 3
_FIRST_SAMPLE = 400
# The rows that a call usually samples, besides the few for each cluster.
_USUAL_SAMPLE = 1200
# Bands are this wide, or several times that in a cluster too small to sample so many.
_BAND = 0.1
_ROWS_PER_BAND = 200
_CHUNK_ROWS = 2**18

# It gives the exact widths of the rows with these rising numbers.
ExactWidths = Callable[[Array], Widths]


def usual_rows(labeling: Labeling) -> int:
    return _USUAL_SAMPLE + _FEWEST_DRAWS * labeling.n_clusters


def most_rows(labeling: Labeling) -> float:
    """A sampled row costs twice what it does in the exact sweep, which measures pairs once."""
    return labeling.n_kept / 3


def can_sample(labeling: Labeling) -> bool:
    return labeling.n_kept >= _FEWEST_ROWS and usual_rows(labeling) <= most_rows(labeling)


def corrected(
    labeling: Labeling, proxies: Array, exact: ExactWidths, tol: float, random: np.random.Generator
) -> Widths | None:
    """Returns None where the exact score is the cheaper way to meet `tol`."""
    strata = Strata(labeling, proxies)
    draws = np.ceil(_FIRST_SAMPLE * strata.shares).clip(_FEWEST_DRAWS).astype(np.int64)
    # A first sample that only just meets `tol` may have been lucky, so it only sizes the next.
    acceptable = tol / 2
    while np.minimum(draws, strata.counts).sum() <= most_rows(labeling):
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


class Sample(NamedTuple):
    widths: Widths
    # The variance of a row's error in each stratum, taken with caution.
    variances: Array


class Strata:
    def __init__(self, labeling: Labeling, proxies: Array) -> None:
        self._labeling = labeling
        self._proxies = proxies
        self._proxy_totals = np.zeros(labeling.n_clusters)
        chunks = [slice(at, at + _CHUNK_ROWS) for at in range(0, len(proxies), _CHUNK_ROWS)]
        for chunk in chunks:
            weighted = labeling.weights[chunk].times(proxies[chunk])
            totals = np.bincount(labeling.codes[chunk] + 1, weighted, labeling.n_clusters + 1)
            self._proxy_totals += totals[1:]

        # A cluster has a band about its mean proxy and, on either side, `reaches` more.
        reaches = (labeling.counts // (2 * _ROWS_PER_BAND)).clip(1, round(2 / _BAND))
        band_widths = np.maximum(_BAND, 0.6 / reaches).astype(np.float32)
        means = (self._proxy_totals / labeling.sizes).astype(np.float32)
        n_bands = 2 * reaches + 1
        middles = n_bands.cumsum() - reaches  # stratum 0 is for the rows left out
        n_strata = int(n_bands.sum()) + 1
        self._of_row = np.empty(len(proxies), np.int32)
        counts = np.zeros(n_strata, np.int64)
        self._all_sizes = np.zeros(n_strata)
        kernels.strata.assign(
            labeling.codes,
            labeling.weights.values,
            proxies,
            kernels.strata.Bands(means, band_widths, reaches, middles),
            self._of_row,
            counts,
            self._all_sizes,
        )
        self._used = np.flatnonzero(counts[1:]) + 1
        self._clusters = np.repeat(np.arange(labeling.n_clusters), n_bands)[self._used - 1]
        self._sizes = self._all_sizes[self._used]
        self.counts: Array = counts[self._used]
        self.shares: Array = self._sizes / self._sizes.sum()

    def sample(self, draws: Array, exact: ExactWidths, random: np.random.Generator) -> Sample:
        """Draw rows by weight, with replacement. A stratum with no more rows is taken whole."""
        is_whole = draws >= self.counts
        drawn_strata = np.repeat(np.arange(len(draws)), np.where(is_whole, 0, draws))
        drawn = self._draw(self._used[drawn_strata], random)
        whole = self._rows_of(self._used[is_whole])
        rows = np.concatenate([drawn, whole])
        strata = np.searchsorted(self._used, self._of_row[rows])
        stands_for = np.concatenate(
            [
                (self._sizes / draws)[drawn_strata],
                self._labeling.weights[whole].as_array(len(whole)),
            ]
        )

        distinct, places = np.unique(rows, return_inverse=True)
        measured = exact(distinct)
        errors = measured.by_row()[0][places] - self._proxies[rows]
        corrections = np.bincount(strata, errors * stands_for)
        totals = self._proxy_totals + np.bincount(self._clusters, corrections)

        n_seen = np.bincount(strata)
        gaps = errors - (corrections / self._sizes)[strata]
        variances = np.bincount(strata, gaps**2) / np.maximum(n_seen - 1, 1)
        # A stratum that looked calm may hide rare large errors: lend it some of the others'.
        variances += (self.shares * variances).sum() / 4
        margins = self._margins(np.where(is_whole, 0, variances / n_seen), n_seen)
        return Sample(Widths(totals, measured.least, margins=margins), variances)

    def _margins(self, variances_of_means: Array, n_seen: Array) -> Margins:
        def margins(shares: Array, groups: Array) -> Array:
            terms = shares**2 * variances_of_means
            variance = np.bincount(groups, terms)
            # Satterthwaite's degrees of freedom.
            doubt = np.bincount(groups, terms**2 / np.maximum(n_seen - 1, 1))
            freedom = np.maximum(variance**2 / np.maximum(doubt, 1e-300), 1)
            # A sample of m rows can miss a kind of row that is one in m, and a band off.
            unseen = _BAND / np.bincount(groups, n_seen)
            return _student(freedom) * np.sqrt(variance) + unseen

        everything = np.zeros(len(n_seen), np.intp)
        of_cluster = self._sizes / self._labeling.sizes[self._clusters]
        return Margins(
            score=float(margins(self.shares, everything)[0]),
            macro_score=float(margins(of_cluster / self._labeling.n_clusters, everything)[0]),
            by_cluster=margins(of_cluster, self._clusters),
        )

    def _rows_of(self, strata: Array) -> Array:
        if not len(strata):
            return strata
        is_wanted = np.zeros(len(self._all_sizes), np.bool_)
        is_wanted[strata] = True
        return np.flatnonzero(is_wanted[self._of_row])

    def _draw(self, strata: Array, random: np.random.Generator) -> Array:
        """A row for each of the sorted strata."""
        marks = random.random(len(strata)) * self._all_sizes[strata] * (1 - 1e-9)
        marks = marks[np.lexsort((marks, strata))]
        ends = np.bincount(strata, minlength=len(self._all_sizes)).cumsum()
        marks = np.insert(marks, ends, np.inf)
        cursors = np.append(0, ends[:-1]) + np.arange(len(ends))
        rows = np.empty(len(marks), np.int64)
        weights = self._labeling.weights.values
        kernels.strata.locate(self._of_row, weights, marks, cursors, np.zeros(len(ends)), rows)
        return rows[np.isfinite(marks)]


def _student(freedom: Array) -> Array:
    """The 97.5th percentile of Student's t, to within 1% from two degrees of freedom up."""
    return 1.96 + 2.37 / freedom + 2.82 / freedom**2 + 3.6 / freedom**3
