"""The public functions that return a table, or take one."""

import sys
from typing import Any

import numpy as np

from fastclust._agreement.counting import sorted_table, table_of
from fastclust._agreement.table import given_table
from fastclust._inputs.parameters import check, check_non_negative
from fastclust._types import Array

_MAX_DENSE_BYTES = 2**33


def contingency_matrix(
    labels_true: Any,
    labels_pred: Any,
    *,
    eps: float | None = None,
    sparse: bool = False,
    dtype: Any = np.int64,
) -> Any:
    """Count the rows with each true label (a row each) and predicted label (a column each).

    Labels are in sorted order. `eps` is added to every cell; `sparse` gives a CSR matrix.

    >>> contingency_matrix([0, 0, 1], ["b", "a", "b"]).tolist()
    [[1, 1], [0, 1]]
    """
    check(isinstance(sparse, bool | np.bool_), "sparse", sparse, "a bool")
    if eps is not None:
        check_non_negative("eps", eps)
        if sparse:
            raise ValueError("Cannot set 'eps' when sparse=True")
    table, dtype = sorted_table(labels_true, labels_pred), np.dtype(dtype)
    if dtype.kind in "iu" and table.n > np.iinfo(dtype).max < table.counts.max():
        raise ValueError(f"A count of {table.counts.max()} does not fit the dtype {dtype}.")
    shape = (table.n_rows, table.n_columns)
    columns = (np.cumsum(table.column_sums > 0) - 1)[table.columns]
    starts = np.append(0, table.starts[1:][table.row_sums > 0])
    if sparse:
        matrix = _sparse_type()((table.counts.astype(dtype), columns, starts), shape=shape)
        matrix.sort_indices()
        return matrix
    size = shape[0] * shape[1] * dtype.itemsize
    if size > _MAX_DENSE_BYTES:
        raise ValueError(
            f"A dense table of {shape[0]:,} x {shape[1]:,} labels needs {size / 2**30:,.0f} GiB, "
            f"and the limit is {_MAX_DENSE_BYTES // 2**30} GiB. Pass sparse=True."
        )
    dense = np.zeros(shape, dtype)
    dense[np.repeat(np.arange(shape[0]), np.diff(starts)), columns] = table.counts
    return dense if eps is None else dense + eps


def _sparse_type() -> Any:
    from scipy import sparse

    sklearn = sys.modules.get("sklearn")
    wants_arrays = sklearn and sklearn.get_config().get("sparse_interface") == "sparray"
    return sparse.csr_array if wants_arrays else sparse.csr_matrix


def pair_confusion_matrix(labels_true: Any, labels_pred: Any) -> Array:
    """Count ordered pairs of rows: the row says "together in true", the column "in predicted".

    >>> pair_confusion_matrix([0, 0, 1, 2], [0, 0, 1, 1]).tolist()
    [[8, 2], [0, 2]]
    """
    return np.array(table_of(labels_true, labels_pred).pairs, np.int64).reshape(2, 2)


def expected_mutual_information(contingency: Any, n_samples: int) -> float:
    """The mean MI of random labelings with the cluster sizes of a dense or sparse table.

    >>> round(expected_mutual_information([[1, 1], [1, 1]], 4), 4)
    0.231
    """
    table = given_table(contingency, whole=True)
    check(n_samples == table.n, "n_samples", n_samples, f"the sum of the table, {table.n}")
    return table.expected_information


def consensus_score(a: Any, b: Any, *, similarity: Any = "jaccard") -> float:
    """The similarity of two sets of biclusters. This is scikit-learn's function.

    >>> rows, columns = [[True, False], [False, True]], [[False, True], [True, False]]
    >>> consensus_score((rows, columns), (rows[::-1], columns[::-1]))
    1.0
    """
    from sklearn import metrics

    return float(metrics.consensus_score(a, b, similarity=similarity))
