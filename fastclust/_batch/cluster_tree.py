"""How rows flow between the clusters of successive labelings."""

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np

from fastclust._agreement.counting import count_labelings
from fastclust._docstrings import documented
from fastclust._inputs.columns import named_labelings
from fastclust._inputs.display import display_order
from fastclust._inputs.encoding import as_labeling
from fastclust._inputs.pairing import check_indexes, paired
from fastclust._inputs.parameters import check_same_length
from fastclust._plot import flows
from fastclust._table import Table, objects
from fastclust._types import Array, LabelingsLike


class ClusterTree(Table):
    """A `Table` with a row for each two clusters of successive labelings that share rows.

    Its columns are ``from_labeling``, ``from_cluster``, ``to_labeling``, ``to_cluster``, ``size``
    and ``share``, which is the part of the later cluster that came this way.
    """

    def __init__(self, columns: Mapping[str, Array], picture: tuple[Any, ...]) -> None:
        super().__init__(columns)
        # The arguments of `flows.draw`.
        self._picture = picture

    def __reduce__(self) -> tuple[Any, ...]:
        return ClusterTree, (dict(self), self._picture)

    @documented
    def plot(self, ax: Any = None, *, colors: Any = None) -> Any:
        """Draw a level for each labeling. Shares under 5% are left out.

        Parameters
        ----------
        $ax
        colors : list, dict or str, optional
            A colour for each labeling, in order or by name, or the name of a colormap.

        Returns
        -------
        $axes
        """
        levels, nodes, edges = self._picture
        return flows.draw(ax, levels, nodes, edges, "Set3" if colors is None else colors)


@documented
def cluster_tree(labelings: LabelingsLike) -> ClusterTree:
    """The clustering tree of a sweep of k or of resolution (Zappia and Oshlack, 2018).

    A cluster that draws its rows from several earlier ones is a sign of over-clustering. -1 is an
    ordinary label here.

    Parameters
    ----------
    $labelings
        Two or more, from the coarsest to the finest.

    Returns
    -------
    ClusterTree

    Examples
    --------
    >>> cluster_tree({1: [0, 0, 0], 2: [0, 1, 1]})
    from_labeling  from_cluster  to_labeling  to_cluster  size  share
                1             0            2           0     1      1
                1             0            2           1     2      1
    """
    named = named_labelings(labelings)
    if len(named) < 2:
        raise ValueError("A cluster tree needs at least two labelings.")
    check_indexes({f"labeling {name!r}": labels for name, labels in named.items()})
    levels = []
    for (name, given), labels in zip(named.items(), paired(list(named.values())), strict=True):
        labeling = as_labeling(labels, f"labeling {name!r}")
        levels.append(labeling.reordered(display_order(given, labeling.names)))
    check_same_length(*map(len, levels))

    edges, parts = [], []
    for (name, upper), (next_name, lower) in itertools.pairwise(zip(named, levels, strict=True)):
        table = count_labelings(upper, lower)
        order = np.argsort(table.rows * lower.n_clusters + table.columns)
        starts, ends, sizes = table.rows[order], table.columns[order], table.counts[order]
        edges.append((starts, ends, sizes))
        parts.append(
            {
                "from_labeling": objects([name]).repeat(len(sizes)),
                "from_cluster": upper.names.astype(object)[starts],
                "to_labeling": objects([next_name]).repeat(len(sizes)),
                "to_cluster": lower.names.astype(object)[ends],
                "size": sizes,
                "share": sizes / lower.counts[ends],
            }
        )
    columns = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
    nodes = [(level.names, level.counts) for level in levels]
    return ClusterTree(columns, (list(named), nodes, edges))
