"""Summed Euclidean distances to a cluster in two or three columns, in linear time.

docs/architecture.md gives the method and its error bound.

sums         the walk down a tree of queries and a tree of members
boxes        the trees
polynomials  moments going up a tree, and polynomials going down
truncation   the degree that a far box needs
lanes        far boxes side by side, ready to be expanded
plane        their expansion in two columns
space        their expansion in three
"""

from fastclust._kernels.tree.boxes import tree_of
from fastclust._kernels.tree.sums import Cluster, Effort, cluster_of, sums_to

__all__ = ["Cluster", "Effort", "cluster_of", "sums_to", "tree_of"]
