"""Type aliases shared by every layer."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import Annotated, Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]

# An argument that a kernel may write to. Its other array arguments are compiled read-only, but
# arrays inside a named tuple keep the flags that they have.
Buffer: TypeAlias = Annotated[Array, "written"]


class Shaped(Protocol):
    """A dataframe, series, sparse matrix, tensor or Dask collection."""

    @property
    def shape(self) -> Any: ...


# What users pass.
MatrixLike: TypeAlias = ArrayLike | Shaped
LabelsLike: TypeAlias = ArrayLike | Shaped | Sequence[Hashable]
LabelingsLike: TypeAlias = LabelsLike | Sequence[LabelsLike] | Mapping[Any, LabelsLike]
MetricLike: TypeAlias = str | Callable[..., float]
LabelOrLabels: TypeAlias = Hashable | Collection[Hashable]
RandomStateLike: TypeAlias = int | np.random.RandomState | np.random.Generator | None
