"""What a strategy is asked for, and what it offers."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from fastclust._distances.space import Space
from fastclust._geometry.silhouette.widths import Widths
from fastclust._inputs.labeling import Labeling


class Request(NamedTuple):
    metric: Any = "euclidean"
    options: Mapping[str, Any] = {}
    # Whether each row's width is wanted.
    by_row: bool = False
    tol: float | None = None
    row_tol: float | None = None
    seed: int = 0
    # A plan that takes longer will not be run, so it need not be made.
    seconds_to_beat: float = math.inf


class Plan(NamedTuple):
    """`run` gives the widths of each labeling, or None to leave it to another strategy."""

    seconds: float
    run: Callable[[], Sequence[Widths | None]]


# It returns None for what it cannot do.
Strategy = Callable[[Space, Sequence[Labeling], Request], Plan | None]
