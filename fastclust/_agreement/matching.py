"""The most rows that a one-to-one matching of labels can get right."""

import numpy as np

from fastclust._agreement.contingency import Contingency
from fastclust._types import Array

# SciPy's time grows as the square of the labels that it matches at once.
_BATCH_CELLS, _MOST_LABELS = 1000, 100_000


def matched_rows(table: Contingency) -> int:
    rows, columns, counts = table.rows, table.columns, table.counts
    # A cell that outweighs the rest of its row and column together is in every best matching.
    certain = 3 * counts > table.row_sums[rows] + table.column_sums[columns]
    undecided = ~(np.isin(rows, rows[certain]) | np.isin(columns, columns[certain]))
    rows, columns, rest = rows[undecided], columns[undecided], counts[undecided]
    batches = _batches(rows, columns) if len(rest) else []
    return int(counts[certain].sum()) + sum(_best(rows[b], columns[b], rest[b]) for b in batches)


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


def _best(rows: Array, columns: Array, counts: Array) -> int:
    from scipy import optimize, sparse

    rows, columns = (np.unique(side, return_inverse=True)[1] for side in (rows, columns))
    graph = sparse.csr_array((counts, (rows, columns)))
    if graph.shape[0] * graph.shape[1] <= max(2**16, 16 * len(counts)):
        dense = graph.toarray()
        return int(dense[optimize.linear_sum_assignment(dense, maximize=True)].sum())
    graph = graph if graph.shape[0] <= graph.shape[1] else graph.T.tocsr()
    if graph.shape[0] > _MOST_LABELS:
        raise ValueError(
            f"Clustering accuracy would have to match {graph.shape[0]:,} entangled labels at once, "
            f"and the limit is {_MOST_LABELS:,}. Use the adjusted Rand index or AMI."
        )
    # A spare column for each row lets it go unmatched. Adding 1 keeps those edges stored.
    graph.data += 1
    padded = sparse.hstack([graph, sparse.eye_array(graph.shape[0], dtype=np.int64)], "csr")
    padded.indices, padded.indptr = padded.indices.astype(np.int32), padded.indptr.astype(np.int32)
    matching = sparse.csgraph.min_weight_full_bipartite_matching(padded, maximize=True)
    return int(padded[matching].sum() - graph.shape[0])
