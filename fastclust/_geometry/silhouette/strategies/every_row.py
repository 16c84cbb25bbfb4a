"""Every row's width within `row_tol`, in linear time, from a coreset of each cluster.

The coresets grow until they give some random rows their exact widths, within the tolerance.
"""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from fastclust._distances.measures import Measure, TileMeasure
from fastclust._distances.space import Kind, Space
from fastclust._execution import costs
from fastclust._execution.rows import Block, Work
from fastclust._geometry.silhouette import all_pairs, bounds, coresets, sampling
from fastclust._geometry.silhouette.bounds import Bounds
from fastclust._geometry.silhouette.chosen_rows import Pairs, exact_widths, rows_per_block
from fastclust._geometry.silhouette.coresets import Coresets
from fastclust._geometry.silhouette.plan import Plan, Request
from fastclust._geometry.silhouette.widths import Members, Widths, extended
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.matrix import as_rows
from fastclust._types import Array

# If 1% of all rows missed the tolerance, so many would all meet it once in 400 times.
_CHECKED_ROWS = 600
# A row of each of this many clusters, the smallest, is checked too.
_CHECKED_CLUSTERS = 200
# The draws from a cluster that a tolerance of 0.01 usually takes.
_USUAL_DRAWS = 400


def plan(space: Space, labelings: Sequence[Labeling], request: Request) -> Plan | None:
    labeling = labelings[0]
    if request.row_tol is None or len(labelings) > 1 or not sampling.can_sample(labeling):
        return None
    if space.kind in (Kind.SQUARED, Kind.PRECOMPUTED):
        return None
    draws = max(_USUAL_DRAWS * 0.01 / request.row_tol, coresets.FEWEST_DRAWS)
    n_pairs = (
        np.minimum(labeling.counts, draws).sum() + _CHECKED_ROWS + sampling.usual_rows(labeling)
    )
    row_seconds = float(n_pairs) * space.measure.pair_seconds
    if space.kind is Kind.EUCLIDEAN:  # a row usually needs its own cluster and two others
        row_seconds *= min(1, 3 / labeling.n_clusters)
        row_seconds += bounds.centre_seconds(space, labeling)
        row_seconds += bounds.floor_seconds(space, labeling) / labeling.n_kept
    return Plan(labeling.n_kept * row_seconds, lambda: [_widths(space, labeling, request)])


def _widths(space: Space, labeling: Labeling, request: Request) -> Widths | None:
    """Returns None where the exact widths are the cheaper way to meet the tolerances."""
    assert request.row_tol is not None
    random = np.random.default_rng(request.seed)
    shapes = bounds.shapes_of(space, labeling)
    exact = functools.partial(exact_widths, space, labeling, shapes)
    coreset = _sufficient_coreset(space, labeling, shapes, request.row_tol, random)
    if coreset is None:
        return None
    estimates = _from_coreset(space, labeling, shapes, coreset, range(len(labeling)))
    samples, neighbors = estimates.by_row()

    # The rows share one coreset, so their errors do not average out.
    proxies = np.nan_to_num(samples.astype(np.float32), copy=False)
    found = sampling.corrected(labeling, proxies, exact, request.tol or request.row_tol, random)
    return found and dataclasses.replace(found, runs=[(samples, neighbors)])


def _sufficient_coreset(
    space: Space,
    labeling: Labeling,
    shapes: Bounds | None,
    row_tol: float,
    random: np.random.Generator,
) -> Block | None:
    smallest = np.argsort(labeling.counts, kind="stable")[:_CHECKED_CLUSTERS]
    of_smallest = labeling.edges[smallest] + random.integers(labeling.counts[smallest])
    of_all = random.choice(labeling.n_kept, _CHECKED_ROWS, replace=False)
    checked = np.unique(labeling.order[np.append(of_all, of_smallest)])
    expected, _ = exact_widths(space, labeling, shapes, checked).by_row()
    some = dataclasses.replace(space, rows=as_rows(space.rows.take(checked)))

    source = Coresets(space, labeling, random)
    draws = coresets.FEWEST_DRAWS
    while np.minimum(labeling.counts, draws).sum() <= sampling.most_rows(labeling):
        coreset = source.draw(draws)
        found, _ = _from_coreset(some, labeling, shapes, coreset, checked).by_row()
        excess = abs(found - expected).max() / row_tol
        if excess <= 1:
            return coreset
        draws = int(draws * np.clip(excess**1.5, 1.7, 8))
    return None


def _from_coreset(
    space: Space, labeling: Labeling, shapes: Bounds | None, coreset: Block, numbers: Any
) -> Widths:
    """The widths of the rows of `space`, which have these numbers in the labeling."""
    members = Members.of(labeling)
    n_pairs = coreset.n_rows * (1 if shapes is None else min(1, 4 / labeling.n_clusters))
    min_rows = costs.TILE_ROWS if shapes is None else min(rows_per_block(space, labeling), 2**14)
    work = Work(n_pairs * space.measure.pair_seconds, min_rows, results_per_row=2)
    return space.rows.reduce_blocks(
        functools.partial(_block_widths, space.measure, shapes, coreset, labeling.sizes),
        extended,
        members if len(numbers) == len(labeling) else members[numbers],
        numbers,
        work=work,
    )[0]


def _block_widths(
    measure: Measure,
    shapes: Bounds | None,
    coreset: Block,
    sizes: Array,
    block: Any,
    members: Members,
    numbers: Any,
) -> list[Widths]:
    kept = np.flatnonzero(members.codes >= 0)
    if not len(kept):
        return [Widths.of_no_rows(len(sizes)).unsorted(kept, len(numbers))]
    members = members[kept]
    points = block if len(kept) == len(numbers) else block[kept]
    if shapes and (pairs := Pairs.wanted(shapes, points, members.codes)):
        assert isinstance(measure, TileMeasure)
        tally = pairs.tally(pairs.sums(points, measure.scaled(coreset)), members.codes, sizes)
    else:
        queries = Block(np.asarray(numbers)[kept], members.codes.astype(np.int32))
        queries = queries.read_from(points, np.arange(len(kept)))
        tally = all_pairs.tally_here(measure, sizes, coreset, queries)
    return [tally.widths(members, by_row=True).unsorted(kept, len(numbers))]
