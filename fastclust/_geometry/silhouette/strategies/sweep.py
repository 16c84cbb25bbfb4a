"""Measure every pair of rows once. It serves any metric."""

from collections.abc import Sequence

from fastclust._distances.space import PARALLEL, Kind, Space
from fastclust._geometry.silhouette import all_pairs
from fastclust._geometry.silhouette.plan import Plan, Request
from fastclust._geometry.silhouette.widths import Members, Widths
from fastclust._inputs.labeling import Labeling

# Squared distances have a closed form, which is slower only with very many clusters.
_MANY_CLUSTERS = 64


def plan(space: Space, labelings: Sequence[Labeling], request: Request) -> Plan | None:
    labeling = labelings[0]
    if len(labelings) > 1 or space.kind is Kind.PRECOMPUTED:
        return None
    if space.kind is Kind.SQUARED and not _can_beat_closed_form(space, labeling):
        return None
    seconds = labeling.n_kept**2 / 2 * all_pairs.pair_seconds(space, labeling)
    return Plan(seconds, lambda: [_widths(space, labeling, request.by_row)])


def _can_beat_closed_form(space: Space, labeling: Labeling) -> bool:
    return labeling.n_clusters > _MANY_CLUSTERS and space.rows.is_local and not space.has_zero_rows


def _widths(space: Space, labeling: Labeling, by_row: bool) -> Widths | None:
    tally = all_pairs.tally(space, labeling, all_pairs.sorted_block(labeling))
    widths = tally.widths(Members.of(labeling)[labeling.order], by_row)
    if space.zero_rows is not None and widths.least <= 2**40 * PARALLEL:
        return None  # only the closed form can tell parallel rows from rounding
    return widths.unsorted(labeling.order, len(labeling))
