"""The costs that pick a silhouette strategy, beside measurements: python -m bench.costs.

Each plan is run on one thread. Where ratios differ by strategy, recalibrate the constants named.
"""

import numpy as np

from bench import data
from bench.report import markdown_table
from bench.system import best_seconds
from fastclust._distances.space import space_of
from fastclust._execution import costs
from fastclust._execution.threads import running
from fastclust._geometry.silhouette.plan import Request
from fastclust._geometry.silhouette.strategies import STRATEGIES
from fastclust._inputs.encoding import as_labeling
from fastclust._inputs.matrix import as_rows

# A strategy, a metric, the data, and the constants that most of its cost comes from.
CASES = [
    ("sweep", "euclidean", (data.random_labels, 8000, 2, 5), "TILE_PAIR"),
    ("sweep", "euclidean", (data.random_labels, 4000, 300, 5), "TILE_PAIR"),
    ("sweep", "euclidean", (data.random_labels, 8000, 50, 5, np.float32), "TILE_PAIR"),
    ("sweep", "euclidean", (data.random_labels, 8000, 2, 4000), "NEAREST_CLUSTER"),
    ("sweep", "manhattan", (data.random_labels, 4000, 50, 5), "TILE_EFFORT"),
    ("sweep", "canberra", (data.random_labels, 2000, 50, 5), "TILE_EFFORT"),
    ("sweep", "dice", (data.random_labels, 2000, 50, 5), "SCIKIT_LEARN_PAIR"),
    ("sweep", "euclidean", (data.sparse_rows, 4000, 30_000, 100, 5), "SPARSE_PAIR"),
    ("closed_form", "sqeuclidean", (data.blobs, 100_000, 50, 50), "PACK_ROW SQUARE_TO_MEAN"),
    ("columns", "manhattan", (data.blobs, 100_000, 10, 30), "SORT_COLUMN WALK_COLUMN"),
    ("pruned", "euclidean", (data.blobs, 20_000, 16, 50), "LOAD_ROW_PAIRS PRUNING_START"),
    ("pruned", "euclidean", (data.overlapping, 20_000, 50, 200), "CANDIDATE"),
    ("tree", "euclidean", (data.overlapping, 100_000, 2, 10), "TREE_ROW"),
    ("tree", "euclidean", (data.overlapping, 100_000, 2, 300, np.float32), "TREE_CLUSTER"),
    ("tree", "euclidean", (data.random_labels, 100_000, 2, 10), "TREE_CANDIDATE"),
    ("tree", "euclidean", (data.overlapping, 100_000, 3, 2, np.float32), "TREE_ROW"),
    ("shared", "euclidean", (data.random_labels, 8000, 16, 400), "CELL_TO_CLUSTERS"),
]


def records():
    for strategy, metric, (kind, *shape), names in CASES:
        X, labels = kind(*shape)
        all_labels = [labels // 2**i for i in range(6 if strategy == "shared" else 1)]
        labelings = list(map(as_labeling, all_labels))
        space = space_of(as_rows(X), metric, {}, labelings[0])
        plan = STRATEGIES[strategy](space, labelings, Request(metric))
        with running(1):
            seconds = best_seconds(plan.run)
        yield {
            "strategy": strategy,
            "input": f"{metric}, {X.shape[0]:,} x {X.shape[1]:,} {X.dtype}",
            "planned ms": plan.seconds * 1e3,
            "measured ms": seconds * 1e3,
            "ratio": seconds / plan.seconds,
            "constants": "; ".join(f"{name} = {getattr(costs, name)}" for name in names.split()),
        }


if __name__ == "__main__":
    print(markdown_table(list(records())))
