"""An estimate with 95% intervals. Every row gets a proxy, and a sample corrects their means."""

import functools
from collections.abc import Sequence

import numpy as np

from fastclust._distances.space import Kind, Space
from fastclust._execution import costs
from fastclust._geometry.silhouette import bounds, proxies, sampling
from fastclust._geometry.silhouette.chosen_rows import exact_widths
from fastclust._geometry.silhouette.plan import Plan, Request
from fastclust._geometry.silhouette.widths import Widths
from fastclust._inputs.labeling import Labeling


def plan(space: Space, labelings: Sequence[Labeling], request: Request) -> Plan | None:
    labeling = labelings[0]
    tol = request.tol
    if tol is None or request.row_tol or len(labelings) > 1 or not sampling.can_sample(labeling):
        return None
    if space.kind in (Kind.SQUARED, Kind.PRECOMPUTED):
        return None
    return Plan(_seconds(space, labeling), lambda: [_widths(space, labeling, tol, request.seed)])


def _seconds(space: Space, labeling: Labeling) -> float:
    n_rows, n_clusters = labeling.n_kept, labeling.n_clusters
    n_sampled = sampling.usual_rows(labeling)
    pair_seconds = space.measure.pair_seconds
    if space.kind is not Kind.EUCLIDEAN:
        pairs_per_row = int(proxies.landmark_counts(labeling).sum()) + n_sampled
        return n_rows * (pairs_per_row * pair_seconds + n_clusters * costs.NEAREST_CLUSTER)
    # A sampled row usually needs its own cluster and two others.
    sampled_pairs = n_sampled * n_rows * min(1, 3 / n_clusters)
    shapes = bounds.floor_seconds(space, labeling)
    return shapes + n_rows * bounds.centre_seconds(space, labeling) + sampled_pairs * pair_seconds


def _widths(space: Space, labeling: Labeling, tol: float, seed: int) -> Widths | None:
    random = np.random.default_rng(seed)
    if shapes := bounds.shapes_of(space, labeling):
        guesses = proxies.from_centres(space, labeling, shapes)
    else:
        guesses = proxies.from_landmarks(space, labeling, random)
    exact = functools.partial(exact_widths, space, labeling, shapes)
    return sampling.corrected(labeling, guesses, exact, tol, random)
