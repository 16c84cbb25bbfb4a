"""The ways to compute silhouettes. Each file has `plan(space, labelings, request)`."""

from fastclust._geometry.silhouette.plan import Strategy
from fastclust._geometry.silhouette.strategies import (
    closed_form,
    columns,
    estimate,
    every_row,
    few_rows,
    plain_sample,
    precomputed,
    pruned,
    shared,
    sweep,
    tree,
)

# They are asked in this order, so those that must read X to make a plan come last.
STRATEGIES: dict[str, Strategy] = {
    "few_rows": few_rows.plan,
    "precomputed": precomputed.plan,
    "closed_form": closed_form.plan,
    "sweep": sweep.plan,
    "columns": columns.plan,
    "shared": shared.plan,
    "estimate": estimate.plan,
    "plain_sample": plain_sample.plan,
    "every_row": every_row.plan,
    "tree": tree.plan,
    "pruned": pruned.plan,
}
