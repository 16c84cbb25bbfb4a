"""Write each row's silhouette width and neighbouring cluster, in the order of the input."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute

from fastclust import Silhouette
from fastclust._cli import table_files
from fastclust._types import Array


def write(
    path: Path, kept: Array, labelings: Mapping[str, Any], widths: Sequence[Silhouette]
) -> None:
    """Rows are numbered from 1. Noise gets no width, and rows that were left out no cluster."""
    # Each input row's place among those that were scored.
    places = pa.array(kept.cumsum() - 1, mask=~kept)
    columns = {"row": pa.array(np.arange(1, len(kept) + 1))}
    for (name, labeling), result in zip(labelings.items(), widths, strict=True):
        assert result.samples is not None
        assert result.neighbors is not None
        names = pa.array(labeling.names.tolist())
        neighbors = pa.array(np.ma.getdata(result.neighbors), names.type)
        is_noise = np.isnan(result.samples)
        neighbor_codes = compute.index_in(neighbors, names).to_numpy()
        found = {
            "cluster": names.take(labeling.codes),
            "silhouette": pa.array(result.samples, mask=is_noise),
            "neighbor": names.take(pa.array(neighbor_codes, mask=is_noise)),
        }
        suffix = f"_{name}" * (len(labelings) > 1)
        columns |= {f"{key}{suffix}": column.take(places) for key, column in found.items()}

    table_files.write(path, [pa.table(columns)])
