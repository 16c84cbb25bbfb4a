"""Counts, ratings and rounded numbers. Their ties are no clusters, so they are spread out."""

import numpy as np

from fastclust._types import Array

# The log ratio of gaps that are alike. Among random values, a third have such a neighbour.
_ALIKE = 0.4
# A column with no tie among this many rows has too few to matter.
_PROBED_ROWS = 300
# Repeated rows are natural where chance would give a row this many twins.
_CROWDED = 0.01


def stepped_columns(values: Array, is_repeated: bool) -> list[int]:
    """The columns whose values come in regular steps, and tie."""
    has_ties = (np.diff(np.sort(values[:_PROBED_ROWS], axis=0), axis=0) == 0).any(axis=0)
    tied = np.flatnonzero(has_ties | is_repeated).tolist()
    return [j for j in tied if _are_regular(np.diff(np.unique(values[:, j])))]


def _are_regular(gaps: Array) -> bool:
    """Whether most gaps are like one beside them, as on a log scale, or are the same least gap."""
    if len(gaps) < 2:
        return len(gaps) == 1
    are_alike = abs(np.diff(np.log(gaps))) < _ALIKE
    is_like_another = np.append(are_alike, False) | np.append(False, are_alike)
    is_least = gaps < 1.01 * gaps.min()
    return bool((is_like_another | (is_least & (is_least.sum() > 1))).mean() > 0.5)


def is_crowded(values: Array, counts: Array, stepped: list[int]) -> bool:
    """Whether distinct rows, with these counts, repeat because their columns allow few others."""
    if len(stepped) < np.count_nonzero(np.ptp(values, axis=0)):
        return False
    twins = float(counts.sum())
    for j in stepped:
        shares = np.bincount(np.unique(values[:, j], return_inverse=True)[1], counts) / counts.sum()
        twins *= (shares**2).sum()
    return twins > _CROWDED


def spread(column: Array, random: np.random.Generator) -> Array:
    """Move each tied value up to halfway to the next, but not across a gap of several steps."""
    distinct, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
    gaps = np.diff(distinct)
    if not len(gaps):
        return column
    below = np.append(gaps[:2].min(), gaps)
    above = np.append(gaps, gaps[-2:].min())
    widest = 2 * np.minimum(below, above)
    low = -np.minimum(below, widest) / 2
    high = np.minimum(above, widest) / 2
    return column + random.uniform(low[codes], high[codes]) * (counts[codes] > 1)


def coded_columns(values: Array) -> list[int]:
    """Those in which one value has a tenth of the rows."""
    ordered = np.sort(values[:: 1 + len(values) // 500], axis=0)
    reach = len(ordered) // 10 + 1
    return np.flatnonzero((ordered[reach:] == ordered[:-reach]).any(axis=0)).tolist()
