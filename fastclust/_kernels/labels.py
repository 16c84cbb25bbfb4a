"""Turn label values into dense codes, without sorting them."""

import numpy as np

from fastclust._kernels.compiling import helper, kernel
from fastclust._types import Array, Buffer

_MIXER = np.uint64(0x9E3779B97F4A7C15)


@helper
def span(values: Array, step: int) -> tuple[int, int]:
    """The least and the greatest, over the last value and every `step`-th."""
    low = high = np.int64(values[-1])
    for i in range((len(values) + step - 1) // step):
        value = np.int64(values[np.uint64(i * step)])
        low = value if value < low else low
        high = value if value > high else high
    return low, high  # type: ignore[return-value]


@kernel
def tally(values: Array, low: int, counts: Buffer) -> None:
    """Count each value at counts[value - low]."""
    for i in range(len(values)):
        counts[np.uint64(np.int64(values[i]) - low)] += 1


@kernel
def recode(values: Array, low: int, lookup: Array, out: Buffer) -> None:
    for i in range(len(values)):
        out[i] = lookup[np.uint64(np.int64(values[i]) - low)]


_tally, _recode = tally.as_helper, recode.as_helper


@kernel
def encode_few(values: Array, room: Buffer, codes: Buffer) -> int:
    """Write codes, and their names and counts in two of three rows of zeros.

    Returns how many there are, or 0 if the range of the values is longer than those rows.
    """
    names, counts, lookup = room[0], room[1], room[2]
    low, high = span(values, 1)
    if np.uint64(high - low) >= np.uint64(len(lookup)):
        return 0
    _tally(values, low, lookup)
    n_names = 0
    for offset in range(high - low + 1):
        if lookup[offset]:
            names[n_names], counts[n_names] = low + offset, lookup[offset]
            lookup[offset] = n_names
            n_names += 1
    _recode(values, low, lookup, codes)
    return n_names


def factorize(words: Array) -> tuple[Array, Array]:
    """Number the distinct rows of unsigned integers. Return the codes and their first rows."""
    n_rows = len(words)
    codes = np.empty(n_rows, np.int32 if n_rows < 2**31 else np.int64)
    bits = 10
    while True:
        firsts = np.empty(2 ** (bits - 1), np.int64)
        count = _factorize(words, bits, np.full(2**bits, -1, codes.dtype), firsts, codes)
        if count >= 0:
            return codes, firsts[:count]
        bits = min(bits + 5, n_rows.bit_length() + 1)


@kernel
def _factorize(words: Array, bits: int, slots: Buffer, firsts: Buffer, codes: Buffer) -> int:
    """Open addressing. Returns the number of codes, or -1 if the table got half full."""
    count = 0
    for i in range(len(words)):
        mixed = np.uint64(0)
        for j in range(words.shape[1]):
            mixed = (mixed ^ (mixed >> np.uint64(29)) ^ np.uint64(words[i, j])) * _MIXER
        slot = np.int64(((mixed ^ (mixed >> np.uint64(32))) * _MIXER) >> np.uint64(64 - bits))
        while slots[slot] >= 0:
            first = np.uint64(firsts[slots[slot]])
            same = True
            for j in range(words.shape[1]):
                same &= words[first, j] == words[i, j]
            if same:
                break
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] < 0:
            if count == len(firsts):
                return -1
            slots[slot] = count
            firsts[count] = i
            count += 1
        codes[i] = slots[slot]
    return count
