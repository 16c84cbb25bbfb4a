"""Type aliases shared by every layer."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import Annotated, Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[Any]

# An argument that a kernel may write to. Its other array arguments are compiled read-only, but
# arrays inside a named tuple keep the flags that they have.
type Buffer = Annotated[Array, "written"]


class Shaped(Protocol):
    """A dataframe, series, sparse matrix, tensor or Dask collection."""

    @property
    def shape(self) -> Any: ...


# What users pass.
type MatrixLike = ArrayLike | Shaped
type LabelsLike = ArrayLike | Shaped | Sequence[Hashable]
type LabelingsLike = LabelsLike | Sequence[LabelsLike] | Mapping[Any, LabelsLike]
type MetricLike = str | Callable[..., float]
type LabelOrLabels = Hashable | Collection[Hashable]
type RandomStateLike = int | np.random.RandomState | np.random.Generator | None
