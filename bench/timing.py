"""Times every case with pytest-benchmark. BENCH_FULL=1 adds the large cases and the sweep."""

import functools
import os
import time
import tracemalloc

import numpy as np
import pytest

from bench import sweep, targets
from bench.case import OURS
from bench.sweep.inputs import GROUP

FULL = bool(os.environ.get("BENCH_FULL"))
CASES = [case for case in targets.cases() + sweep.cases() * FULL if FULL or not case.full_only]
RUNS = {
    f"{case.group} | {case.name} | {name}": (i, name)
    for i, case in enumerate(CASES)
    for name in case.contenders()
}


@functools.lru_cache(1)
def prepared(index):
    """The arguments, our result and our peak allocation, from calls that are not timed."""
    arguments, ours = CASES[index].build(), CASES[index].calls[OURS]
    ours(*arguments)
    tracemalloc.start()
    result = ours(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    time.sleep(0.15)  # BLAS and OpenMP threads spin for a while after their work
    return arguments, result, peak


@pytest.mark.parametrize(("index", "contender"), RUNS.values(), ids=RUNS)
def test_time(benchmark, index, contender):
    case, (arguments, ours, peak) = CASES[index], prepared(index)
    call = functools.partial(case.calls[contender], *arguments)
    rounds = 1
    if not case.slow or contender == OURS or contender.startswith("our"):
        start = time.perf_counter()
        call()
        budget = 0.1 if case.group == GROUP else 0.5
        rounds = int(np.clip(budget / (time.perf_counter() - start), 2, 300))
    result = benchmark.pedantic(call, rounds=rounds)
    error = None
    if case.comparable and contender != OURS:
        error = float(np.max(abs(np.subtract(result, ours)) / np.maximum(abs(np.asarray(ours)), 1)))
    benchmark.extra_info.update(
        group=case.group,
        case=case.name,
        contender=contender,
        target=case.targets.get(contender),
        scale=case.scaled.get(contender, 1),
        error=error,
        peak=peak,
    )
