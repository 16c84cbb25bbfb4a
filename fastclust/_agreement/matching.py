"""The one-to-one matching of labels that gets the most rows right."""

from typing import Any

import numpy as np

from fastclust._agreement.contingency import Contingency
from fastclust._types import Array

# SciPy's time grows as the square of the labels that it matches at once.
_BATCH_CELLS, _MOST_LABELS = 1000, 100_000


def matched_cells(table: Contingency) -> Array:
    """The rows, the columns and the counts of its cells."""
    rows, columns, counts = table.rows, table.columns, table.counts
    # A cell that outweighs the rest of its row and column together is in every best matching.
    certain = 3 * counts > table.row_sums[rows] + table.column_sums[columns]
    open_rows, open_columns = (
        np.ones(len(sums), np.bool_) for sums in (table.row_sums, table.column_sums)
    )
    open_rows[rows[certain]] = open_columns[columns[certain]] = False
    undecided = open_rows[rows] & open_columns[columns]
    cells = np.array([rows, columns, counts])
    rest = cells[:, undecided]
    batches = _batches(rest[0], rest[1]) if undecided.any() else []
    return np.hstack([cells[:, certain], *(_best(*rest[:, batch]) for batch in batches)])


def _batches(rows: Array, columns: Array) -> list[Array]:
    """Sets of cells that share no row or column with each other."""
    from scipy import sparse

    if len(rows) <= _BATCH_CELLS:
        return [np.arange(len(rows))]
    nodes = columns + rows.max() + 1
    links = sparse.coo_array((np.ones(len(rows), bool), (rows, nodes)), (nodes.max() + 1,) * 2)
    parts = sparse.csgraph.connected_components(links, directed=False)[1][rows]
    batches = (np.bincount(parts).cumsum() // _BATCH_CELLS)[parts]
    order = np.argsort(batches, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(batches[order])) + 1)


def _best(rows: Array, columns: Array, counts: Array) -> Array:
    from scipy import optimize, sparse

    row_names, rows = np.unique(rows, return_inverse=True)
    column_names, columns = np.unique(columns, return_inverse=True)
    shape = len(row_names), len(column_names)
    if shape[0] * shape[1] <= max(2**16, 16 * len(counts)):
        dense = np.zeros(shape)
        dense[rows, columns] = counts
        left, right = optimize.linear_sum_assignment(dense, maximize=True)
    elif shape[0] <= shape[1]:
        left, right = _sparse_matching(sparse.csr_array((counts, (rows, columns))))
    else:
        right, left = _sparse_matching(sparse.csr_array((counts, (columns, rows))))
    partners = np.full(len(row_names), -1)
    partners[left] = right
    is_matched = partners[rows] == columns
    return np.array([row_names[rows], column_names[columns], counts])[:, is_matched]


def _sparse_matching(graph: Any) -> tuple[Array, Array]:
    """The graph has no more rows than columns."""
    from scipy import sparse

    if graph.shape[0] > _MOST_LABELS:
        raise ValueError(
            f"This would have to match {graph.shape[0]:,} entangled labels at once, and the limit "
            f"is {_MOST_LABELS:,}. Use B-cubed, the adjusted Rand index or AMI."
        )
    # A spare column for each row lets it go unmatched. Adding 1 keeps those edges stored.
    graph.data += 1
    padded = sparse.hstack([graph, sparse.eye_array(graph.shape[0], dtype=np.int64)], "csr")
    padded.indices, padded.indptr = padded.indices.astype(np.int32), padded.indptr.astype(np.int32)
    rows, columns = sparse.csgraph.min_weight_full_bipartite_matching(padded, maximize=True)
    is_real = columns < graph.shape[1]
    return rows[is_real], columns[is_real]
