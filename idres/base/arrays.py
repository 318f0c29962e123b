"""Work on long arrays of whole numbers. Two numbers often travel as one, `slot << 32 | code`."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from idres.base.sql import Ints

Flags = NDArray[np.bool_]
CODE = 0xFFFFFFFF  # the value's half of slot << 32 | code


def distinct(*values: Ints) -> Ints:
    """Sorted, without repeats. Several times quicker than `np.unique` on millions of numbers."""
    ordered = np.concatenate(values)
    ordered.sort()
    keep = np.ones(len(ordered), bool)
    keep[1:] = ordered[1:] != ordered[:-1]
    return ordered[keep]


def numbered(*columns: NDArray[Any]) -> tuple[Ints, Ints]:
    """Number the distinct rows of columns of codes (-1 or more), in the order that they appear.

    Returns each row's number, and for each number the first row that has it.
    """
    key, room = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        width = int(column.max(initial=0)) + 2
        if room * width >= 2**63:
            key, room = _renumbered(key), len(key)
        key *= width
        key += column
        room *= width
    number = _renumbered(key)
    return number, np.flatnonzero(np.diff(np.maximum.accumulate(number), prepend=-1))


def _renumbered(key: Ints) -> Ints:
    found: Ints = pa.array(key).dictionary_encode().indices.to_numpy().astype(np.int64)
    return found


def spread(counts: NDArray[Any]) -> tuple[Ints, Ints]:
    """Each place as many times as it counts, and which time it is: [2, 1] gives [0, 0, 1] and [0, 1, 0]."""
    place = np.repeat(np.arange(len(counts)), counts)
    return place, np.arange(len(place)) - (np.cumsum(counts) - counts)[place]


def each_with_each(left: Ints, right: Ints) -> tuple[Ints, Ints, Ints]:
    """From two lists of slot << 32 | code, the right one sorted: each slot and two codes that go together."""
    slot = left >> 32
    sizes = np.bincount(right >> 32, minlength=slot.max(initial=0) + 1)
    row, turn = spread(sizes[slot])
    slot = slot[row]
    return slot, left[row] & CODE, right[(np.cumsum(sizes) - sizes)[slot] + turn] & CODE


def starts_with(texts: pa.Array, first_bytes: bytes) -> pa.Array:
    """Whether each text starts with one of these ASCII characters. False for a null."""
    wanted = np.zeros(256, bool)
    wanted[list(first_bytes)] = True
    _, offsets, data = texts.buffers()
    if not (len(texts) and data):
        return pa.array(np.zeros(len(texts), bool))
    starts = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
    found = wanted.take(np.frombuffer(data, np.uint8).take(starts[:-1], mode="clip"))
    return pc.and_(pa.array(found & (starts[1:] > starts[:-1])), texts.is_valid())


def changed(texts: pa.Array, chosen: pa.Array, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """With `change` applied to the chosen few, so that the rest cost nothing."""
    if not chosen.true_count:
        return texts
    return pc.replace_with_mask(texts, chosen, change(texts.filter(chosen)))


def flags(values: pa.Array | pa.ChunkedArray) -> Flags:
    """Arrow's booleans, where a null is false."""
    found: Flags = np.array(values.fill_null(False))
    return found
