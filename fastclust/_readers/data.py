"""Several files as one data set: its features, its labelings, and the rows that have them all."""

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from fastclust._execution.rows import Rows
from fastclust._execution.rows.streamed import StreamedRows
from fastclust._execution.threads import running
from fastclust._inputs.labeling import Labeling
from fastclust._inputs.matrix import as_rows, subset
from fastclust._inputs.numbers import has_long_integers
from fastclust._readers import features, names
from fastclust._readers.base import Chunk, NoRowsError, Source
from fastclust._readers.formats import open_source
from fastclust._readers.names import Column, column_of, listed
from fastclust._readers.npy import NpySource
from fastclust._readers.options import Features, Reading
from fastclust._readers.roles import LABELS, TEXT
from fastclust._types import Array

# Smaller data is read once and kept.
_KEPT_VALUES = 2**24
_SAMPLED_VALUES = 2**18
# What Spark and Dask write beside the parts of a table.
_SIDE_FILES = ("_SUCCESS", "_metadata", "_common_metadata", "_committed_", "_started_")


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
        self.n_jobs = n_jobs
        self.notes: list[str] = []
        self._open = functools.cache(self._opened)
        self.sources = list(self._with_rows(files, reading))
        self.title = listed([Path(source.title).name or source.title for source in self.sources], 3)
        self.n_rows = sum(source.n_rows for source in self.sources)
        self._labelings: list[Column] = []
        self.choice = features.Choice([], [], {})
        self._is_mixed = self._has_long_integers = False
        self._is_single = True
        self._blanks: Counter[str] = Counter()

    def say(self, text: str) -> None:
        self.notes.append(text)
        self._tell(text)

    def _opened(self, name: str, reading: Reading) -> Source:
        with running(self.n_jobs):
            source = open_source(name, reading)
        self.say(f"Read {source.n_rows:,} rows from {source.title} ({source.method}).")
        return source

    def _with_rows(self, files: Sequence[str], reading: Reading) -> Iterator[Source]:
        """An empty part is passed over, unless all are empty."""
        parts = [name for name in files if not Path(name).name.startswith(_SIDE_FILES)] or files
        n_empty = 0
        for name in parts:
            try:
                yield self._open(name, reading)
            except NoRowsError as error:
                if (n_empty := n_empty + 1) == len(parts):
                    raise
                self.say(f"Passed over {error}")

    def add_labelings(self, specs: Iterable[str]) -> list[str]:
        return list(map(self.add_labeling, names.split(specs, self.sources[0])))

    def add_labeling(self, spec: str) -> str:
        """Take a column, here or in another file, as a labeling. Returns its name."""
        if names.find(self.sources[0], spec) or not (outside := names.label_file(spec)):
            self._labelings.append(column_of(self.sources, spec))
            return self._labelings[-1][0][1]
        path, wanted = outside
        source = self._open(path, Reading())
        if source.n_rows == self.n_rows + 1 and wanted is None:  # pandas names a lone column 0
            source = self._open(path, Reading(header=True))
        if source.n_rows != self.n_rows:
            raise ValueError(
                f"{path} has {source.n_rows:,} rows, and the data has {self.n_rows:,}."
            )
        offered = source.names
        if len(offered) > 1:
            offered = [n for n in offered if source.why_not_feature(n) in (None, TEXT, LABELS)]
        if wanted is None and len(offered) != 1:
            raise ValueError(f"Say which column, as {path}:COLUMN. It has: {listed(source.names)}.")
        self._labelings.append(column_of([source], wanted or offered[0]))
        return spec

    def choose_features(self, options: Features) -> None:
        first = self.sources[0]
        labels = {name for column in self._labelings for source, name in column if source is first}
        self.choice = features.choose(self.sources, options, labels)
        self._is_mixed = options.is_mixed
        used = [column[0][1] for column in self.choice.numbers + self.choice.categories]
        count = len(self.feature_names) + len(self.choice.categories)
        self.say(f"Using {count:,} feature{'s' * (count > 1)}: {listed(used)}.")
        if self.choice.left_out:
            self.say(f"Left out: {self.choice.reasons}.")

    @functools.cached_property
    def feature_names(self) -> list[str]:
        """Those of the numbers."""
        columns = [(name, source.width(name)) for (source, name), *_ in self.choice.numbers]
        return [
            name if width == 1 else f"{name}[{j}]" for name, width in columns for j in range(width)
        ]

    @property
    def is_table(self) -> bool:
        return self.sources[0].is_table and len(self.feature_names) == len(self.choice.numbers)

    def _chunks(self) -> Iterator[tuple[Source, int, Chunk]]:
        for index, source in enumerate(self.sources if self.choice.numbers else ()):
            start = 0
            for chunk in source.chunks([column[index][1] for column in self.choice.numbers]):
                if chunk.shape[1] != len(self.feature_names):
                    raise ValueError(
                        f"The lists in {source.title} differ in length from the first file's."
                    )
                yield source, start, chunk
                start += chunk.shape[0]

    def finish(self) -> tuple[Rows | None, list[Labeling]]:
        """Leave out the rows with a blank. Returns the features, if chosen, and the labelings."""
        self.kept = np.ones(self.n_rows, np.bool_)
        self._scan_features()
        labelings = list(map(self._labeling, self._labelings))
        n_kept = int(np.count_nonzero(self.kept))
        where = listed([f"{name} ({n:,})" for name, n in (+self._blanks).most_common()], 5)
        if not n_kept:
            raise ValueError(f"Every row has a blank, in: {where}. See --exclude.")
        if n_kept < self.n_rows:
            lost = f"{self.n_rows - n_kept:,} row" + "s" * (self.n_rows - n_kept > 1)
            self.say(f"Left out {lost} with a blank, in {where}; {n_kept:,} remain.")
            labelings = [features.among(labeling, self.kept) for labeling in labelings]
        if self._is_mixed:
            return self._mixed_rows(n_kept), labelings
        return self._rows(n_kept) if self.choice.numbers else None, labelings

    def _labeling(self, column: Column) -> Labeling:
        labeling, name = features.labeling_of(column), column[0][1]
        if not labeling.n_kept:
            raise ValueError(f"The column {name!r} has no labels: every cell in it is blank.")
        texts = labeling.names.tolist() if labeling.names.dtype.kind in "OU" else []
        if len({str(text).casefold() for text in texts}) < len(texts):
            self.say(f"Labels in {name} differ only in case, and are kept apart.")
        self._blanks[name] = len(labeling) - labeling.n_kept
        self.kept &= labeling.codes >= 0
        return labeling

    def _scan_features(self) -> None:
        """Mark the rows with a blank, note what kinds of number there are, and take a sample."""
        done, samples = 0, [np.empty((0, len(self.feature_names)))]
        stride = 1 + self.n_rows * len(self.feature_names) // _SAMPLED_VALUES
        for source, start, chunk in self._chunks():
            self._is_single &= all(part.dtype.char == "f" for part in chunk.parts)
            self._has_long_integers |= any(map(has_long_integers, chunk.parts))
            samples.append(np.asarray(chunk[-done % stride :: stride], np.float64))
            if not all(np.isfinite(part).all() for part in chunk.parts):
                values = np.asarray(chunk, np.float64)
                for row, j in np.argwhere(np.isinf(values))[:1]:
                    raise ValueError(
                        f"{source.title}, {source.place(start + int(row))}: column "
                        f"{self.feature_names[j]!r} holds infinity."
                    )
                is_blank = np.isnan(values)
                is_lost = is_blank.any(axis=1)
                if self._is_mixed:  # Gower's distance needs only some of a row
                    is_lost = is_blank.all(axis=1) & (not self.choice.categories)
                self.kept[done : done + len(values)] = ~is_lost
                self._count_blanks(is_blank[is_lost])
            done += chunk.shape[0]
        self._sample, self._stride = np.concatenate(samples), stride

    def _count_blanks(self, is_blank: Array) -> None:
        start = 0
        for (source, name), *_ in self.choice.numbers:
            stop = start + source.width(name)
            self._blanks[name] += int(is_blank[:, start:stop].any(axis=1).sum())
            start = stop

    @property
    def sample(self) -> Array:
        """Evenly spaced rows of the numbers."""
        return self._sample[self.kept[:: self._stride]]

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
        # Where the columns are in memory already, a copy pays only if it is small.
        most_kept = _KEPT_VALUES // (16 if first.is_loaded else 1)
        if self._has_long_integers or shape[0] * shape[1] > most_kept:
            return rows
        with running(self.n_jobs):
            return rows.for_jobs()

    def _mixed_rows(self, n_kept: int) -> Rows:
        """The numbers, then the codes of the categories. NaN marks a blank."""
        columns = [self._rows(n_kept).whole()] if self.choice.numbers else []
        for column in self.choice.categories:
            codes = features.labeling_of(column).codes[self.kept]
            columns.append(np.where(codes < 0, np.nan, codes))
        values = np.column_stack(columns)
        categories = range(len(self.feature_names), values.shape[1])
        return as_rows(values).with_categories(frozenset(categories))

    @staticmethod
    def some_of(rows: Rows, chosen: Array, metric: str) -> Rows:
        return subset(rows, chosen, metric)
