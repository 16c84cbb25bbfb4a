"""The table of scores. A row here is all that evaluate, compare, scorers and commands need."""

import dataclasses
import math
from collections.abc import Callable, Iterable
from typing import Any

from fastclust._agreement import formulas
from fastclust._agreement.contingency import Contingency
from fastclust._batch.context import Context
from fastclust._distances.metrics import WITHOUT_MEANS
from fastclust._geometry import dispersion
from fastclust._geometry.dbcv.score import dbcv
from fastclust._geometry.dunn import dunn
from fastclust._geometry.pairs import sums
from fastclust._geometry.pairs.c_index import c_index
from fastclust._graphs import scores as graphs
from fastclust._graphs.graph import Graph
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.parameters import check, check_choice

HIGHER, LOWER, NEITHER = 1, -1, 0


@dataclasses.dataclass(frozen=True)
class Score:
    function: Callable[[Context], float]
    _: dataclasses.KW_ONLY
    better: int = HIGHER
    worst: float = 0.0
    needs_rows: bool = True
    # The options that change it: any of metric, tol, n_features, graph and sample_weight.
    takes: tuple[str, ...] = ()
    # Whether noise rows already count against it, so that leaving rows out cannot pay.
    counts_noise: bool = False
    # Whether it may search every pair of rows, with no plan to ask about the time.
    searches_pairs: bool = False
    # A label score has these two.
    formula: Callable[[Contingency], float] | None = None
    symmetric: bool = True

    def merit(self, value: float, coverage: float) -> float:
        """The value such that greater is better, marked down for the rows that it left out."""
        signed = self.better * value
        marked_down = min(signed * coverage, signed / coverage) if coverage else -math.inf
        return max(marked_down, self.better * self.worst)


def _label_score(formula: Callable[[Contingency], float], **fields: Any) -> Score:
    return Score(lambda c: formula(c.contingency), needs_rows=False, formula=formula, **fields)


def _precision_recall_f1(
    prefix: str, formula: Callable[[Contingency], tuple[float, float, float]]
) -> dict[str, Score]:
    return {
        f"{prefix}_precision": _label_score(lambda table: formula(table)[0], symmetric=False),
        f"{prefix}_recall": _label_score(lambda table: formula(table)[1], symmetric=False),
        f"{prefix}_f1": _label_score(lambda table: formula(table)[2]),
    }


def _pair_score(function: Callable[[Context], float], **fields: Any) -> Score:
    return Score(function, takes=("metric",), searches_pairs=True, **fields)


def _graph_score(function: Callable[[Graph, Labeling], float], **fields: Any) -> Score:
    takes = ("metric", "graph")
    return Score(
        lambda c: function(c.graph, c.labeling), takes=takes, searches_pairs=True, **fields
    )


SCORES = {
    "n_clusters": Score(lambda c: c.labeling.n_clusters, better=NEITHER, needs_rows=False),
    "coverage": Score(lambda c: c.labeling.coverage, needs_rows=False, counts_noise=True),
    "silhouette": Score(
        lambda c: c.widths.mean(c.labeling), worst=-1, takes=("metric", "tol", "sample_weight")
    ),
    "macro_silhouette": Score(
        lambda c: c.widths.macro_mean(c.labeling),
        worst=-1,
        takes=("metric", "tol", "sample_weight"),
    ),
    "wk": Score(
        lambda c: dispersion.wk(c.moments), better=LOWER, worst=math.inf, takes=("sample_weight",)
    ),
    "calinski_harabasz": Score(lambda c: dispersion.calinski_harabasz(c.moments)),
    "davies_bouldin": Score(
        lambda c: dispersion.davies_bouldin(c.moments), better=LOWER, worst=math.inf
    ),
    "xie_beni": Score(lambda c: dispersion.xie_beni(c.moments), better=LOWER, worst=math.inf),
    "pbm": Score(lambda c: dispersion.pbm(c.moments, c.moments_as_one)),
    "point_biserial": _pair_score(lambda c: sums.point_biserial(c.pair_sums), worst=-1),
    "mcclain_rao": _pair_score(
        lambda c: sums.mcclain_rao(c.pair_sums), better=LOWER, worst=math.inf
    ),
    "c_index": _pair_score(
        lambda c: c_index(c.points, c.labeling, c.pair_sums), better=LOWER, worst=1
    ),
    "neighbor_purity": _graph_score(graphs.neighbor_purity),
    "graph_connectivity": _graph_score(graphs.graph_connectivity),
    "modularity": _graph_score(graphs.modularity, worst=-0.5),
    "dunn": Score(lambda c: dunn(c.points, c.labeling), takes=("metric",), searches_pairs=True),
    "dbcv": Score(
        lambda c: dbcv(c.points, c.labeling, c.options.n_features),
        worst=-1,
        takes=("metric", "n_features"),
        counts_noise=True,
        searches_pairs=True,
    ),
    "mi": _label_score(formulas.mutual_information),
    "nmi": _label_score(formulas.normalized_mutual_information),
    "ami": _label_score(formulas.adjusted_mutual_information, worst=-1),
    "ari": _label_score(formulas.adjusted_rand, worst=-1),
    "rand": _label_score(formulas.rand),
    "fowlkes_mallows": _label_score(formulas.fowlkes_mallows),
    "homogeneity": _label_score(formulas.homogeneity, symmetric=False),
    "completeness": _label_score(formulas.completeness, symmetric=False),
    "v_measure": _label_score(formulas.v_measure),
    "variation_of_information": _label_score(
        formulas.variation_of_information, better=LOWER, worst=math.inf
    ),
    "purity": _label_score(formulas.purity, symmetric=False),
    "clustering_accuracy": _label_score(formulas.accuracy),
    "pair_jaccard": _label_score(formulas.pair_jaccard),
    **_precision_recall_f1("bcubed", formulas.bcubed_precision_recall_f1),
    **_precision_recall_f1("pair", formulas.pair_precision_recall_f1),
}
LABEL_SCORES = {name: score.formula for name, score in SCORES.items() if score.formula}
GRAPH_SCORES = [name for name, score in SCORES.items() if "graph" in score.takes]
RANKED_SCORES = [name for name, score in SCORES.items() if score.better]


def default_names(metric: Any, *, has_rows: bool, has_truth: bool) -> list[str]:
    names = ["n_clusters", "coverage"]
    if has_rows:
        names.append("silhouette")
    if has_rows and metric not in WITHOUT_MEANS:
        names += ["wk", "calinski_harabasz", "davies_bouldin"]
    if has_truth:
        names += ["nmi", "ami", "ari"]
    return names


def chosen_names(parameter: str, names: Any, choices: Iterable[str]) -> list[str]:
    """Check one name or several, and drop repeats."""
    check(isinstance(names, Iterable), parameter, names, "a name or a list of names")
    chosen = [names] if isinstance(names, str) else list(names)
    check(chosen, parameter, chosen, "at least one name")
    allowed = list(choices)
    for name in chosen:
        check_choice(parameter, name, allowed)
    return list(dict.fromkeys(chosen))
