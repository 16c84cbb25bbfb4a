"""Each label score, as a function of the table alone."""

import math
from collections.abc import Callable

import numpy as np

from fastclust._agreement.table import Table
from fastclust._types import Array

AVERAGES: dict[str, Callable[[float, float], float]] = {
    "min": min,
    "geometric": lambda a, b: math.sqrt(a * b),
    "arithmetic": lambda a, b: (a + b) / 2,
    "max": max,
}


def mutual_information(table: Table) -> float:
    return table.information()[0]


def normalized_mutual_information(table: Table, average: str = "arithmetic") -> float:
    if table.is_matching:
        return 1.0
    shared, of_rows, of_columns = table.information()
    return min(1.0, shared / AVERAGES[average](of_rows, of_columns)) if shared else 0.0


def adjusted_mutual_information(table: Table, average: str = "arithmetic") -> float:
    if table.is_matching:
        return 1.0
    if {table.n_rows, table.n_columns} & {1, table.n}:
        return 0.0  # every table with these sums has the same information
    shared, of_rows, of_columns = table.information()
    expected = table.expected_information
    return min(1.0, (shared - expected) / (AVERAGES[average](of_rows, of_columns) - expected))


def homogeneity(table: Table) -> float:
    shared, of_rows, _ = table.information()
    return shared / of_rows if of_rows else 1.0


def completeness(table: Table) -> float:
    shared, _, of_columns = table.information()
    return shared / of_columns if of_columns else 1.0


def v_measure(table: Table, beta: float = 1.0) -> float:
    h, c = homogeneity(table), completeness(table)
    return min(1.0, (1 + beta) * h * c / (beta * h + c)) if h and c else 0.0


def variation_of_information(table: Table) -> float:
    shared, of_rows, of_columns = table.information()
    return (of_rows - shared) + (of_columns - shared)


def rand(table: Table) -> float:
    neither, _, _, both = table.pairs
    return 1.0 if table.is_matching else (neither + both) / sum(table.pairs)


def adjusted_rand(table: Table) -> float:
    if table.is_matching:
        return 1.0
    neither, predicted, true, both = table.pairs
    spread = (both + true) * (true + neither) + (both + predicted) * (predicted + neither)
    return 2 * (both * neither - true * predicted) / spread


def fowlkes_mallows(table: Table) -> float:
    _, predicted, true, both = table.pairs
    return math.sqrt(both * both / ((both + predicted) * (both + true))) if both else 0.0


def pair_jaccard(table: Table) -> float:
    _, predicted, true, both = table.pairs
    return 1.0 if table.is_matching else both / (both + predicted + true)


def purity(table: Table) -> float:
    largest = np.zeros(len(table.column_sums), np.int64)
    np.maximum.at(largest, table.columns, table.counts)
    return int(largest.sum()) / table.n if table.n else 1.0


def accuracy(table: Table) -> float:
    rows, columns, counts = table.rows, table.columns, table.counts
    # A cell that outweighs the rest of its row and column together is in every best matching.
    certain = 3 * counts > table.row_sums[rows] + table.column_sums[columns]
    undecided = ~(np.isin(rows, rows[certain]) | np.isin(columns, columns[certain]))
    matched = int(counts[certain].sum())
    if undecided.any():
        matched += _best_matching(rows[undecided], columns[undecided], counts[undecided])
    return matched / table.n if table.n else 1.0


def _best_matching(rows: Array, columns: Array, counts: Array) -> int:
    from scipy import optimize, sparse

    rows, columns = (np.unique(side, return_inverse=True)[1] for side in (rows, columns))
    graph = sparse.csr_array((counts, (rows, columns)))
    if graph.shape[0] * graph.shape[1] <= max(2**16, 16 * len(counts)):
        dense = graph.toarray()
        return int(dense[optimize.linear_sum_assignment(dense, maximize=True)].sum())
    graph = graph if graph.shape[0] <= graph.shape[1] else graph.T.tocsr()
    # A spare column for each row lets it go unmatched. Adding 1 keeps those edges stored.
    graph.data += 1
    padded = sparse.hstack([graph, sparse.eye_array(graph.shape[0], dtype=np.int64)], "csr")
    padded.indices, padded.indptr = padded.indices.astype(np.int32), padded.indptr.astype(np.int32)
    matching = sparse.csgraph.min_weight_full_bipartite_matching(padded, maximize=True)
    return int(padded[matching].sum() - graph.shape[0])
