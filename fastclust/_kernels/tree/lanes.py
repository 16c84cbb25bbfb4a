"""Far boxes side by side, one in each lane.

From a query c + u to a member c' + v the distance is |c - c' + u - v|. Its series in u - v, summed
over a box of members, is a polynomial in u whose coefficients are linear in the box's moments.
"""

from typing import Any, NamedTuple

import numpy as np

from fastclust._kernels.compiling import helper
from fastclust._kernels.strips import aligned_empty
from fastclust._kernels.tile import ROWS
from fastclust._kernels.tree.boxes import LANES, gap_between
from fastclust._kernels.tree.polynomials import Basis
from fastclust._types import Array

# The rows of `Lanes.geometry` after the three of the direction. Ratios are radii over the gap.
GAP, QUERY_RATIO, MEMBER_RATIO = 3, 4, 5


class Lanes(NamedTuple):
    """`totals` gathers the expansions for one box of queries."""

    geometry: Array
    moments: Array
    totals: Array
    scratch: Array


def lanes_for(basis: Basis) -> Lanes:
    n_slots = int(basis.monomials["slot"].max()) + 2 * ROWS
    sizes = [MEMBER_RATIO + 1, len(basis.monomials), n_slots, 3 * n_slots]
    memory = aligned_empty((sum(sizes), LANES), np.float64)
    memory.fill(0)
    return Lanes(*np.split(memory, np.cumsum(sizes[:-1])))


@helper
def load_lane(queries: Any, members: Any, moments: Array, lane: int, lanes: Lanes) -> None:
    gap = gap_between(queries, members)
    for j in range(3):
        lanes.geometry[j, lane] = (queries.centre[j] - members.centre[j]) / gap
    lanes.geometry[GAP, lane] = gap
    lanes.geometry[QUERY_RATIO, lane] = queries.radius / gap
    lanes.geometry[MEMBER_RATIO, lane] = -members.radius / gap
    for term in range(len(moments)):
        lanes.moments[term, lane] = moments[term]
