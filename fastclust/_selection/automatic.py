"""`select_k` with no estimator and no methods: the search's verdict, as a Selection."""

import math

import numpy as np

from fastclust._geometry.dispersion import within_cluster_dispersion
from fastclust._selection import summary
from fastclust._selection.clusterers.kmeans import KMeans
from fastclust._selection.elbow import find_elbow
from fastclust._selection.gap import Gap, gap_of
from fastclust._selection.observations import Observations, feasible
from fastclust._selection.result import Findings, runners_up
from fastclust._selection.search.compact import SCORES
from fastclust._selection.search.labels import all_labels
from fastclust._selection.search.survey import Survey
from fastclust._selection.search.verdict import best_k

# The gap decides nothing here, so it is kept small: its rows, references and largest k.
_GAP_ROWS, _GAP_REFS, _GAP_MOST = 500, 8, 50
# Modes that did not win are offered if labelling every row takes at most this many pairs.
_CHEAP_PAIRS = 1e9


def findings_of(survey: Survey, k_values: list[int] | None, seed: int) -> Findings:
    rows, sample, path, verdict, most = survey
    n_rows = rows.shape[0]
    if k_values is None:
        path.add([min(verdict.k, most)])
        ks = sorted(path.fits)
    else:
        ks = feasible(k_values, most, n_rows)
        path.add(ks)
    scores = {name: {k: path.scores[name][k] for k in ks} for name in SCORES}
    k = verdict.k if verdict.k in ks else best_k(scores["silhouette"]) or ks[0]

    n_modes = 1 if verdict.modes is None else int(verdict.modes.max()) + 1
    is_connected = verdict.shape == "connected"
    is_cheap = n_rows * len(sample.points) <= _CHEAP_PAIRS
    offers_modes = n_modes > 1 and n_modes in ks and (is_connected or (is_cheap and n_modes != k))
    centres = {each: path.fits[each].centres for each in ks}
    modes = (verdict.split or verdict.modes) if offers_modes else None
    labelings, mode_labels = all_labels(rows, sample, centres, path.cells, modes)
    if mode_labels is not None:
        labelings[n_modes] = mode_labels

    gap = _gap(survey, ks, seed)
    wks = np.array(list(scores["wk"].values()))
    picks = {
        "gap": gap.k if gap else None,
        "elbow": find_elbow(ks, wks),
        "silhouette": best_k(scores["silhouette"]),
        "calinski_harabasz": best_k(scores["calinski_harabasz"]),
        "davies_bouldin": best_k({k: -value for k, value in scores["davies_bouldin"].items()}),
        "density": n_modes if n_modes in ks else None,
    }
    columns = {"k": np.array(ks)} | {name: np.array(list(scores[name].values())) for name in SCORES}
    unit = sample.projection.radius / sample.projection.scale
    n_kept = np.count_nonzero(labelings[k] >= 0)
    with np.errstate(over="ignore"):
        columns["wk"] = wks * (n_kept / len(sample.points)) * unit * unit

    others = runners_up(scores["silhouette"], k, [n_modes] * offers_modes)
    return Findings(
        k=k,
        strength=verdict.strength if k == verdict.k or verdict.k == 1 else "weak",
        shape="connected" if is_connected and k == verdict.k else "compact",
        runners_up=others,
        picks=picks,
        columns=columns,
        labelings=labelings,
        gap=gap,
        remarks=summary.on_search(verdict, k, ks) + summary.on_sample(sample, rows.shape),
        is_kmeans=not is_connected,
    )


def _gap(survey: Survey, ks: list[int], seed: int) -> Gap | None:
    points = survey.sample.points
    some = np.random.default_rng([seed, 5]).permutation(len(points))[:_GAP_ROWS]
    ks = [k for k in ks if k <= _GAP_MOST]
    if not ks:
        return None
    unit = points[some] - points[some].mean(axis=0, dtype=np.float64)
    wks = [within_cluster_dispersion(unit, survey.path.fits[k].labels[some]) for k in ks]
    size = survey.sample.projection.radius / survey.sample.projection.scale
    data = Observations(unit, lambda: unit, size * math.sqrt(survey.rows.shape[0] / len(some)))
    return gap_of(data, KMeans(1, seed), ks, wks, seed, _GAP_REFS)
