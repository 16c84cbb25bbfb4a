"""Array aliases shared by every layer."""

from typing import Annotated, Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

# A kernel may write to a Buffer. Every other array is compiled read-only.
Buffer: TypeAlias = Annotated[Array, "written"]
