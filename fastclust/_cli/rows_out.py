"""Write each row's silhouette width and neighbouring cluster, in the order of the input."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv, parquet

from fastclust import Silhouette
from fastclust._cli.output import inert, replacing
from fastclust._types import Array


def write(path: Path, kept: Array, labelings: Mapping[str, tuple[Any, Silhouette]]) -> None:
    """Rows are numbered from 1. Noise gets no width, and rows that were left out no cluster."""
    is_text = path.suffix.lower() != ".parquet"
    # Each input row's place among those that were scored.
    places = pa.array(kept.cumsum() - 1, mask=~kept)
    columns = {"row": pa.array(np.arange(1, len(kept) + 1))}
    for name, (labeling, result) in labelings.items():
        assert result.samples is not None
        assert result.neighbors is not None
        names = pa.array(labeling.names.tolist())
        neighbors = pa.array(np.ma.getdata(result.neighbors), names.type)
        shown = pa.array(map(inert, labeling.names.tolist())) if is_text else names
        is_noise = np.isnan(result.samples)
        neighbor_codes = compute.index_in(neighbors, names).to_numpy()
        found = {
            "cluster": shown.take(labeling.codes),
            "silhouette": pa.array(result.samples, mask=is_noise),
            "neighbor": shown.take(pa.array(neighbor_codes, mask=is_noise)),
        }
        suffix = f"_{name}" * (len(labelings) > 1)
        columns |= {f"{key}{suffix}": column.take(places) for key, column in found.items()}

    with replacing(path) as draft:
        if is_text:
            with pa.output_stream(draft) as file:  # compresses if the name says so
                separator = "\t" if ".tsv" in path.name.lower() else ","
                csv.write_csv(pa.table(columns), file, csv.WriteOptions(delimiter=separator))
        else:
            parquet.write_table(pa.table(columns), draft)
