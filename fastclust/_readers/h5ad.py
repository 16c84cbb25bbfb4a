"""AnnData files: each entry of obsm is an embedding, and each column of obs a labeling."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from fastclust._extras import require
from fastclust._readers.base import NoRowsError, distinct_names
from fastclust._readers.options import Reading
from fastclust._readers.typed import LoadedSource

_USUAL_EMBEDDING = "X_pca"


class AnnDataSource(LoadedSource):
    @staticmethod
    def recognizes(start: bytes) -> bool:
        return start.startswith(b"\x89HDF")

    def __init__(self, title: str, content: Path | bytes, _reading: Reading) -> None:
        read = require("anndata.io", "h5ad").read_elem
        stored = content if isinstance(content, Path) else io.BytesIO(content)
        with require("h5py", "h5ad").File(stored, "r") as file:
            if "obs" not in file:
                raise ValueError("it is HDF5, but not an AnnData file.")
            obs = read(file["obs"])
            obsm = {name: read(entry) for name, entry in file.get("obsm", {}).items()}
        if not len(obs):
            raise NoRowsError
        obsm = {name: entry for name, entry in obsm.items() if getattr(entry, "ndim", 0) == 2}
        names = distinct_names([*obsm, *obs, obs.index.name or "obs_name"])
        columns = [*map(_as_lists, obsm.values()), *(_as_column(obs[name]) for name in obs)]
        columns.append(pa.array(obs.index.tolist()))
        left_out = dict.fromkeys(names[len(obsm) :], "in obs, not obsm")
        # With several embeddings and no usual one, the user must choose.
        if len(obsm) > 1:
            others = [name for name in obsm if name != _USUAL_EMBEDDING]
            left_out |= dict.fromkeys(others, "an embedding that --columns may choose")
        self.title, self.method = title, "AnnData"
        whole = [c.combine_chunks() if isinstance(c, pa.ChunkedArray) else c for c in columns]
        self._hold(dict(zip(names, whole, strict=True)), left_out)


def _as_column(series: Any) -> Any:
    """Through NumPy, since the command line hides pandas from Arrow."""
    if isinstance(series.dtype, np.dtype) and series.dtype != object:
        return pa.array(series.to_numpy(), from_pandas=True)
    return pa.array(series.astype(object).to_numpy(na_value=None))


def _as_lists(entry: Any) -> Any:
    values = entry.toarray() if hasattr(entry, "toarray") else np.asarray(entry)
    return pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])
