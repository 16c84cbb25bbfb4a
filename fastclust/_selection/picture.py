"""The sampled rows in a plane, kept for the plot of the clusters."""

from typing import Any

import numpy as np

from fastclust._distances.metrics import WITHOUT_MEANS
from fastclust._execution.rows import Rows
from fastclust._inputs.containers import as_frame
from fastclust._inputs.encoding import as_labeling
from fastclust._selection.observations import principal_axes
from fastclust._selection.result import Findings
from fastclust._selection.search.survey import Survey

_MOST_ROWS = 5000


def picture_of(X: Any, given: Rows, metric: Any, survey: Survey, found: Findings) -> dict[str, Any]:
    """The arguments of `clusters.draw`."""
    n_rows, n_columns = given.shape
    shown = np.sort(np.random.default_rng(0).choice(n_rows, min(n_rows, _MOST_ROWS), replace=False))
    if n_columns <= 2 and metric not in WITHOUT_MEANS and not given.is_sparse:
        points = given.take(shown).astype(np.float64)
        frame = as_frame(X)
        has_names = frame is not None and len(frame.columns) == n_columns
        names = list(map(str, frame.columns)) if has_names else ["column 0", "column 1"]
    else:
        sample = survey.sample
        centre = sample.points.mean(axis=0)
        axes = principal_axes(sample.points - centre)[:, :2]
        unit = sample.projection.radius / sample.projection.scale
        placed = sample.projection(survey.rows.take(shown)) - centre
        points = np.einsum("ij,jk->ik", placed, axes, dtype=np.float64) * unit
        names = ["principal component 1", "principal component 2"]
    if points.shape[1] == 1:
        points = np.column_stack([points, shown])
        names = [names[0], "row"]
    labeling = as_labeling(found.labelings[found.k][shown]).without([-1])
    return {
        "points": points,
        "codes": labeling.codes,
        "clusters": labeling.names.tolist(),
        "names": names,
        "centres": found.shape == "compact",
        "regions": found.is_kmeans and n_columns == 2 and metric == "euclidean",
    }
