"""`select_k` with an estimator or methods: every k is fitted to every row, and methods vote."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fastclust._agreement.scores import adjusted_rand_score
from fastclust._batch.evaluate import evaluate
from fastclust._execution import costs
from fastclust._execution.rows import Work
from fastclust._inputs.encoding import as_labeling
from fastclust._selection import observations, summary
from fastclust._selection.clusterers.base import Clusterer
from fastclust._selection.elbow import find_elbow
from fastclust._selection.gap import gap_of
from fastclust._selection.observations import Observations
from fastclust._selection.result import Findings, runners_up
from fastclust._selection.search.survey import Options, Survey
from fastclust._selection.search.verdict import best_k, k_grid, labels_of
from fastclust._types import Array

METHODS = ("gap", "elbow", "silhouette", "calinski_harabasz", "davies_bouldin", "bic")
_LOWER_IS_BETTER = ("davies_bouldin", "bic")
# An estimator has found the search's clusters if it agrees with them to this ARI.
_SAME_CLUSTERS = 0.8


def findings_of(
    X: Any,
    survey: Survey,
    k_values: list[int] | None,
    methods: list[str] | None,
    clusterer: Clusterer,
    options: Options,
) -> Findings:
    verdict = survey.verdict
    has_points = options.metric == "euclidean" and not survey.rows.is_sparse
    data = observations.observations_of(X) if has_points else _in_coordinates(X, survey)
    has_references = clusterer.can_refit and (has_points or clusterer.is_built_in)
    if methods and "gap" in methods and not has_references:
        raise ValueError(
            "The gap statistic needs to cluster uniform points, so it takes no linkage matrix, "
            "and an estimator only on dense X under the Euclidean metric."
        )
    chosen = methods or [name for name in METHODS[:-1] if name != "gap" or has_references]
    ks = k_values or sorted({*k_grid(max(10, math.ceil(1.5 * verdict.k))), verdict.k})
    most = observations.most_clusters(data.unit, ks[-1])
    ks = observations.feasible(ks, most, len(data.unit))

    fits = clusterer.fit(data, ks)
    labelings = {k: fit.labels for k, fit in zip(ks, fits, strict=True)}
    scores = _scores(X, data, labelings, chosen, options)
    if "bic" in chosen:
        if any(fit.bic is None for fit in fits):
            raise ValueError("The method 'bic' needs a mixture model, such as GaussianMixture().")
        scores["bic"] = np.array([fit.bic for fit in fits])
    gap = (
        gap_of(data, clusterer, ks, scores["wk"].tolist(), options.seed)
        if "gap" in chosen
        else None
    )

    merits = {
        name: dict(zip(ks, (-values if name in _LOWER_IS_BETTER else values).tolist(), strict=True))
        for name, values in scores.items()
    }
    found = {name: best_k(by_k) for name, by_k in merits.items()}
    found |= {"gap": gap.k if gap else None, "elbow": find_elbow(ks, scores["wk"])}
    picks = {name: found[name] for name in METHODS if name in chosen}
    peaks = picks | ({"gap": gap.picks["global_max"]} if gap else {})
    rising = [name for name, k in peaks.items() if k == ks[-1] and name != "elbow"]

    k = None if methods else _matching_k(survey, labelings)
    k = k or _voted(picks, rising, ks[0], has_clusters=verdict.k > 1)
    with np.errstate(over="ignore"):
        columns = {"k": np.array(ks), **scores, "wk": scores["wk"] * data.size * data.size}
    ranked = next((merits[name] for name in merits if name != "wk"), {})
    strength = verdict.strength if k == verdict.k or verdict.k == 1 else "weak"
    return Findings(
        k=k,
        strength=strength,
        shape=verdict.shape if k == verdict.k and not clusterer.is_built_in else "compact",
        runners_up=runners_up(ranked, k, [pick for pick in picks.values() if pick]),
        picks=picks,
        columns=columns,
        labelings=labelings,
        gap=gap,
        remarks=summary.on_votes(picks, rising, k, ks, most) + summary.on_search(verdict, k, ks),
        is_kmeans=clusterer.is_built_in,
    )


def _in_coordinates(X: Any, survey: Survey) -> Observations:
    """Means are taken in the search's coordinates, while an estimator still gets X."""
    projection = survey.sample.projection
    blocks = survey.rows.map_blocks(
        projection, work=Work(costs.NUMPY_ROW(survey.sample.points.shape[1]))
    )
    data = observations.observations_of(np.concatenate(list(blocks)))
    return Observations(data.unit, lambda: X, data.size * projection.radius / projection.scale)


def _scores(
    X: Any, data: Observations, labelings: Mapping[int, Array], methods: list[str], options: Options
) -> dict[str, Array]:
    encoded = {k: as_labeling(labels) for k, labels in labelings.items()}
    of_means = [name for name in ("calinski_harabasz", "davies_bouldin") if name in methods]
    found = evaluate(data.unit, encoded, scores=["wk", *of_means], noise=None)
    scores = {"wk": found["wk"]}
    if "silhouette" in methods:
        scores["silhouette"] = evaluate(
            X,
            encoded,
            scores="silhouette",
            metric=options.metric,
            noise=None,
            tol=options.tol,
            max_seconds=options.max_seconds,
            random_state=options.seed % 2**32,
        )["silhouette"]
    return scores | {name: found[name] for name in of_means}


def _matching_k(survey: Survey, labelings: Mapping[int, Array]) -> int | None:
    """The k at which the estimator finds what the search did, if there is one."""
    verdict = survey.verdict
    if verdict.k == 1:
        return 1 if 1 in labelings else None
    searched = labels_of(verdict, survey.path)
    agreements = {
        k: adjusted_rand_score(searched, labels[survey.sample.numbers])
        for k, labels in labelings.items()
    }
    k = verdict.k if agreements.get(verdict.k, 0) >= _SAME_CLUSTERS else best_k(agreements)
    return k if k and agreements[k] >= _SAME_CLUSTERS else None


def _voted(
    picks: Mapping[str, int | None], rising: Sequence[str], least: int, *, has_clusters: bool
) -> int:
    """`rising` names the methods whose score is best at the largest k."""
    if picks.get("gap") == 1 and not has_clusters:
        return 1
    silent: set[str] = set()
    if picks.get("silhouette"):
        # Davies-Bouldin errs where the silhouette does, and would give that view two votes.
        silent.add("davies_bouldin")
        # Long clusters reward ever more cuts under the other scores, but not under the silhouette.
        silent.update(() if "silhouette" in rising else rising)
    votes = sorted(k for name, k in picks.items() if k and name not in silent)
    # The upper median: the methods merge close clusters more often than they split one.
    return votes[len(votes) // 2] if votes else least
