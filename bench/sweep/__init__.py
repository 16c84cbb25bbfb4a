"""Inputs that nobody tuned for. Each call is set beside every peer that can take it."""

from bench.sweep import commands, scores, tools

# What holds a case under 2x, by the first pattern found in its name. The shares are by cProfile.
LIMITS = {
    r"^fastclust score: 1,000,000 x 8 csv": (
        "Start-up takes half of the command, and Arrow's parsing and casting 60% of the rest"
    ),
    r"^fastclust ": (
        "Imports take over 90% of a command on a small file. On a wide one they take 40%, "
        "and reading it 30%"
    ),
    r"^(.*silhouette|neighbors): .* x (500|1,000|3,000),": (
        "No pair can be skipped. The distances take 80% of the call or more, "
        "and both sides run near the rate of a matrix product"
    ),
    r": 1,000 x 3,000, k=500": (
        "The means are half the size of X, and making and comparing them takes 80% of the call"
    ),
    r"^c_index: 1,000 ": "Measuring the pairs takes 30% of the call, and partitioning them 30%",
    r"^(neighbors: 1,000 x 30|Dunn: 1,000 x 2|(mcclain_rao|pbm): 1,000 x 1, k=500)(,|$)": (
        "Passes over all pairs, of rows or of means, take over half of the call"
    ),
    r"^select_k: 1,000 x 1,": "Unlike the loop, it also searches by density and measures the gap",
    r"text objects$": "Listing and hashing Python's strings takes 90% of the call",
    r": 1,000 (rows|x 1, )": "The fixed cost of a Python call, or of its result",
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
