"""Inputs that nobody tuned for. Each call is set beside every peer that can take it."""

import re

from bench.sweep import commands, scores, tools

# What holds a case under 2x, by a pattern in its name.
LIMITS = {
    re.compile(r"^command line"): "imports and parsing text take nearly all of both times",
    re.compile(r": (50|100) "): "under 1,000 rows: the fixed cost of a Python call",
    re.compile(r"silhouette: .* x (500|1,000|3,000),"): (
        "no pair can be skipped, so 2x needs about the matrix-product rate below, or more"
    ),
    re.compile(r"(adjusted_rand_score|contingency_matrix): 1,000 |Wk: 1,000 x 1,"): (
        "the fixed cost of a Python call, as at 50 rows"
    ),
}
_MAKERS = (
    scores.silhouettes,
    scores.dispersions,
    scores.labels,
    scores.gaps,
    tools.neighbours,
    tools.pair_indices,
    tools.tables_of_labels,
    tools.searches,
    commands.cases,
)


def cases():
    return [case for maker in _MAKERS for case in maker()]
