"""Compiled loops: arrays in, buffers out. The only package that imports Numba.

Callers write `kernels.moments.sum_clusters(...)`. A module loads on first use, so importing
fastclust does not import Numba.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fastclust._kernels import (  # noqa: F401 - tells type checkers what __getattr__ loads
        bounds as bounds,
        centres as centres,
        columns as columns,
        contingency as contingency,
        density as density,
        extremes as extremes,
        information as information,
        kmeans as kmeans,
        labels as labels,
        moments as moments,
        pair_sums as pair_sums,
        sparse as sparse,
        strips as strips,
        widths as widths,
    )
else:

    def __getattr__(name: str) -> ModuleType:
        if name.startswith("_"):
            raise AttributeError(name)
        return importlib.import_module(f"{__name__}.{name}")
