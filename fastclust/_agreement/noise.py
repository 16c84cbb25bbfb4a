"""What noise and unlabelled rows are in a label score."""

from typing import Any

import numpy as np

from fastclust._agreement.contingency import Contingency
from fastclust._agreement.counting import count_labelings
from fastclust._inputs.labeling import DegenerateError, Labeling
from fastclust._inputs.noise import are_among
from fastclust._types import Array

NOISE_AS = ("singletons", "cluster", "drop")


class Truth:
    """True labels, to count labelings against. Rows with no true label are left out."""

    def __init__(
        self, labeling: Labeling, unlabelled: list[Any], noise: list[Any], noise_as: str
    ) -> None:
        self._noise = noise
        self._noise_as = noise_as
        self._is_noise = are_among(labeling.names, noise)
        self._is_unlabelled = are_among(labeling.names, unlabelled)
        if n_missing := len(labeling) - labeling.n_kept:  # they are counted as a last class
            codes = np.where(labeling.codes < 0, labeling.n_clusters, labeling.codes)
            counts = np.append(labeling.counts, n_missing)
            labeling = Labeling(codes, np.arange(len(counts)), counts)
            self._is_noise = np.append(self._is_noise, False)
            self._is_unlabelled = np.append(self._is_unlabelled, True)
        self._labeling = labeling
        self.n_unlabelled = int(labeling.counts[self._is_unlabelled].sum())
        if self.n_unlabelled == len(labeling) > 0:
            raise ValueError("No row has a true label: each is missing or in `unlabelled`.")
        is_grouped = (labeling.counts > 1) & ~self._is_noise & ~self._is_unlabelled
        n_labelled = max(1, len(labeling) - self.n_unlabelled)
        # The share of labelled rows that have another in their class.
        self.grouped_share = int(labeling.counts[is_grouped].sum()) / n_labelled

    def contingency(self, predicted: Labeling) -> Contingency:
        """`predicted` must still have its noise labels."""
        table = count_labelings(self._labeling, predicted)
        is_noise_column = are_among(predicted.names, self._noise)
        if not (self.n_unlabelled or self._is_noise.any() or is_noise_column.any()):
            return table

        rows, columns = table.rows, table.columns
        has_noise = self._is_noise[rows] | is_noise_column[columns]
        repeats = np.ones(len(rows), np.int64)
        counts = table.counts
        if self._noise_as == "singletons":  # each such row gets a cell of its own
            repeats = np.where(has_noise, counts, 1)
            counts = np.where(has_noise, 1, counts)
        if self._noise_as == "drop":
            repeats[has_noise] = 0
        repeats[self._is_unlabelled[rows]] = 0
        if not repeats.any():
            raise DegenerateError("every row with a true label is noise")
        return Contingency.from_cells(
            self._with_noise_ids(rows.repeat(repeats), self._is_noise),
            self._with_noise_ids(columns.repeat(repeats), is_noise_column),
            counts.repeat(repeats),
        )

    def _with_noise_ids(self, ids: Array, is_noise: Array) -> Array:
        """Give noise a new id: one for each cell, or one for all."""
        in_noise = is_noise[ids]
        offsets = np.arange(in_noise.sum()) if self._noise_as == "singletons" else 0
        ids[in_noise] = len(is_noise) + offsets
        return ids
