"""A labeling: a dense code for each row, in the order of the sorted labels."""

import dataclasses
import functools
import itertools
from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from fastclust import _kernels as kernels
from fastclust._execution import dask
from fastclust._inputs.keys import Keys, as_keys, name_order
from fastclust._inputs.parameters import check_same_length
from fastclust._types import Array

UNWEIGHTED = np.empty(0)
# Below this many rows, NumPy is as quick as a kernel and needs no compiling.
_FEW_ROWS = 600
_HEAVIEST = 1e50


class DegenerateError(ValueError):
    """The input is sound, but a score has no value for this labeling."""


@dataclasses.dataclass(frozen=True, eq=False)
class Labeling:
    """Row i is in the cluster names[codes[i]], or is left out if its code is -1."""

    codes: Array
    names: Array
    counts: Array
    weights: Array = dataclasses.field(default_factory=lambda: UNWEIGHTED)
    # The rows, or the weight, left out as noise.
    left_out: float = 0.0

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, span: slice) -> Keys:
        return Keys(self.codes[span], self.names)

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
        if not len(self.weights):
            return self.counts.astype(np.float64)
        return np.bincount(self.codes + 1, self.weights, self.n_clusters + 1)[1:]

    @functools.cached_property
    def order(self) -> Array:
        """The rows that are kept, cluster by cluster."""
        return self.codes.argsort(kind="stable")[len(self.codes) - self.n_kept :]

    @functools.cached_property
    def edges(self) -> Array:
        """Where each cluster starts in `order`, then where the last one ends."""
        return np.concatenate([[0], self.counts.cumsum()])

    @functools.cached_property
    def peers(self) -> Array:
        """For each row, its cluster's weight without the row itself. Empty if weights are."""
        if not len(self.weights):
            return UNWEIGHTED
        sizes = self.sizes[self.codes]
        # Subtracting a row that outweighs the rest would round the rest away.
        dominant = self.weights > 0.75 * sizes
        rest = np.bincount(self.codes + 1, self.weights * ~dominant, self.n_clusters + 1)
        others = np.where(dominant, rest[self.codes + 1], sizes - self.weights)
        return others + np.maximum(self.weights - 1, 0)

    def without(self, noise: Any) -> Self:
        """Leave out the rows whose label is `noise`, whether that is a number or its text."""
        if noise is None:
            return self
        is_noise = np.zeros(self.n_clusters, np.bool_)
        for spelling in (noise, str(noise)):
            is_noise |= self.names.astype(object) == spelling
        if not is_noise.any():
            return self
        lookup = np.append(-1, np.where(is_noise, -1, np.cumsum(~is_noise) - 1))
        return dataclasses.replace(
            self,
            codes=_recoded(self.codes, -1, lookup, self.n_clusters),
            names=self.names[~is_noise],
            counts=self.counts[~is_noise],
            left_out=float(self.sizes[is_noise].sum()),
        )

    def weighted(self, sample_weight: Any) -> Self:
        """Give each row a frequency. Rows of weight 0 are left out."""
        if sample_weight is None:
            return self
        weights = _as_weights(sample_weight, len(self.codes))
        if weights.min() > 0:
            return dataclasses.replace(self, weights=weights)
        codes = np.where(weights > 0, self.codes, -1)
        counts = np.bincount(codes + 1, minlength=self.n_clusters + 1)[1:]
        lookup = np.append(-1, np.cumsum(counts > 0) - 1)
        return dataclasses.replace(
            self,
            codes=_recoded(codes, -1, lookup, self.n_clusters),
            names=self.names[counts > 0],
            counts=counts[counts > 0],
            weights=weights,
        )

    def require_clusters(self) -> None:
        """Scores that compare clusters need two of them, and one with more than a row."""
        repeated = len(self.weights) and self.sizes.max(initial=0) > 1
        if self.n_clusters < 2 or (self.n_clusters == self.n_kept and not repeated):
            raise DegenerateError(
                f"Number of labels is {self.n_clusters}. "
                "Valid values are 2 to n_samples - 1 (inclusive)"
            )


def _as_weights(sample_weight: Any, n_rows: int) -> Array:
    if np.ma.is_masked(sample_weight):
        raise ValueError("sample_weight contains NaN: it has masked entries.")
    weights = np.require(sample_weight, np.float64, ["C", "A", "E"])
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


def _code_type(n_clusters: int) -> Any:
    return np.min_scalar_type(-n_clusters - 2)


def _recoded(values: Array, low: int, lookup: Array, n_clusters: int) -> Array:
    lookup = lookup.astype(_code_type(n_clusters), copy=False)
    if len(values) < _FEW_ROWS:
        return lookup[values.astype(np.int64) - low]
    codes = np.empty(len(values), lookup.dtype)
    kernels.labels.recode(values, low, lookup, codes)
    return codes


def as_labeling(labels: Any, name: str = "labels") -> Labeling:
    """Encode labels. A single column counts as 1D, as it does in scikit-learn."""
    if isinstance(labels, Labeling):
        return labels
    if dask.is_dask(labels):
        tasks = (dask.task(as_labeling, chunk, name) for chunk in dask.chunks_of(labels))
        return concatenated(dask.computed(tasks))
    if isinstance(labels, list) and labels and isinstance(labels[0], list):
        labels = np.array(labels, object)
    if getattr(labels, "shape", ())[1:] == (1,):
        labels = np.asanyarray(labels).reshape(-1)
    return encoded(as_keys(labels, name))


def encoded(keys: Keys) -> Labeling:
    values, names = keys
    if not len(values):
        return Labeling(np.empty(0, np.int8), np.empty(0, np.int64), np.empty(0, np.int64))
    low, high = (0, len(names) - 1) if names is not None else (values.min(), values.max())
    low, span = int(low), int(high) - int(low) + 1
    if span > 4 * len(values):
        values, firsts = kernels.labels.factorize(values.reshape(-1, 1))
        names = keys.values[firsts] if names is None else names[keys.values[firsts]]
        low, span = 0, len(firsts)
    if len(values) < _FEW_ROWS:
        counts = np.bincount(values.astype(np.int64) - low, minlength=span)
    else:
        counts = np.zeros(span, np.int64)
        kernels.labels.tally(values, low, counts)

    used = counts.nonzero()[0]
    if names is None:
        names = used + low
    else:
        used = used[name_order(names[used])]
        names = names[used]
    lookup = np.empty(len(counts), _code_type(len(used)))
    lookup[used] = np.arange(len(used))
    return Labeling(_recoded(values, low, lookup, len(used)), names, counts[used])


def united(names: list[Array]) -> tuple[Array, list[Array]]:
    """The sorted union of several sets of names, and where each set's names lie in it."""
    if len({part.dtype.kind for part in names if len(part)}) > 1:
        names = [part.astype(object) for part in names]
    union = as_labeling(np.concatenate([part for part in names if len(part)] or names))
    edges = np.cumsum([0, *map(len, names)])
    return union.names, [union.codes[start:stop] for start, stop in itertools.pairwise(edges)]


def concatenated(pieces: Iterable[Labeling]) -> Labeling:
    """Join labelings of successive runs of rows."""
    parts = list(pieces)
    if len(parts) == 1:
        return parts[0]
    names, places = united([part.names for part in parts])
    counts = np.zeros(len(names), np.int64)
    for part, place in zip(parts, places, strict=True):
        counts[place] += part.counts
    codes = [
        _recoded(p.codes, 0, place, len(names)) for p, place in zip(parts, places, strict=True)
    ]
    return Labeling(np.concatenate(codes), names, counts)
