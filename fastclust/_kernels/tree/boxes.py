"""A k-d tree whose boxes are halved across their longest side."""

from typing import Any, NamedTuple

import numpy as np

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
    start, stop = np.uint64(box.start), np.uint64(box.stop)
    axis, longest, cut = -1, 0.0, 0.0
    for j in range(len(columns)):
        low = high = columns[j, start]
        for i in range(start, stop):
            low = columns[j, i] if columns[j, i] < low else low
            high = columns[j, i] if columns[j, i] > high else high
        middle = (low + high) / 2
        box.centre[j] = middle
        if high - low > longest:
            axis, longest = j, high - low
            cut = middle if middle < high else low
    farthest = 0.0
    for i in range(start, stop):
        square = 0.0
        for j in range(len(columns)):
            offset = columns[j, i] - box.centre[j]
            square += offset * offset
        farthest = square if square > farthest else farthest
    box.radius = np.sqrt(farthest)
    return axis, cut


@helper
def _partition(columns: Array, order: Array, box: Any, axis: int, cut: float) -> int:
    """Move the rows up to the cut to the front, with no branch to mispredict."""
    front = np.uint64(box.start)
    for i in range(np.uint64(box.start), np.uint64(box.stop)):
        is_low = columns[axis, i] <= cut
        for j in range(len(columns)):
            columns[j, i], columns[j, front] = columns[j, front], columns[j, i]
        order[i], order[front] = order[front], order[i]
        front += np.uint64(is_low)
    return np.int64(front)  # type: ignore[return-value]
