"""Which columns are features, and why the others are not."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from fastclust._inputs.encoding import concatenated, encoded
from fastclust._inputs.keys import Keys
from fastclust._inputs.labeling import Labeling
from fastclust._readers.base import Source
from fastclust._readers.names import Column, column_of, find, listed, split
from fastclust._readers.options import Features
from fastclust._readers.roles import COUNTER, EMPTY, LABELS, TEXT
from fastclust._types import Array

FLAG, FREE_TEXT = "at most two values", "text that seldom repeats"


class Choice(NamedTuple):
    numbers: list[Column]
    # Text, where the metric takes it.
    categories: list[Column]
    # Names, by the reason.
    left_out: dict[str, list[str]]

    @property
    def reasons(self) -> str:
        return "; ".join(f"{listed(names)} ({why})" for why, names in self.left_out.items())

    @property
    def descriptive(self) -> list[str]:
        """The columns that may describe a cluster by their mix of values."""
        unused = (name for why in (TEXT, FLAG, LABELS) for name in self.left_out.get(why, []))
        return [*(column[0][1] for column in self.categories), *unused]


def choose(sources: Sequence[Source], options: Features, labels: Collection[str]) -> Choice:
    first = sources[0]
    asked, excluded = (
        {column_of([first], name)[0][1] for name in split(names, first)}
        for names in (options.columns, options.exclude)
    )
    reasons = {name: "not in --columns" for name in first.names if asked and name not in asked}
    reasons |= dict.fromkeys(labels if not asked else (), "labels")
    reasons |= dict.fromkeys(excluded, "excluded")
    columns = {name: column_of(sources, name) for name in first.names if name not in reasons}
    found = {name: _why_not_feature(column) for name, column in columns.items()}
    texts = [name for name in columns if options.is_mixed and found[name] == TEXT]
    if not asked:
        found |= {name: "" if _repeats(columns[name]) else FREE_TEXT for name in texts}
        measures = [name for name in columns if not found[name]]
        if options.skips_flags and first.is_table:
            flags = [name for name in measures if _is_flag(columns[name])]
            found |= dict.fromkeys(flags if flags != measures else (), FLAG)
        reasons |= {name: why for name, why in found.items() if why}

    left_out = defaultdict(list)
    for name in filter(reasons.__contains__, first.names):
        left_out[reasons[name]].append(name)
    others = (name for source in sources[1:] for name in source.names if not find(first, name))
    for name in dict.fromkeys(others) if not asked else ():
        left_out[f"not in {first.title}"].append(name)
    used = [name for name in columns if name not in reasons]
    numbers = [columns[name] for name in used if name not in texts]
    choice = Choice(numbers, [columns[name] for name in used if name in texts], dict(left_out))
    if not used:
        raise ValueError(
            f"No column of {first.title} is a feature: {choice.reasons}. See --columns and --sep."
        )
    return choice


def labeling_of(column: Column) -> Labeling:
    """Rows whose label is blank have the code -1."""
    parts = [source.labeling(name) for source, name in column]
    if len({part.names.dtype.kind in "OU" for part in parts if part.n_kept}) > 1:
        # A file in which every label happens to be a number must still match the others.
        parts = [Labeling(x.codes, x.names.astype(str).astype(object), x.counts) for x in parts]
    return concatenated(parts)


def among(labeling: Labeling, kept: Array) -> Labeling:
    """The labels of some rows, none of which is blank."""
    return encoded(Keys(labeling.codes[kept], labeling.names))


def _why_not_feature(column: Column) -> str:
    reasons = {source.why_not_feature(name) or "" for source, name in column}
    if "" in reasons:  # a few rows of one file may count up by chance
        reasons -= {COUNTER, TEXT}
    return max(reasons - {EMPTY}, default=EMPTY)


def _repeats(column: Column) -> bool:
    """Categories do, and names and comments do not."""
    labeling = labeling_of(column)
    return 2 * labeling.n_clusters <= labeling.n_kept


def _is_flag(column: Column) -> bool:
    seen = np.empty(0)
    for source, name in column:
        for chunk in source.chunks([name]):
            for values in (chunk.parts[0][:100], chunk.parts[0]):
                seen = np.union1d(seen, values[~np.isnan(values)])
                if len(seen) > 2 or chunk.shape[1] > 1:
                    return False
    return True
