"""The public functions that return a table, or take one."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastclust._agreement.contingency import given_table
from fastclust._agreement.counting import sorted_table, table_of
from fastclust._docstrings import documented
from fastclust._inputs.parameters import check, check_non_negative
from fastclust._types import Array, LabelsLike, MatrixLike

_MAX_DENSE_BYTES = 2**33


@documented
def contingency_matrix(
    labels_true: LabelsLike,
    labels_pred: LabelsLike,
    *,
    eps: float | None = None,
    sparse: bool = False,
    dtype: Any = np.int64,
) -> Any:
    """Count the rows with each true label and each predicted label.

    Parameters
    ----------
    $labels_true
    $labels_pred
    eps : float, optional
        Added to every cell. It cannot be given with `sparse`.
    sparse : bool, default=False
        Whether to return a CSR matrix. A dense table is refused above 8 GiB.
    dtype : data-type, default=np.int64
        That of the counts, which must fit it.

    Returns
    -------
    ndarray or sparse matrix of shape (n_classes, n_clusters)
        The labels of both axes are in sorted order.

    Examples
    --------
    >>> contingency_matrix([0, 0, 1], ["b", "a", "b"]).tolist()
    [[1, 1], [0, 1]]
    """
    check(isinstance(sparse, bool | np.bool_), "sparse", sparse, "a bool")
    if eps is not None:
        check_non_negative("eps", eps)
        if sparse:
            raise ValueError("Cannot set 'eps' when sparse=True")
    table = sorted_table(labels_true, labels_pred)
    dtype = np.dtype(dtype)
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


@documented
def pair_confusion_matrix(labels_true: LabelsLike, labels_pred: LabelsLike) -> Array:
    """Count the ordered pairs of rows that each labeling puts together or apart.

    Parameters
    ----------
    $labels_true
    $labels_pred

    Returns
    -------
    ndarray of shape (2, 2)
        Row 1 holds the pairs together in `labels_true`, and column 1 those in `labels_pred`.

    Examples
    --------
    >>> pair_confusion_matrix([0, 0, 1, 2], [0, 0, 1, 1]).tolist()
    [[8, 2], [0, 2]]
    """
    return np.array(table_of(labels_true, labels_pred).pairs, np.int64).reshape(2, 2)


def expected_mutual_information(contingency: MatrixLike, n_samples: int) -> float:
    """The mean mutual information of random labelings with the cluster sizes of a table.

    Parameters
    ----------
    contingency : array-like or sparse matrix of shape (n_classes, n_clusters)
        Whole counts, as from `contingency_matrix`.
    n_samples : int
        The sum of the table.

    Returns
    -------
    float
        In nats. It is 0 for a table of one row or one column.

    Examples
    --------
    >>> round(expected_mutual_information([[1, 1], [1, 1]], 4), 4)
    0.231
    """
    table = given_table(contingency, whole=True)
    check(n_samples == table.n, "n_samples", n_samples, f"the sum of the table, {table.n}")
    return table.expected_information


def consensus_score(
    a: tuple[ArrayLike, ArrayLike],
    b: tuple[ArrayLike, ArrayLike],
    *,
    similarity: str | Callable[..., float] = "jaccard",
) -> float:
    """The similarity of two sets of biclusters. This is scikit-learn's function.

    Parameters
    ----------
    a, b : tuple of (rows, columns)
        Boolean indicators, with a row for each bicluster.
    similarity : "jaccard" or callable, default="jaccard"
        A callable takes the row and column indicators of two biclusters.

    Returns
    -------
    float
        The summed similarity of the best matching over the larger number of biclusters.

    Examples
    --------
    >>> rows, columns = [[True, False], [False, True]], [[False, True], [True, False]]
    >>> consensus_score((rows, columns), (rows[::-1], columns[::-1]))
    1.0
    """
    from sklearn import metrics

    return float(metrics.consensus_score(a, b, similarity=similarity))
