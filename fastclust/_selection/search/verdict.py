"""Three questions, in turn: are there clusters, are they compact or connected, and how many."""

import math
from typing import NamedTuple

import numpy as np

from fastclust._agreement.scores import purity_score
from fastclust._execution.threads import ordered_map
from fastclust._selection.search import population
from fastclust._selection.search.columns import Split, best_split
from fastclust._selection.search.compact import KMeansPath
from fastclust._selection.search.modes import SHALLOWEST, Landscape, Modes
from fastclust._selection.search.sample import Sample
from fastclust._selection.search.valleys import Tubes
from fastclust._types import Array

MOST_CLUSTERS = 600
# Every k up to this is tried, and beyond it each is this factor above the last.
_EVERY_K, _GROWTH = 20, 1.12
_LEAST_RANGE = 12
# A silhouette under this shows overlap, and its top is every k within this share of the best.
_OVERLAPPING, _PLATEAU = 0.25, 0.95
_INTO_PLATEAU = 1.25
# The separation of k-means clusters is 1.73 if they cut up an even curve and about 1.9 if an even
# plane. Two Gaussians that are four deviations apart have 2.1.
_CUT_UP, _SEPARATE = 1.93, 2.05
# Beside a gap of some depth, a saddle that is this much shallower is a ripple, if it is no gap too.
_RIPPLE, _GAP = 1.8, 2.0
# In more dimensions than this, density is hard to trace.
_MANY_DIMENSIONS = 3.5
# The share of rows on which k-means respects the modes, and on which it is the same as they.
_AGREEMENT, _SAME = 0.85, 0.975
# A valley that is at most this share of its peaks is all but empty.
_EMPTY_VALLEY = 0.1
# A row touches this many of its nearest neighbours.
_TOUCHING = 5


class Verdict(NamedTuple):
    k: int
    strength: str = "none"
    shape: str = "compact"
    # The labels of the density's modes, if there are several.
    modes: Array | None = None
    # The least and the greatest k that score alike, if the top is flat.
    plateau: tuple[int, int] | None = None
    # Set where the modes are those of one column.
    split: Split | None = None


def k_grid(top: int) -> list[int]:
    ks = list(range(1, min(top, _EVERY_K) + 1))
    while (following := round(ks[-1] * _GROWTH)) <= top and ks[-1] >= _EVERY_K:
        ks.append(following)
    return ks


def verdict_of(sample: Sample, path: KMeansPath, most: int) -> Verdict:
    """`most` is the largest k that the rows allow."""
    verdict = _of_all_columns(sample, path, most)
    is_clear = verdict.strength == "clear"
    split = best_split(sample, _EMPTY_VALLEY) if is_clear else best_split(sample)
    if split is None or sample.columns is None or not verdict.k < split.k <= most:
        return verdict
    labels = split.labels(sample.columns)
    # Rings and other shapes cast valleys on a column, so clear clusters may only be subdivided.
    if is_clear and purity_score(labels_of(verdict, path), labels) < _SAME:
        return verdict
    return Verdict(split.k, "weak", "connected", labels, split=split)


def labels_of(verdict: Verdict, path: KMeansPath) -> Array:
    """The sample's clusters."""
    if verdict.modes is not None and verdict.shape == "connected":
        return verdict.modes
    return path.fits[verdict.k].labels


def _of_all_columns(sample: Sample, path: KMeansPath, most: int) -> Verdict:
    n_rows = len(sample.points)
    top = min(most, MOST_CLUSTERS, max(2, n_rows // sample.fewest_rows))
    if top < 2 or n_rows < 2 * sample.fewest_rows:
        path.add(range(1, min(most, _LEAST_RANGE) + 1))
        return Verdict(1)
    landscape = Landscape(sample)
    proven = landscape.strict()[-1].k
    suggested = landscape.believed().k
    _search_range(path, suggested, top)
    tubes = _tubes(sample, path)
    n_valleys = max(each.n_groups(sample.fewest_rows) for each in tubes.values())

    has_modes = proven > 1 or landscape.lenient(least_share=0.01)[-1].k > 1
    has_valleys = n_valleys > 1 or any(each.are_valleys_together() for each in tubes.values())
    if not (has_modes or has_valleys or population.is_mixture(sample, tubes[2])):
        return Verdict(1)

    deepest = max(modes.deepest for modes in landscape.lenient())
    modes = landscape.believed(min(max(deepest - _RIPPLE, SHALLOWEST), _GAP))
    k, plateau = _best_compact(sample, path, max(2, proven, modes.k, n_valleys))
    if modes.k == 1:
        is_compact = _separation(sample, path, k, modes) > _CUT_UP and not landscape.has_curves
        if not is_compact and landscape.dimension < _MANY_DIMENSIONS:
            modes = _faint_modes(sample, landscape)
        is_compact |= modes.k == 1
    else:
        is_compact = _is_compact(sample, path, k, modes, landscape, suggested)

    mode_labels = modes.labels if modes.k > 1 else None
    if not is_compact:
        is_clear = modes.k == proven == suggested or modes.k == _steady_count(landscape)
        return Verdict(modes.k, "clear" if is_clear else "weak", "connected", mode_labels)
    # The silhouette is apt to merge the closest two clusters, and Calinski-Harabasz is not.
    if best_k(path.scores["calinski_harabasz"]) == k + 1:
        k += 1
    is_clear = not plateau and k in (proven, n_valleys) and k >= suggested
    return Verdict(k, "clear" if is_clear else "weak", "compact", mode_labels, plateau)


def best_k(scores: dict[int, float]) -> int | None:
    """Ties go to the least k."""
    scored = [k for k in sorted(scores) if not math.isnan(scores[k])]
    return max(scored, key=scores.__getitem__, default=None)


def _search_range(path: KMeansPath, n_modes: int, top: int) -> None:
    """Go on to twice the number of modes, and to twice the best k so far."""
    reach = max(_LEAST_RANGE, 2 * n_modes + 2)
    while True:
        path.add([*k_grid(min(reach, top)), min(n_modes, top)])
        best = best_k(path.scores["silhouette"]) or 1
        if reach >= min(2 * best, top):
            return
        reach = 2 * best + 2


def _tubes(sample: Sample, path: KMeansPath) -> dict[int, Tubes]:
    """For every small k, and for the few large ones that score best."""
    silhouettes = path.scores["silhouette"]
    large = sorted((k for k in silhouettes if k > _EVERY_K), key=silhouettes.__getitem__)
    ks = [k for k in silhouettes if 1 < k <= _EVERY_K] + large[-3:]
    found = ordered_map(lambda k: Tubes(sample.points, path.fits[k]), ks, len(ks))
    return dict(zip(ks, found, strict=True))


def _best_compact(
    sample: Sample, path: KMeansPath, least: int
) -> tuple[int, tuple[int, int] | None]:
    """The best silhouette from the least k that the evidence allows, and any plateau there."""

    def contenders() -> dict[int, float]:
        allowed = [k for k in path.fits if k >= min(least, max(path.fits))]
        sound = [k for k in allowed if _smallest(path, k) >= sample.fewest_rows]
        return {k: path.scores["silhouette"][k] for k in sound or allowed}

    scores = contenders()
    k = best_k(scores) or 2
    near_top = sorted(each for each in scores if scores[each] >= _PLATEAU * scores[k])
    if scores[k] < _OVERLAPPING and len(near_top) > 2:
        # At the very start of a plateau, clusters are still being told apart.
        k = max(each for each in near_top if each <= _INTO_PLATEAU * near_top[0])
        return k, (near_top[0], near_top[-1])
    while True:  # close in on a peak between the k of the grid
        below = max((each for each in path.fits if each < k), default=k)
        above = min((each for each in path.fits if each > k), default=k)
        between = set(np.linspace(below, above, 9).round().astype(int).tolist()) - set(path.fits)
        if not between:
            return k, None
        path.add(between)
        k = best_k(contenders()) or k


def _smallest(path: KMeansPath, k: int) -> int:
    return int(np.bincount(path.fits[k].labels, minlength=k).min())


def _is_compact(
    sample: Sample, path: KMeansPath, k: int, modes: Modes, landscape: Landscape, suggested: int
) -> bool:
    """Whether k-means respects the modes, and splits them only where clusters really part."""
    labels = path.fits[k].labels
    agreement = purity_score(modes.roots, labels)
    is_vague = landscape.dimension > _MANY_DIMENSIONS and modes.deepest < _GAP + 1
    if agreement < _AGREEMENT and not (is_vague and k > modes.k):
        return False
    if k == modes.k:
        cut, cut_by_modes = (_cut_edges(sample, each).sum() for each in (labels, modes.roots))
        return bool(cut <= 1.5 * cut_by_modes) or agreement >= _SAME
    if k <= 1.1 * suggested and suggested < 2 * modes.k:  # they all but agree
        return True
    # k-means finds the chance gaps in small clusters.
    needed = _SEPARATE + 0.4 / math.sqrt(len(labels) / k)
    return not landscape.has_curves and _separation(sample, path, k, modes) > needed


def _cut_edges(sample: Sample, labels: Array) -> Array:
    """For each row, how many of its nearest neighbours are in other clusters."""
    return (labels[sample.neighbors.indices[:, :_TOUCHING]] != labels[:, None]).sum(axis=1)


def _separation(sample: Sample, path: KMeansPath, k: int, modes: Modes) -> float:
    """The median separation of a k-means cluster from the nearest that it touches in its mode."""
    fit = path.fits[k]
    others = sample.neighbors.indices[:, :_TOUCHING]
    own = np.broadcast_to(fit.labels[:, None], others.shape)
    touches = (fit.labels[others] != own) & (modes.roots[others] == modes.roots[:, None])
    if not touches.any():
        return math.inf
    ends = np.sort(np.column_stack([own[touches], fit.labels[others][touches]]), axis=1)
    tubes = Tubes(sample.points, fit, np.unique(ends, axis=0))
    least = np.full(k, np.inf)
    np.minimum.at(least, tubes.pairs, tubes.separations[:, None])
    return float(np.median(least[least < np.inf]))


def _faint_modes(sample: Sample, landscape: Landscape) -> Modes:
    """There are clusters, and k-means only cuts them up, so less evidence will do for modes.

    Of the faint ones, those are taken whose leakiest cluster keeps its neighbours best.
    """

    def leakage(modes: Modes) -> float:
        if modes.k == 1:
            return math.inf
        labels = modes.labels
        return float((np.bincount(labels, _cut_edges(sample, labels)) / np.bincount(labels)).max())

    for ease in (0.85, 0.7, 0.55):
        modes = min(landscape.lenient(ease=ease), key=leakage)
        if modes.k > 1:
            break
    return modes


def _steady_count(landscape: Landscape) -> int:
    """The count that most scales prove, or 0 if none has a majority."""
    counts = [modes.k for modes in landscape.strict()]
    commonest = max(counts, key=counts.count)
    return commonest if 2 * counts.count(commonest) > len(counts) else 0
