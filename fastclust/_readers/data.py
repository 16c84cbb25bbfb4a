"""Several files as one data set: its features, its labelings, and the rows that have them all."""

import functools
import glob
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from fastclust._distances.transforms import standardized
from fastclust._execution.rows import Rows
from fastclust._execution.rows.streamed import StreamedRows
from fastclust._execution.threads import running
from fastclust._inputs.encoding import concatenated, encoded
from fastclust._inputs.keys import Keys
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.matrix import as_rows
from fastclust._inputs.numbers import has_long_integers
from fastclust._readers.base import COUNTER, EMPTY, Chunk, Source
from fastclust._readers.formats import open_source
from fastclust._readers.npy import NpySource
from fastclust._readers.options import Features, Reading
from fastclust._types import Array

Column = list[tuple[Source, str]]
# Smaller data is read once and kept.
_KEPT_VALUES = 2**24


def expanded(patterns: Iterable[str]) -> list[str]:
    """File names, with globs expanded for shells that leave them alone."""
    names: list[str] = []
    for pattern in patterns:
        is_name = pattern == "-" or Path(pattern).exists()
        found = [pattern] if is_name else sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207 - it may be absolute
        if not found:
            raise ValueError(f"There is no file {pattern}.")
        names += found
    return list({Path(name).resolve(): name for name in names}.values())


def listed(names: Sequence[str], most: int = 20) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def _find(source: Source, wanted: str) -> str | None:
    if wanted in source.names:
        return wanted
    found = [name for name in source.names if name.strip().casefold() == wanted.strip().casefold()]
    if len(found) > 1:
        raise ValueError(f"In {source.title}, {wanted!r} could mean any of: {listed(found)}.")
    return found[0] if found else None


def _column(sources: Sequence[Source], wanted: str) -> Column:
    column = []
    for source in sources:
        if (name := _find(source, wanted)) is None:
            raise ValueError(
                f"{source.title} ({source.method}) has no column {wanted!r}. "
                f"Its columns are: {listed(source.names)}."
                + " If they look wrong, pass --encoding."
                * (not "".join(source.names).isascii())
            )
        column.append((source, name))
    return column


def _exists(name: str) -> bool:
    try:
        return bool(name) and Path(name).exists()
    except OSError:
        return False


def label_file(spec: str) -> tuple[str, str | None] | None:
    """The file and the column that FILE or FILE:COLUMN names."""
    path, _, column = spec.rpartition(":")
    return (spec, None) if _exists(spec) else (path, column) if _exists(path) else None


class Data:
    """Ask for labelings first, then features, then call `finish`. `tell` gets each note."""

    def __init__(
        self,
        files: Sequence[str],
        reading: Reading,
        tell: Callable[[str], None],
        n_jobs: int | None,
    ) -> None:
        self._tell = tell
        self._n_jobs = n_jobs
        self._is_single = True
        self._has_long_integers = False
        self.notes: list[str] = []
        self._open = functools.cache(self._opened)
        self.sources = [self._open(name, reading) for name in files]
        self.n_rows = sum(source.n_rows for source in self.sources)
        self._labelings: list[Column] = []
        self._features: list[Column] = []

    def say(self, text: str) -> None:
        self.notes.append(text)
        self._tell(text)

    def _opened(self, name: str, reading: Reading) -> Source:
        source = open_source(name, reading)
        self.say(f"Read {source.n_rows:,} rows from {source.title} ({source.method}).")
        return source

    def split(self, items: Iterable[str]) -> list[str]:
        """Split lists at commas, but not names that hold one."""
        return [
            part
            for item in items
            for part in (
                [item] if _find(self.sources[0], item) or label_file(item) else item.split(",")
            )
        ]

    def add_labeling(self, spec: str) -> str:
        """Take a column, here or in another file, as a labeling. Returns its name."""
        if _find(self.sources[0], spec) or not (outside := label_file(spec)):
            self._labelings.append(_column(self.sources, spec))
            return self._labelings[-1][0][1]
        path, wanted = outside
        source = self._open(path, Reading())
        if source.n_rows == self.n_rows + 1 and wanted is None:  # pandas names a lone column 0
            source = self._open(path, Reading(header=True))
        if source.n_rows != self.n_rows:
            raise ValueError(
                f"{path} has {source.n_rows:,} rows, and the data has {self.n_rows:,}."
            )
        names = source.names
        if len(names) > 1:
            names = [n for n in names if source.why_not_feature(n) in (None, "text")]
        if wanted is None and len(names) != 1:
            raise ValueError(f"Say which column, as {path}:COLUMN. It has: {listed(source.names)}.")
        self._labelings.append(_column([source], wanted or names[0]))
        return spec

    def choose_features(self, options: Features) -> None:
        first = self.sources[0]
        left_out = defaultdict(list)
        asked, excluded = (
            dict.fromkeys(_column([first], name)[0][1] for name in self.split(names))
            for names in (options.columns, options.exclude)
        )
        labels = {name for column in self._labelings for source, name in column if source is first}
        for name in first.names:
            if name in excluded or (asked and name not in asked):
                reason = "excluded" if name in excluded else "not in --columns"
            else:
                column = _column(self.sources, name)
                reason = "" if asked else "labels" if name in labels else _why_not_feature(column)
            if reason:
                left_out[reason].append(name)
            else:
                self._features.append(column)
        for source in self.sources[1:] if not asked else ():
            left_out[f"not in {first.title}"] += [n for n in source.names if not _find(first, n)]
        why = "; ".join(
            f"{listed(names)} ({reason})" for reason, names in left_out.items() if names
        )
        if not self._features:
            raise ValueError(
                f"No column of {first.title} is a feature: {why}. See --columns and --sep."
            )
        used = listed([column[0][1] for column in self._features])
        count = len(self.feature_names)
        self.say(f"Using {count:,} feature{'s' * (count > 1)}: {used}.")
        if why:
            self.say(f"Left out: {why}.")

    @functools.cached_property
    def feature_names(self) -> list[str]:
        columns = [(name, source.width(name)) for (source, name), *_ in self._features]
        return [
            name if width == 1 else f"{name}[{j}]" for name, width in columns for j in range(width)
        ]

    @property
    def is_table(self) -> bool:
        return self.sources[0].is_table and len(self.feature_names) == len(self._features)

    def _chunks(self) -> Iterator[tuple[Source, int, Chunk]]:
        for index, source in enumerate(self.sources):
            start = 0
            for chunk in source.chunks([column[index][1] for column in self._features]):
                if chunk.shape[1] != len(self.feature_names):
                    raise ValueError(
                        f"The lists in {source.title} differ in length from the first file's."
                    )
                yield source, start, chunk
                start += chunk.shape[0]

    def finish(self) -> tuple[Rows | None, list[Labeling]]:
        """Leave out the rows with a blank. Returns the features, if chosen, and the labelings."""
        self.kept = np.ones(self.n_rows, np.bool_)
        if self._features:
            self._scan_features()
        found = [_labeling(column) for column in self._labelings]
        for (labeling, blanks), column in zip(found, self._labelings, strict=True):
            names = labeling.names.tolist() if labeling.names.dtype.kind in "OU" else []
            if len({str(name).casefold() for name in names}) < len(names):
                self.say(f"Labels in {column[0][1]} differ only in case, and are kept apart.")
            self.kept[blanks] = False
        n_kept = int(np.count_nonzero(self.kept))
        if not n_kept:
            raise ValueError("Every row has a blank feature or label. See --exclude.")
        if n_kept < self.n_rows:
            self.say(f"Left out {self.n_rows - n_kept:,} rows with a blank; {n_kept:,} remain.")
            found = [
                (encoded(Keys(x.codes[np.delete(self.kept, b)], x.names)), b) for x, b in found
            ]
        rows = self._rows(n_kept) if self._features else None
        return rows, [labeling for labeling, _ in found]

    def _scan_features(self) -> None:
        """Mark the rows with a blank, and note what kinds of number there are."""
        done = 0
        for source, start, chunk in self._chunks():
            self._is_single &= all(part.dtype.char == "f" for part in chunk.parts)
            self._has_long_integers |= any(map(has_long_integers, chunk.parts))
            if not all(np.isfinite(part).all() for part in chunk.parts):
                values = np.asarray(chunk, np.float64)
                for row, j in np.argwhere(np.isinf(values))[:1]:
                    raise ValueError(
                        f"{source.title}, {source.place(start + int(row))}: column "
                        f"{self.feature_names[j]!r} holds infinity."
                    )
                self.kept[done : done + len(values)] = ~np.isnan(values).any(axis=1)
            done += chunk.shape[0]

    def _rows(self, n_kept: int) -> Rows:
        first = self.sources[0]
        shape = (n_kept, len(self.feature_names))
        if isinstance(first, NpySource) and first.array.shape == shape and n_kept == self.n_rows:
            return as_rows(first.array)

        def read() -> Iterator[Chunk]:
            done = 0
            for _, _, chunk in self._chunks():
                kept = self.kept[done : done + chunk.shape[0]]
                done += len(kept)
                yield chunk if kept.all() else chunk[kept]

        rows = StreamedRows(read, shape, np.float32 if self._is_single else np.float64)
        rows.may_hold_long_integers = self._has_long_integers
        if self._has_long_integers or shape[0] * shape[1] > _KEPT_VALUES:
            return rows
        with running(self._n_jobs):
            return rows.for_jobs()

    def standardized(self, rows: Rows) -> Rows:
        self.say("Standardized each feature to mean 0 and variance 1 (--no-standardize does not).")
        with running(self._n_jobs):
            return standardized(rows)


def _why_not_feature(column: Column) -> str:
    reasons = {source.why_not_feature(name) or "" for source, name in column}
    if "" in reasons:  # a few rows of one file may count up by chance
        reasons -= {COUNTER, "text"}
    return max(reasons - {EMPTY}, default=EMPTY)


def _labeling(column: Column) -> tuple[Labeling, Array]:
    parts = [source.labeling(name) for source, name in column]
    starts = np.cumsum([0] + [source.n_rows for source, _ in column])
    labelings = [labeling for labeling, _ in parts]
    if len({x.names.dtype.kind in "OU" for x in labelings if len(x)}) > 1:
        # A file in which every label happens to be a number must still match the others.
        labelings = [encoded(Keys(x.codes, x.names.astype(str).astype(object))) for x in labelings]
    blanks = np.concatenate([rows + start for (_, rows), start in zip(parts, starts, strict=False)])
    return concatenated(labelings), blanks
