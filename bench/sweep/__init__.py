"""Inputs that nobody tuned for. Each call is set beside every peer that can take it."""

from bench.sweep import commands, scores, tools

# What holds a case under 2x, by a pattern in its name.
LIMITS = {
    r"^fastclust ": "Starting Python and its libraries takes 0.4 s, and parsing text the rest",
    r"^(.*silhouette|neighbors|pbm|davies\w+): .* x (500|1,000|3,000),": (
        "No pair can be skipped, so both sides run near the rate of a matrix product"
    ),
    r": 1,000 (rows|x 1,)": "The fixed cost of a Python call, or of its result",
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
