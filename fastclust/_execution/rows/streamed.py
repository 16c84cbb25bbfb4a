"""Rows that can only be read from first to last, such as those of a large file."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from fastclust._execution.rows.base import Job, Rows, Work, prepared
from fastclust._execution.rows.indexed import ArrayRows
from fastclust._execution.threads import ordered_map, spans
from fastclust._types import Array


class StreamedRows(Rows):
    """`read` yields chunks. Each has a `shape`, can be sliced by row and converts to an array."""

    def __init__(
        self, read: Callable[[], Iterator[Any]], shape: tuple[int, int], dtype: Any
    ) -> None:
        super().__init__(shape, dtype)
        self._read = read

    def map_blocks[R](self, function: Callable[..., R], *aligned: Any, work: Work) -> Iterable[R]:
        block_rows = self._block_rows(work)

        def blocks() -> Iterator[tuple[Any, slice]]:
            start = 0
            for chunk in self._read():
                for span in spans(chunk.shape[0], block_rows):
                    yield chunk[span], slice(start + span.start, start + span.stop)
                start += chunk.shape[0]

        def run(placed: tuple[Any, slice]) -> R:
            block, span = placed
            return function(prepared(block, self.steps), *(array[span] for array in aligned))

        return ordered_map(run, blocks(), -(-self.shape[0] // block_rows))

    def head(self, count: int) -> Array:
        first = next(chunk for chunk in self._read() if chunk.shape[0])
        return prepared(first[:count], self.steps)

    def for_jobs(self) -> Rows:
        return ArrayRows(self.whole(), self.dtype)

    def map_jobs(self, jobs: Iterable[Job], count: int, result_size: float = 1) -> Iterable[Any]:
        return self.for_jobs().map_jobs(jobs, count)
