"""Work on long arrays of whole numbers, and of text."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from idres.base.sql import Ints

Flags = NDArray[np.bool_]


def distinct(*values: Ints) -> Ints:
    """Sorted, without repeats. Several times quicker than `np.unique` on millions of numbers."""
    ordered = np.concatenate(values)
    ordered.sort()
    keep = np.ones(len(ordered), bool)
    keep[1:] = ordered[1:] != ordered[:-1]
    return ordered[keep]


def distinct_pairs(a: NDArray[Any], b: NDArray[Any]) -> tuple[Ints, Ints]:
    """Sorted by `a` and then `b`, without repeats."""
    grid = (int(a.max(initial=0)) + 1, int(b.max(initial=0)) + 1)
    left, right = np.unravel_index(distinct(np.ravel_multi_index((a, b), grid)), grid)
    return left, right


def place_among(known: tuple[Ints, Ints], a: Ints, b: Ints) -> Ints:
    """Where each pair is among known ones, which are as `distinct_pairs` gives them; or -1."""
    if not len(known[0]):
        return np.full(len(a), -1)
    grid = [
        max(int(x.max()), int(y.max(initial=0))) + 1 for x, y in zip(known, (a, b), strict=True)
    ]
    cells, wanted = np.ravel_multi_index(known, grid), np.ravel_multi_index((a, b), grid)
    at = np.searchsorted(cells, wanted).clip(max=len(cells) - 1)
    return np.where(cells[at] == wanted, at, -1)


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
