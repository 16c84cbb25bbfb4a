"""Seconds that one thread is expected to take. They size tasks and pick strategies.

They are constants, not timings, so that the same input always takes the same path. Only their
ratios matter much. `python -m bench.costs` prints those that pick strategies beside measurements.
"""

from typing import NamedTuple


class Cost(NamedTuple):
    """Call it with the number of columns, or of whatever else it grows with."""

    fixed: float
    each: float

    def __call__(self, count: float) -> float:
        return self.fixed + self.each * count


# Work that takes less stays on the calling thread.
SHORTEST_TASK = 3e-4
# Ctrl-C takes effect between tasks.
LONGEST_TASK = 2e-2
# A plan that takes less is not worth comparing with others.
NOT_WORTH_PLANNING = 1e-4
# A Dask job must outlast the scheduling of its share of each chunk.
DASK_JOB = Cost(0.0, 0.05)
SHORTEST_DASK_JOB, LONGEST_DASK_JOB = 0.1, 2.0

# One row, by its columns.
SCAN_ROW = Cost(0.0, 2e-10)
COPY_ROW = Cost(0.0, 1e-9)
NUMPY_ROW = Cost(0.0, 4e-9)
UNIT_ROW = Cost(2e-8, 1e-9)
MOMENTS_ROW = Cost(3e-9, 3e-10)
# By its neighbours.
LISI_ROW = Cost(2e-7, 1e-8)
PACK_ROW = Cost(1e-8, 5e-10)

# One pair of rows, by their columns. A tile's cost is for each byte of its dtype.
TILE_PAIR = Cost(4e-11, 3e-12)
TILE_EFFORT = {
    "manhattan": 2,
    "chebyshev": 2,
    "hamming": 2,
    "jaccard": 4,
    "braycurtis": 4,
    "braycurtis of counts": 3,
    "haversine": 4,
    "gower": 4,
    "canberra": 6,
    "minkowski": 20,
}
PLAIN_PAIR = Cost(2e-9, 2e-10)
SEARCH_PAIR = Cost(5e-10, 2.5e-11)
SCIKIT_LEARN_PAIR = Cost(1e-8, 2e-9)
CALLABLE_PAIR = 1e-5
PRECOMPUTED_PAIR = 1e-9
# By the stored values that two rows have in the same columns.
SPARSE_PAIR = Cost(3e-9, 2e-9)
# Loading a row into a tile costs as much as this many pairs.
LOAD_ROW_PAIRS = 48
# Whole panels and whole strips on any CPU. Tiles waste lanes on other multiples, and on fewer rows.
TILE_ROWS = 96
# A task packs its rows first, which a square of this side repays however wide they are.
REPAYING_ROWS = 3 * TILE_ROWS

# One row and one cluster.
NEAREST_CLUSTER = 1.5e-9
SQUARE_TO_MEAN = Cost(1.5e-9, 6e-11)
SPARSE_SQUARE_TO_MEAN = Cost(3e-9, 1e-9)
CLEARANCE = Cost(8e-9, 1e-10)
CANDIDATE = 3e-8
# Two cluster means.
PAIR_OF_MEANS = Cost(3e-9, 4e-11)
# One row and one cell, by the labelings.
CELL_TO_CLUSTERS = Cost(1e-9, 1e-10)
PRUNING_START = 8e-4

# The tree: one row, by the columns and the bytes in a number; one more cluster that may be its
# nearest, by the columns; and one call for a cluster.
TREE_ROW = {(2, 8): 1e-6, (2, 4): 5e-7, (3, 8): 3e-5, (3, 4): 8e-6}
TREE_CANDIDATE = {2: 1.5e-7, 3: 2e-6}
TREE_CLUSTER = 1e-4

# One column, by its rows.
SORT_COLUMN = Cost(1e-5, 1.5e-8)
WALK_COLUMN = Cost(1e-5, 1.5e-8)
TALLY_WALKS = Cost(5e-5, 2e-8)

# One term of the expected mutual information.
HYPERGEOMETRIC_TERM = 1e-8


class TooSlowError(ValueError):
    """A score is expected to take longer than the caller allows."""

    def __init__(self, score: str, shape: tuple[int, int], limit: float) -> None:
        super().__init__(score, shape, limit)
        self.score = score

    def __str__(self) -> str:
        score, (n_rows, n_columns), limit = self.args
        return (
            f"The score {score} of {n_rows:,} rows x {n_columns:,} columns is expected to take "
            f"one core more than {limit:,g} seconds."
        )
