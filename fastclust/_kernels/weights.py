"""How a kernel reads `Weights.values`."""

from typing import Any

from fastclust._kernels.compiling import helper
from fastclust._types import Array


@helper
def is_weighted(weights: Array) -> bool:
    return len(weights) > 0


@helper
def weight_at(weights: Array, row: Any) -> float:
    return weights[row] if len(weights) else 1.0
