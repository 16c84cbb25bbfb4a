"""A benchmark: one input, and the calls that are timed on it."""

import dataclasses
import importlib.util
from collections.abc import Callable
from typing import Any

OURS, SKLEARN = "fastclust", "scikit-learn"
# The optional peers, by their modules.
_MODULES = {name: name for name in ("faiss", "genieclust", "hdbscan")} | {
    "scib-metrics": "scib_metrics",
    "scikit-learn-intelex": "sklearnex",
}


@dataclasses.dataclass(frozen=True)
class Case:
    group: str
    name: str
    # Makes the arguments of every call.
    build: Callable[[], tuple]
    # By contender; fastclust is first.
    calls: dict[str, Callable[..., Any]]
    # The least ratio of a contender's time to ours.
    targets: dict[str, float] = dataclasses.field(default_factory=dict)
    # Contenders that do a part of the job, and the factor that scales their time to all of it.
    scaled: dict[str, float] = dataclasses.field(default_factory=dict)
    # Whether the peers take seconds, and so are run once.
    slow: bool = False
    full_only: bool = False
    # Whether the calls return the same quantity.
    comparable: bool = True

    def contenders(self):
        """Those that are installed."""
        return [name for name in self.calls if importlib.util.find_spec(_MODULES.get(name, "sys"))]
