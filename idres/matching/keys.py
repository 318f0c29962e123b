"""Finding who shares a key, by sorting numbers."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from idres.base.arrays import CODE, distinct, each_with_each
from idres.base.sql import Ints

_MIX = np.uint64(0x9E3779B97F4A7C15)


def mixed(codes: NDArray[np.signedinteger]) -> Ints:
    """A 40-bit hash of each number."""
    spread = (codes.astype(np.uint64) + np.uint64(1)) * _MIX
    hashed: Ints = ((spread ^ spread >> np.uint64(29)) * _MIX >> np.uint64(24)).astype(np.int64)
    return hashed


def combined(parts: Sequence[Ints]) -> tuple[Ints, Ints]:
    """Each slot with a key for each value of one part, or each two values of two."""
    if len(parts) == 1:
        return parts[0] >> 32, parts[0] & CODE
    # The same either way round, so that names meet even where a file's columns are swapped.
    ids, left, right = each_with_each(*parts)
    return ids, mixed(np.minimum(left, right) << 32 | np.maximum(left, right))


def blocks(ids: Ints, keys: Ints) -> tuple[Ints, Ints, Ints]:
    """The rows of blocks with two or more ids, by key and then id, each with its block's size."""
    bits = int(ids.max(initial=0)).bit_length()
    packed = distinct((keys & ((1 << 62 - bits) - 1)) << bits | ids)  # one sort of one number
    block = packed >> bits
    counts = np.diff(np.flatnonzero(np.r_[True, block[1:] != block[:-1], True]))
    sizes = np.repeat(counts, counts)[: len(block)]
    shared = sizes > 1
    return (packed & ((1 << bits) - 1))[shared], block[shared], sizes[shared]


def pairs_within(ids: Ints, keys: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Every two ids of each block, in batches. Rows come by key."""
    at = np.arange(len(ids))
    for gap in range(1, len(ids)):
        at = at[at + gap < len(ids)]
        at = at[keys[at] == keys[at + gap]]
        if not len(at):
            return
        yield ids[at], ids[at + gap]


def all_pairs(ids: Ints, keys: Ints) -> tuple[Ints, Ints]:
    a, b = np.concatenate(
        [np.zeros((2, 0), np.int64), *map(np.stack, pairs_within(ids, keys))], axis=1
    )
    return a, b
