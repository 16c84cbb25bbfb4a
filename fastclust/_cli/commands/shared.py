"""What the commands share."""

import contextlib
import dataclasses
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import fastclust
from fastclust._batch.registry import SCORES
from fastclust._readers.names import label_file

# Three hours of one core: an exact silhouette of about 4 million rows of 50 columns.
_MOST_SECONDS = 10_800.0


@dataclasses.dataclass(frozen=True)
class Effort:
    """The options that `evaluate`, `silhouette` and `select_k` all take."""

    metric: str
    tol: float | None
    seed: int
    jobs: int | None
    force: bool

    @property
    def options(self) -> dict[str, Any]:
        return {
            "metric": self.metric,
            "tol": self.tol,
            "max_seconds": None if self.force else _MOST_SECONDS,
            "random_state": self.seed,
            "n_jobs": self.jobs,
            "progress": sys.stderr.isatty(),
        }


@contextlib.contextmanager
def naming_remedies(tolerance: str = "--tol 0.001") -> Iterator[None]:
    try:
        yield
    except fastclust.TooSlowError as error:
        can_estimate = "tol" in SCORES[error.score].takes
        remedy = f"Estimate it with {tolerance}" if can_estimate else "Drop it"
        raise ValueError(f"{error} {remedy}, or insist with --force.") from None


def words(items: Iterable[str]) -> list[str]:
    return " ".join(items).lower().replace("-", "_").replace(",", " ").split()


def label_files(specs: Iterable[str]) -> list[str]:
    parts = (part for spec in specs for part in (spec, *spec.split(",")))
    return [found[0] for found in map(label_file, parts) if found]
