"""A k-d tree whose boxes are halved across their longest side."""

from typing import Any, NamedTuple

import numpy as np

from fastclust._kernels import tile
from fastclust._kernels.compiling import helper, kernel
from fastclust._kernels.tile import ROW_BYTES
from fastclust._types import Array, Buffer

LANES = ROW_BYTES // 8

# A box has the rows from start to stop, all within `radius` of its centre. Its children are the
# boxes `child` and `child + 1`, and come after it. A leaf's `child` is 0.
BOX = np.dtype(
    [
        ("start", np.int64),
        ("stop", np.int64),
        ("child", np.int64),
        ("parent", np.int64),
        ("depth", np.int64),
        ("radius", np.float64),
        ("centre", np.float64, 3),
    ]
)


class Tree(NamedTuple):
    """Row i of the tree was row order[i], and is columns[:, i]. Spare lanes follow the last."""

    boxes: Array
    columns: Array
    order: Array


def tree_of(points: Array, leaf_rows: int) -> Tree:
    """A leaf has at most `leaf_rows` rows, unless they are all equal."""
    n_rows, n_columns = points.shape
    columns = np.zeros((n_columns, n_rows + LANES))
    columns[:, :n_rows] = points.T
    order = np.arange(n_rows)
    room = 4 * n_rows // leaf_rows + 64
    while True:
        boxes = np.zeros(room, BOX)
        if n_boxes := _grow(columns, order, leaf_rows, boxes):
            return Tree(boxes[:n_boxes], columns, order)
        room *= 4


@helper
def gap_between(box: Any, other: Any) -> float:
    square = 0.0
    for j in range(3):
        square += (box.centre[j] - other.centre[j]) * (box.centre[j] - other.centre[j])
    return np.sqrt(square)


@helper
def in_units_of(box: Any) -> float:
    return 1 / box.radius if box.radius > 0 else 0.0


@kernel
def _grow(columns: Buffer, order: Buffer, leaf_rows: int, boxes: Buffer) -> int:
    """Returns the number of boxes, or 0 if there is no room for them."""
    boxes[0].stop = len(order)
    index, n_boxes = 0, 1
    while index < n_boxes:
        box = boxes[index]
        axis, cut = _enclose(columns, box)
        if axis >= 0 and box.stop - box.start > leaf_rows:
            if n_boxes + 2 > len(boxes):
                return 0
            middle = _partition(columns, order, box, axis, cut)
            box.child = n_boxes
            for side in range(2):
                child = boxes[n_boxes + side]
                child.start = middle if side else box.start
                child.stop = box.stop if side else middle
                child.parent = index
                child.depth = box.depth + 1
            n_boxes += 2
        index += 1
    return n_boxes


@helper
def _enclose(columns: Array, box: Any) -> tuple[int, float]:
    """Set the centre and radius. Returns the longest axis, or -1 for a point, and its middle."""
    axis, longest, cut = -1, 0.0, 0.0
    for j in range(len(columns)):
        low, high = _extent(columns, j, box)
        middle = (low + high) / 2
        box.centre[j] = middle
        if high - low > longest:
            axis, longest = j, high - low
            cut = middle if middle < high else low
    farthest = tile.filled(tile.load_one_row(columns, 0, 0), 0.0)
    for start in range(box.start, box.stop, LANES):
        farthest = tile.larger(farthest, squared_offsets(columns, box, start))
    box.radius = np.sqrt(tile.greatest(farthest))
    return axis, cut


@helper
def squared_offsets(columns: Array, box: Any, start: int) -> Any:
    """From the centre to the rows from `start` on, a lane each. Lanes past the box get 0."""
    squares = tile.filled(tile.load_one_row(columns, 0, 0), 0.0)
    for j in range(len(columns)):
        offsets = tile.load_one_row(columns, j, start) - tile.filled(squares, box.centre[j])
        squares = tile.multiply_add(offsets, offsets, squares)
    return tile.first_lanes(squares, box.stop - start)


@helper
def _extent(columns: Array, axis: int, box: Any) -> tuple[float, float]:
    zero = tile.filled(tile.load_one_row(columns, 0, 0), 0.0)
    lows = highs = first = tile.filled(zero, columns[axis, box.start])
    for start in range(box.start, box.stop, LANES):
        is_inside = tile.first_lanes(tile.filled(zero, 1.0), box.stop - start)
        values = tile.where_below(zero, is_inside, tile.load_one_row(columns, axis, start), first)
        lows, highs = tile.smaller(lows, values), tile.larger(highs, values)
    return -tile.greatest(zero - lows), tile.greatest(highs)


@helper
def _partition(columns: Array, order: Array, box: Any, axis: int, cut: float) -> int:
    """Move the rows up to the cut to the front, with no branch to mispredict."""
    front = np.uint64(box.start)
    x, y, z = columns[0], columns[1], columns[-1]
    for i in range(np.uint64(box.start), np.uint64(box.stop)):
        is_low = columns[axis, i] <= cut
        x[i], x[front] = x[front], x[i]
        y[i], y[front] = y[front], y[i]
        if len(columns) == 3:
            z[i], z[front] = z[front], z[i]
        order[i], order[front] = order[front], order[i]
        front += np.uint64(is_low)
    return np.int64(front)  # type: ignore[return-value]
