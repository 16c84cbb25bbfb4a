"""A labeling: a dense code for each row, in the order of the sorted labels."""

import dataclasses
import functools
from typing import Any, Self

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution import dask
from fastclust._inputs.containers import to_numpy
from fastclust._inputs.noise import are_among
from fastclust._inputs.parameters import check_same_length
from fastclust._types import Array
from fastclust._weights import UNWEIGHTED, Weights

# Below this many rows, NumPy is as quick as a kernel and needs no compiling.
FEW_ROWS = 600
_HEAVIEST = 1e50


class DegenerateError(ValueError):
    """The input is sound, but a score has no value for this labeling."""


@dataclasses.dataclass(frozen=True, eq=False)
class Labeling:
    """Row i is in the cluster names[codes[i]], or is left out if its code is -1."""

    codes: Array
    names: Array
    counts: Array
    weights: Weights = UNWEIGHTED
    # The rows, or the weight, left out as noise.
    left_out: float = 0.0

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def shape(self) -> tuple[int]:
        return (len(self.codes),)

    @property
    def n_clusters(self) -> int:
        return len(self.counts)

    @functools.cached_property
    def n_kept(self) -> int:
        return int(self.counts.sum())

    @property
    def coverage(self) -> float:
        kept = float(self.sizes.sum())
        return kept / (kept + self.left_out) if kept else 0.0

    @functools.cached_property
    def sizes(self) -> Array:
        """Each cluster's weight."""
        if not self.weights:
            return self.counts.astype(np.float64)
        return self.weights.totals(self.codes, self.n_clusters)

    @functools.cached_property
    def order(self) -> Array:
        """The rows that are kept, cluster by cluster."""
        return self.codes.argsort(kind="stable")[len(self.codes) - self.n_kept :]

    @functools.cached_property
    def edges(self) -> Array:
        """Where each cluster starts in `order`, then where the last one ends."""
        return np.concatenate([[0], self.counts.cumsum()])

    @functools.cached_property
    def peers(self) -> Weights:
        """For each weighted row, its cluster's weight without the row itself."""
        if not self.weights:
            return UNWEIGHTED
        weights = self.weights.values
        sizes = np.append(self.sizes, 0)[self.codes]
        # Subtracting a row that outweighs the rest would round the rest away.
        is_dominant = weights > 0.75 * sizes
        rest = np.bincount(self.codes + 1, weights * ~is_dominant, self.n_clusters + 1)
        others = np.where(is_dominant, rest[self.codes + 1], sizes - weights)
        return Weights(others + np.maximum(weights - 1, 0))

    @property
    def degeneracy(self) -> str | None:
        """Scores that compare clusters need two of them, and one with more than a row."""
        if self.n_clusters < 2:
            return "there is only one cluster" if self.n_clusters else "every row is noise"
        is_repeated = self.weights and self.sizes.max() > 1
        if self.n_clusters == self.n_kept and not is_repeated:
            return "every row is its own cluster"
        return None

    def require_clusters(self) -> None:
        if self.degeneracy:
            raise DegenerateError(
                f"Number of labels is {self.n_clusters}. "
                "Valid values are 2 to n_samples - 1 (inclusive)"
            )

    def without(self, noise: list[Any]) -> Self:
        """Leave out the rows that have any of these labels."""
        if not noise or not (is_noise := are_among(self.names, noise)).any():
            return self
        left_out = self.left_out + float(self.sizes[is_noise].sum())
        kept = self._with_clusters(self.codes, self.counts * ~is_noise)
        return dataclasses.replace(kept, left_out=left_out)

    def reordered(self, order: Array) -> Labeling:
        """Cluster order[i] becomes cluster i, so the names may no longer be sorted."""
        codes = recoded(self.codes, -1, np.append(-1, np.argsort(order)), self.n_clusters)
        return dataclasses.replace(
            self, codes=codes, names=self.names[order], counts=self.counts[order]
        )

    def merged(self) -> Labeling:
        """The kept rows as one cluster."""
        return Labeling(np.minimum(self.codes, 0), self.names[:1], self.counts.sum(keepdims=True))

    def weighted(self, sample_weight: Any) -> Self:
        """Give each row a frequency. Rows of weight 0 are left out."""
        if sample_weight is None:
            return self
        weights = _as_weights(sample_weight, len(self.codes))
        weighted = dataclasses.replace(self, weights=Weights(weights))
        if weights.min() > 0:
            return weighted
        codes = np.where(weights > 0, self.codes, -1)
        counts = np.bincount(codes + 1, minlength=self.n_clusters + 1)[1:]
        return weighted._with_clusters(codes, counts)

    def _with_clusters(self, codes: Array, counts: Array) -> Self:
        """Drop the clusters whose count is 0, and number the rest."""
        remains = counts > 0
        new_codes = np.where(remains, np.cumsum(remains) - 1, -1)
        return dataclasses.replace(
            self,
            codes=recoded(codes, -1, np.append(-1, new_codes), self.n_clusters),
            names=self.names[remains],
            counts=counts[remains],
        )


def one_cluster(n_rows: int) -> Labeling:
    return Labeling(np.zeros(n_rows, np.int8), np.zeros(1), np.array([n_rows]))


def _as_weights(sample_weight: Any, n_rows: int) -> Array:
    if np.ma.is_masked(sample_weight):
        raise ValueError("sample_weight contains NaN: it has masked entries.")
    if dask.is_dask(sample_weight):
        sample_weight = np.concatenate(list(dask.map_chunks(to_numpy, sample_weight)))
    weights = np.require(to_numpy(sample_weight), np.float64, ["C", "A", "E"])
    if weights.ndim != 1:
        raise ValueError(f"sample_weight must be 1D: shape is {weights.shape}")
    check_same_length(n_rows, len(weights))
    heaviest = weights.max()
    if not (weights.min() >= 0 and heaviest <= _HEAVIEST):
        row = ((weights >= 0) & (weights <= _HEAVIEST)).argmin()
        raise ValueError(
            f"sample_weight must be non-negative, not NaN and at most {_HEAVIEST:g}: "
            f"row {row} has {weights[row]}."
        )
    if not heaviest:
        raise ValueError("sample_weight is zero for every row.")
    return weights


def code_type(n_clusters: int) -> Any:
    return np.min_scalar_type(-n_clusters - 2)


def recoded(values: Array, low: int, lookup: Array, n_clusters: int) -> Array:
    """lookup[values - low], in the narrowest dtype."""
    lookup = lookup.astype(code_type(n_clusters), copy=False)
    if len(values) < FEW_ROWS:
        return lookup[values.astype(np.int64) - low]
    codes = np.empty(len(values), lookup.dtype)
    kernels.labels.recode(values, low, lookup, codes)
    return codes
