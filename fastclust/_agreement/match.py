"""Which cluster is which class."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fastclust._agreement.contingency import Contingency
from fastclust._agreement.counting import count_labelings
from fastclust._agreement.matching import matched_cells
from fastclust._docstrings import documented
from fastclust._inputs.display import display_order
from fastclust._inputs.encoding import as_labeling, as_partial_labeling, encoded
from fastclust._inputs.keys import Keys
from fastclust._inputs.noise import are_among, as_label_list
from fastclust._inputs.pairing import check_indexes, paired
from fastclust._inputs.parameters import check_same_length
from fastclust._plot import matrices
from fastclust._table import Table
from fastclust._types import Array, LabelOrLabels, LabelsLike

_MOST_DRAWN_CELLS = 4_000_000


class Match(Table):
    """A `Table` with a row for each class.

    Its columns are ``class``; ``cluster``, or None if it got none; ``class_size``,
    ``cluster_size`` and ``shared``, the rows in both; and ``precision``, ``recall`` and ``f1``.
    """

    def __init__(self, columns: Mapping[str, Array], cells: Array, clusters: Array) -> None:
        super().__init__(columns)
        # The row, column and count of each cell of the picture, and the names of its columns.
        self._cells = cells
        self._clusters = clusters

    def __reduce__(self) -> tuple[Any, ...]:
        return Match, (dict(self), self._cells, self._clusters)

    @documented
    def plot(self, ax: Any = None, *, colors: Any = "Blues") -> Any:
        """Draw each class's rows by cluster, with every cluster beside its class.

        Parameters
        ----------
        $ax
        $colormap

        Returns
        -------
        $axes
        """
        shape = (len(self["class"]), len(self._clusters))
        if shape[0] * shape[1] > _MOST_DRAWN_CELLS:
            raise ValueError(f"{shape[0]:,} classes by {shape[1]:,} clusters are too many to draw.")
        counts = np.zeros(shape, np.int64)
        counts[self._cells[0], self._cells[1]] = self._cells[2]
        shares = counts / self["class_size"][:, None]
        names = self["class"].tolist(), self._clusters.tolist()
        ax = matrices.draw(ax, shares, *names, "share of the class", colors, counts)
        ax.set(xlabel="cluster", ylabel="class")
        return ax


@documented
def match(labels_true: LabelsLike, labels_pred: LabelsLike, *, noise: LabelOrLabels = -1) -> Match:
    """Pair each class with its own cluster, so that the most rows agree.

    Parameters
    ----------
    labels_true : array-like of shape (n_rows,)
        Each row's class. Rows where it is missing are left out.
    $labels_pred
    noise : label, collection of labels or None, default=-1
        Labels in `labels_pred` that are no cluster, and so are paired with no class.

    Returns
    -------
    Match

    Examples
    --------
    >>> match(["cat", "cat", "dog", "dog"], [7, 7, 7, 3])
    class  cluster  class_size  cluster_size  shared  precision  recall      f1
      cat        7           2             3       2     0.6667       1     0.8
      dog        3           2             1       1          1     0.5  0.6667
    """
    noise_labels = as_label_list(noise, "noise")
    check_indexes({"labels_true": labels_true, "labels_pred": labels_pred})
    true, predicted = paired([labels_true, labels_pred])
    classes, clusters = (
        as_partial_labeling(true, "labels_true"),
        as_labeling(predicted, "labels_pred"),
    )
    check_same_length(len(classes), len(clusters))
    if not classes.n_kept:
        raise ValueError("No row has a true label.")
    if classes.n_kept < len(classes):
        is_known = classes.codes >= 0
        classes, clusters = (encoded(Keys(x.codes[is_known], x.names)) for x in (classes, clusters))

    table = count_labelings(classes, clusters)
    is_noise = are_among(clusters.names, noise_labels)
    partners, shared = _partners(table, is_noise)
    cluster_sizes = np.where(partners >= 0, clusters.counts[partners], 0)
    columns = {
        "class": classes.names,
        "cluster": np.append(clusters.names.astype(object), [None])[partners],
        "class_size": classes.counts,
        "cluster_size": cluster_sizes,
        "shared": shared,
        "precision": shared / np.maximum(cluster_sizes, 1),
        "recall": shared / classes.counts,
        "f1": 2 * shared / (classes.counts + cluster_sizes),
    }
    order = display_order(labels_true, classes.names)
    class_places = np.argsort(order)
    cluster_order = _beside_classes(table, class_places, partners, is_noise)
    cells = [class_places[table.rows], np.argsort(cluster_order)[table.columns], table.counts]
    ordered = {name: column[order] for name, column in columns.items()}
    return Match(ordered, np.array(cells), clusters.names[cluster_order])


def _partners(table: Contingency, is_noise: Array) -> tuple[Array, Array]:
    """Each class's cluster or -1, and the rows that they share."""
    partners = np.full(len(table.row_sums), -1)
    shared = np.zeros(len(partners), np.int64)
    is_open = ~is_noise[table.columns]
    if is_open.any():
        if not is_open.all():
            cells = table.rows[is_open], table.columns[is_open], table.counts[is_open]
            table = Contingency.from_cells(*cells)
        rows, columns, counts = matched_cells(table)
        partners[rows] = columns
        shared[rows] = counts
    return partners, shared


def _beside_classes(table: Contingency, places: Array, partners: Array, is_noise: Array) -> Array:
    """The clusters in the order of their classes. One with none follows its commonest."""
    homes = np.zeros(len(is_noise))
    rising = np.argsort(table.counts, kind="stable")
    homes[table.columns[rising]] = places[table.rows[rising]] + 0.5
    homes[partners[partners >= 0]] = places[partners >= 0]
    return np.lexsort((-table.column_sums, homes, is_noise))
