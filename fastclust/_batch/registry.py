"""The table of scores. A row here is all that evaluate, compare, scorers and commands need."""

import enum
import math
import operator
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from fastclust._agreement import formulas
from fastclust._geometry import dbcv, dispersion, dunn
from fastclust._inputs.parameters import check, check_choice

# A labeling that calls more of its rows noise than this ranks below all others.
MOST_NOISE = 0.5


class Source(enum.Enum):
    """What a score's function takes. Each is computed once for all scores that need it."""

    LABELING = "the labeling"
    WIDTHS = "silhouette widths and the labeling"
    MOMENTS = "cluster moments"
    ROWS = "the rows and the labeling"
    TABLE = "the contingency table"


class Score(NamedTuple):
    source: Source
    function: Callable[..., Any]
    # 1 if higher is better, -1 if lower is, 0 if neither.
    direction: int
    worst: float = 0.0
    # Whether leaving rows out as noise can improve it.
    ignores_noise: bool = False
    # Whether a label score is the same with its two labelings swapped.
    symmetric: bool = True

    @property
    def needs_rows(self) -> bool:
        return self.source not in (Source.LABELING, Source.TABLE)

    def merit(self, value: float, coverage: float) -> float:
        """The value such that greater is better, marked down for the rows it left out."""
        signed, share = self.direction * value, coverage if self.ignores_noise else 1.0
        return max(min(signed * share, signed / share), self.direction * self.worst)


SCORES = {
    "n_clusters": Score(Source.LABELING, operator.attrgetter("n_clusters"), 0),
    "coverage": Score(Source.LABELING, operator.attrgetter("coverage"), 1),
    "silhouette": Score(Source.WIDTHS, lambda widths, labeling: widths.mean(labeling), 1, -1, True),
    "wk": Score(Source.MOMENTS, dispersion.wk, -1, math.inf, True),
    "calinski_harabasz": Score(Source.MOMENTS, dispersion.calinski_harabasz, 1, 0, True),
    "davies_bouldin": Score(Source.MOMENTS, dispersion.davies_bouldin, -1, math.inf, True),
    "xie_beni": Score(Source.MOMENTS, dispersion.xie_beni, -1, math.inf, True),
    "dunn": Score(Source.ROWS, dunn.dunn, 1, 0, True),
    "dbcv": Score(Source.ROWS, dbcv.dbcv, 1, -1),
    "mi": Score(Source.TABLE, formulas.mutual_information, 1),
    "nmi": Score(Source.TABLE, formulas.normalized_mutual_information, 1),
    "ami": Score(Source.TABLE, formulas.adjusted_mutual_information, 1, -1),
    "ari": Score(Source.TABLE, formulas.adjusted_rand, 1, -1),
    "rand": Score(Source.TABLE, formulas.rand, 1),
    "fowlkes_mallows": Score(Source.TABLE, formulas.fowlkes_mallows, 1),
    "homogeneity": Score(Source.TABLE, formulas.homogeneity, 1, symmetric=False),
    "completeness": Score(Source.TABLE, formulas.completeness, 1, symmetric=False),
    "v_measure": Score(Source.TABLE, formulas.v_measure, 1),
    "variation_of_information": Score(
        Source.TABLE, formulas.variation_of_information, -1, math.inf
    ),
    "purity": Score(Source.TABLE, formulas.purity, 1, symmetric=False),
    "clustering_accuracy": Score(Source.TABLE, formulas.accuracy, 1),
    "pair_jaccard": Score(Source.TABLE, formulas.pair_jaccard, 1),
}
LABEL_SCORES = [name for name, score in SCORES.items() if score.source is Source.TABLE]
RANKED_SCORES = [name for name, score in SCORES.items() if score.direction]


def chosen_names(parameter: str, names: Any, choices: Iterable[str]) -> list[str]:
    """Check one name or several, and drop repeats."""
    check(isinstance(names, Iterable), parameter, names, "a name or a list of names")
    chosen, allowed = [names] if isinstance(names, str) else list(names), list(choices)
    check(chosen, parameter, chosen, "at least one name")
    for name in chosen:
        check_choice(parameter, name, allowed)
    return list(dict.fromkeys(chosen))
