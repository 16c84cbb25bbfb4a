"""An estimate where the clusters are too many to visit: the exact widths of some random rows.

It gives the score and the macro score, but no cluster's own.
"""

import math
from collections.abc import Sequence

import numpy as np

from fastclust._distances.space import Kind, Space
from fastclust._geometry.silhouette import all_pairs, sampling
from fastclust._geometry.silhouette.chosen_rows import exact_widths
from fastclust._geometry.silhouette.plan import Plan, Request
from fastclust._geometry.silhouette.strategies import closed_form
from fastclust._geometry.silhouette.widths import Margins, Widths
from fastclust._inputs.labeling import Labeling
from fastclust._types import Array

FEWEST_CLUSTERS = 5000
_USUAL_DEVIATION = 0.15
# A sample of m rows can miss a kind of row that is three in m, and it may be a whole unit off.
_UNSEEN = 3.0


def plan(space: Space, labelings: Sequence[Labeling], request: Request) -> Plan | None:
    labeling = labelings[0]
    tol = request.tol
    if tol is None or request.row_tol or len(labelings) > 1 or space.kind is Kind.PRECOMPUTED:
        return None
    n_sampled = _rows_needed(_USUAL_DEVIATION, tol)
    if labeling.n_clusters < FEWEST_CLUSTERS or n_sampled > sampling.most_rows(labeling):
        return None
    if space.kind is Kind.SQUARED:
        row_seconds = closed_form.row_seconds(space.rows, labelings)
    else:
        row_seconds = labeling.n_kept * all_pairs.pair_seconds(space, labeling)
    return Plan(n_sampled * row_seconds, lambda: [_widths(space, labeling, tol, request.seed)])


def _margin(deviation: float, n_rows: int) -> float:
    return 1.96 * deviation / math.sqrt(n_rows) + _UNSEEN / n_rows


def _rows_needed(deviation: float, tol: float) -> int:
    """The inverse of `_margin`, with a tenth to spare."""
    half = 0.98 * deviation
    return math.ceil(1.1 * min((half + math.sqrt(half**2 + _UNSEEN * tol)) / tol, 1e9) ** 2) + 100


def _widths(space: Space, labeling: Labeling, tol: float, seed: int) -> Widths | None:
    random = np.random.default_rng(seed)
    kept = labeling.order
    weights = labeling.weights[kept].as_array(len(kept))
    in_score = weights / labeling.sizes.sum()
    in_macro = weights / labeling.sizes[labeling.codes[kept]] / labeling.n_clusters
    chances = (in_score + in_macro) / 2

    drawn, samples, least = np.empty(0, np.int64), np.empty(0), math.inf
    n_sampled = _rows_needed(_USUAL_DEVIATION / 2, tol)
    while n_sampled <= sampling.most_rows(labeling):
        more = random.choice(len(kept), n_sampled - len(drawn), p=chances)
        rows, places = np.unique(kept[more], return_inverse=True)
        if space.kind is Kind.SQUARED:
            measured = closed_form.widths_of(space, labeling, rows)
        else:
            measured = exact_widths(space, labeling, None, rows)
        drawn = np.append(drawn, more)
        samples = np.append(samples, measured.by_row()[0][places])
        least = min(least, measured.least)

        score, deviation = _mean_and_deviation(samples, in_score[drawn] / chances[drawn])
        if (margin := _margin(deviation, n_sampled)) <= tol:
            macro, deviation = _mean_and_deviation(samples, in_macro[drawn] / chances[drawn])
            margins = Margins(margin, _margin(deviation, n_sampled), 2.0)
            unknown = np.full(labeling.n_clusters, np.nan)
            return Widths(unknown, least, margins=margins, scores=(score, macro))
        n_sampled = _rows_needed(deviation, tol)
    return None


def _mean_and_deviation(samples: Array, weights: Array) -> tuple[float, float]:
    mean = float(np.average(samples, weights=weights))
    return mean, float(np.std((samples - mean) * weights / weights.mean()))
