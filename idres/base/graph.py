"""Connected groups of numbered things."""

from collections.abc import Iterable

import numpy as np

from idres.base.sql import Ints

Edges = tuple[Ints, Ints]
NO_EDGES: Edges = (np.zeros(0, np.int64), np.zeros(0, np.int64))


def all_edges(parts: Iterable[Edges]) -> Edges:
    a, b = (np.concatenate(side) for side in zip(NO_EDGES, *parts, strict=True))
    return a, b


def components(size: int, a: Ints, b: Ints) -> Ints:
    """For each of 0..size-1, the lowest number that the edges connect it to."""
    label = np.arange(size, dtype=np.int64)
    while len(a):
        left, right = label[a], label[b]
        apart = left != right
        a, b, left, right = a[apart], b[apart], left[apart], right[apart]
        np.minimum.at(label, np.maximum(left, right), np.minimum(left, right))
        while not np.array_equal(shorter := label[label], label):
            label = shorter
    return label


class Groups:
    """Union-find over a few things, where the lowest member names its group."""

    def __init__(self) -> None:
        self._members: dict[int, list[int]] = {}
        self._name: dict[int, int] = {}

    def find(self, item: int) -> int:
        return self._name.get(item, item)

    def members(self, item: int) -> list[int]:
        return self._members.get(self.find(item), [item])

    def join(self, a: int, b: int) -> None:
        low, high = sorted((self.find(a), self.find(b)))
        if low != high:
            moved = self._members.pop(high, [high])
            self._members.setdefault(low, [low]).extend(moved)
            self._name.update(dict.fromkeys(moved, low))
