"""Compiled loops: arrays in, buffers out. The only package that imports Numba.

Callers write `kernels.moments.sum_clusters(...)`. A module loads on first use, so importing
fastclust does not import Numba.
"""

import importlib.util
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fastclust._kernels import bounds as bounds
    from fastclust._kernels import cache as cache
    from fastclust._kernels import centres as centres
    from fastclust._kernels import columns as columns
    from fastclust._kernels import contingency as contingency
    from fastclust._kernels import density as density
    from fastclust._kernels import extremes as extremes
    from fastclust._kernels import formulas as formulas
    from fastclust._kernels import graphs as graphs
    from fastclust._kernels import information as information
    from fastclust._kernels import kmeans as kmeans
    from fastclust._kernels import labels as labels
    from fastclust._kernels import lisi as lisi
    from fastclust._kernels import matrix_sums as matrix_sums
    from fastclust._kernels import modes as modes
    from fastclust._kernels import moments as moments
    from fastclust._kernels import neighbors as neighbors
    from fastclust._kernels import pair_counts as pair_counts
    from fastclust._kernels import pair_sums as pair_sums
    from fastclust._kernels import spanning_trees as spanning_trees
    from fastclust._kernels import sparse as sparse
    from fastclust._kernels import strata as strata
    from fastclust._kernels import strips as strips
    from fastclust._kernels import tree as tree
    from fastclust._kernels import tubes as tubes
    from fastclust._kernels import ward as ward
    from fastclust._kernels import widths as widths
else:

    def __getattr__(name: str) -> ModuleType:
        if not importlib.util.find_spec(f"{__name__}.{name}"):
            raise AttributeError(name)
        return importlib.import_module(f"{__name__}.{name}")
