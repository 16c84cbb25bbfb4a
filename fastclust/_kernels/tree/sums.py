"""Summed Euclidean distances to one cluster in two or three columns, by a walk down two trees.

Each box of queries inherits from its parent a polynomial, for the members that are far, and a list
of the boxes of members that are near. Those that are far from the smaller box join its polynomial.
The last near ones are measured pair by pair.
"""

from typing import Any, NamedTuple

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import helper, kernel
from fastclust._kernels.strips import aligned_empty
from fastclust._kernels.tree import plane, polynomials, space, truncation
from fastclust._kernels.tree.boxes import LANES, Tree, gap_between, tree_of
from fastclust._kernels.tree.lanes import Lanes, lanes_for, load_lane
from fastclust._kernels.tree.polynomials import Basis
from fastclust._types import Array, Buffer

# The part of its unspent error that a box may spend before its children are visited.
_SPENT_BEFORE_LAST = 0.25
# A near box of members is split while its radius is over this share of the queries'.
_FINEST = 0.7


class Cluster(NamedTuple):
    """The members, with their weights in the tree's order, and the moments of each box."""

    tree: Tree
    weights: Array
    moments: Array
    hollows: Array
    mean: Array
    # No point's mean distance to the members is less.
    least_distance: float


class Effort(NamedTuple):
    """`accuracy` bounds each sum's relative error. The rest only changes the time."""

    accuracy: float
    degree: int
    leaf_rows: int
    # A box of queries that inherits fewer pairs is not split.
    leaf_pairs: int
    # Expanding a box takes as long as measuring this many pairs for each monomial.
    pairs_per_term: int


class _Path(NamedTuple):
    """What the boxes from the root to the current one have, by their depth."""

    polynomials: Array
    # The bound on each polynomial's error.
    errors: Array
    # A box inherits the list near[ends[depth]:ends[depth + 1]], and hands down the next.
    ends: Array
    near: Array


class _Far(NamedTuple):
    """Linked lists of boxes, by degree. -1 ends each."""

    firsts: Array
    nexts: Array


def cluster_of(points: Array, weights: Array, effort: Effort) -> Cluster:
    tree = tree_of(points, effort.leaf_rows)
    weights = np.append(weights[tree.order], np.zeros(LANES))
    basis = polynomials.basis_of(points.shape[1], effort.degree)
    moments = polynomials.moments_of(tree, weights, basis)
    if points.shape[1] == 2:
        plane.convert_moments(moments, basis)
    shares = weights / moments[0, 0]
    offsets = tree.columns - tree.columns[:, :1]
    mean = np.einsum("ji,i->j", offsets, shares)
    offsets -= mean[:, None]
    mean_radius = np.einsum("i,i", np.sqrt(np.einsum("ji,ji->i", offsets, offsets)), shares)
    hollows = truncation.hollows_of(tree, weights)
    return Cluster(
        tree, weights, moments, hollows, tree.columns[:, 0] + mean, float(mean_radius) / 2
    )


def sums_to(cluster: Cluster, points: Array, effort: Effort) -> Array:
    """Each point's weighted sum of distances to the members."""
    queries = tree_of(points, effort.leaf_rows // 2)
    basis = polynomials.basis_of(points.shape[1], effort.degree)
    n_boxes, n_monomials = len(cluster.moments), len(basis.monomials)
    n_levels = int(queries.boxes["depth"][-1]) + 3
    path = _Path(
        polynomials=np.zeros((n_levels, n_monomials)),
        errors=np.zeros(n_levels),
        ends=np.zeros(n_levels, np.int64),
        near=np.empty(4 * n_boxes + 64 * n_levels, np.int32),
    )
    far = _Far(np.full(effort.degree + 1, -1), np.empty(n_boxes, np.int32))
    scratch = aligned_empty((n_monomials + 3, LANES), np.float64)
    in_order = np.empty((1, len(points) + LANES))
    lanes = lanes_for(basis)
    change = plane.change_of_basis(effort.degree) if points.shape[1] == 2 else None
    _walk(cluster, queries, effort, basis, change, path, far, lanes, scratch, in_order)
    sums = np.empty(len(points))
    sums[queries.order] = in_order[0, : len(points)]
    return sums


@kernel
def _walk(
    cluster: Cluster,
    queries: Tree,
    effort: Effort,
    basis: Basis,
    change: Array | None,
    path: _Path,
    far: _Far,
    lanes: Lanes,
    scratch: Buffer,
    out: Buffer,
) -> None:
    """Leaves are visited in the order of their rows, so each overwrites the last one's spill."""
    path.near[0] = 0
    path.ends[1] = 1
    index = 0
    while True:
        box = queries.boxes[index]
        polynomial = path.polynomials[box.depth]
        if index:
            inherited = path.polynomials[box.depth - 1]
            offset = path.polynomials[-1]
            polynomials.hand_down(
                box, queries.boxes[box.parent], basis, inherited, offset, polynomial
            )
        is_last = _is_last(cluster, box, effort, path)
        _sort_boxes(cluster, box, is_last, effort, basis, path, far)
        _expand_far(cluster, box, basis, change, far, lanes, polynomial)

        near = path.near[path.ends[box.depth + 1] : path.ends[box.depth + 2]]
        if len(near) and not is_last:
            index = box.child
            continue
        for start in range(box.start, box.stop, LANES):
            total = polynomials.value_at(queries, box, start, basis, polynomial, scratch)
            tile.store(out, 0, start, total + _sum_near(cluster, near, queries.columns, start))

        while index and index % 2 == 0:  # it is a second child
            index = queries.boxes[index].parent
        if not index:
            return
        index += 1


@helper
def _is_last(cluster: Cluster, box: Any, effort: Effort, path: _Path) -> bool:
    """Whether to measure the box's near pairs, and not to visit its children."""
    n_members = 0
    for at in range(path.ends[box.depth], path.ends[box.depth + 1]):
        members = cluster.tree.boxes[path.near[at]]
        n_members += members.stop - members.start
    # A list and the stack that it is sorted from hold at most every box between them.
    has_room = path.ends[box.depth + 1] + 2 * len(cluster.moments) <= len(path.near)
    return not (box.child and has_room and n_members * (box.stop - box.start) > effort.leaf_pairs)


@helper
def _least_sum(cluster: Cluster, box: Any, at_centre: float) -> float:
    """A bound for every row of the box, given one for its centre."""
    square = 0.0
    for j in range(len(cluster.mean)):
        square += (box.centre[j] - cluster.mean[j]) * (box.centre[j] - cluster.mean[j])
    to_mean = np.sqrt(square) - box.radius
    least = to_mean if to_mean > cluster.least_distance else cluster.least_distance
    from_centre = at_centre / cluster.moments[0, 0] - box.radius
    return (least if least > from_centre else from_centre) * cluster.moments[0, 0]


@helper
def _sort_boxes(
    cluster: Cluster, box: Any, is_last: bool, effort: Effort, basis: Basis, path: _Path, far: _Far
) -> None:
    """Sort the inherited boxes, or their parts, into far and near."""
    near, n_rows = path.near, box.stop - box.start
    top, inherited_weight = len(near), 0.0  # a stack of boxes to sort grows down from the end
    for at in range(path.ends[box.depth], path.ends[box.depth + 1]):
        top -= 1
        near[top] = near[at]
        inherited_weight += cluster.moments[near[at], 0]
    spent = path.errors[box.depth]
    unspent = (
        effort.accuracy * _least_sum(cluster, box, path.polynomials[box.depth, 0] - spent) - spent
    )
    limit = spent + unspent * (1.0 if is_last else _SPENT_BEFORE_LAST)
    finest = box.radius * _FINEST

    end = path.ends[box.depth + 1]
    while top < len(near):
        index = near[top]
        top += 1
        members = cluster.tree.boxes[index]
        gap, weight = gap_between(box, members), cluster.moments[index, 0]
        allowed = (limit - spent) / (inherited_weight if inherited_weight > weight else weight)
        hollow = cluster.hollows[index]
        degree, error = truncation.least_degree(box, members, gap, hollow, allowed, effort.degree)
        n_pairs = n_rows * (members.stop - members.start)
        if degree >= 0 and n_pairs > effort.pairs_per_term * basis.counts[degree]:
            far.nexts[index] = far.firsts[degree]
            far.firsts[degree] = index
            spent += error * weight
        elif members.child and members.radius > finest and n_pairs > effort.leaf_pairs // 32:
            top -= 2
            near[top] = members.child
            near[top + 1] = members.child + 1
            continue
        elif gap + box.radius + members.radius > 0:
            near[end] = index
            end += 1
        inherited_weight -= weight
    path.ends[box.depth + 2] = end
    path.errors[box.depth + 1] = spent


@helper
def _expand_far(
    cluster: Cluster,
    box: Any,
    basis: Basis,
    change: Array | None,
    far: _Far,
    lanes: Lanes,
    polynomial: Array,
) -> None:
    """Empty the lists into the polynomial. Boxes that share the lanes get the highest degree."""
    n_lanes = shared_degree = highest = 0
    for degree in range(len(far.firsts) - 1, -1, -1):
        index = far.firsts[degree]
        far.firsts[degree] = -1
        while index >= 0 or (n_lanes and not degree):
            if index >= 0:
                shared_degree = shared_degree if n_lanes else degree
                highest = highest if highest else degree
                moments = cluster.moments[index, : basis.counts[shared_degree]]
                load_lane(box, cluster.tree.boxes[index], moments, n_lanes, lanes)
                n_lanes += 1
                index = far.nexts[index]
            if n_lanes == LANES or (index < 0 and not degree):
                if change is None:
                    space.expand(n_lanes, shared_degree, basis, lanes)
                else:
                    plane.expand(n_lanes, shared_degree, lanes)
                n_lanes = 0
    if change is None:
        space.move_totals(highest, basis, lanes, polynomial)
    else:
        plane.move_totals(highest, change, lanes, polynomial)


@helper
def _sum_near(cluster: Cluster, near: Array, columns: Array, start: int) -> Any:
    """From the queries that begin at `start`, a lane each, to the rows of some boxes."""
    rows, is_3d = cluster.tree.columns, len(columns) == 3
    x, y = tile.load_one_row(columns, 0, start), tile.load_one_row(columns, 1, start)
    z = tile.load_one_row(columns, len(columns) - 1, start)
    total = tile.filled(x, 0.0)
    for index in near:
        members = cluster.tree.boxes[index]
        for i in range(np.uint64(members.start), np.uint64(members.stop)):
            across, up = x - tile.filled(x, rows[0, i]), y - tile.filled(x, rows[1, i])
            squares = tile.multiply_add(across, across, up * up)
            if is_3d:
                back = z - tile.filled(x, rows[2, i])
                squares = tile.multiply_add(back, back, squares)
            total = tile.multiply_add(tile.root(squares), tile.filled(x, cluster.weights[i]), total)
    return total
