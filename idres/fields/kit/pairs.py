"""Pairs of records or of people, and conditions on their values that combine with &, | and ~."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, reduce
from operator import or_
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from idres.base.arrays import Flags, numbered, spread
from idres.base.features import Codes, Feature
from idres.base.sql import Ints
from idres.fields.kit.likeness import Test


@dataclass(frozen=True)
class Pairs:
    """`a[i]` and `b[i]` are places in each feature, and in each array of numbers."""

    a: Ints
    b: Ints
    feature: Callable[[str], Feature]
    number: Callable[[str], NDArray[Any]]

    @staticmethod
    def within(table: pa.Table, a: Ints, b: Ints) -> "Pairs":
        """Pairs of a table's rows. A column that it lacks has no values."""

        @cache
        def feature(name: str) -> Feature:
            held = name in table.column_names
            return Feature.of(table[name]) if held else Feature.empty(table.num_rows)

        return Pairs(a, b, feature, lambda name: table[name].to_numpy())

    def __len__(self) -> int:
        return len(self.a)

    def at(self, rows: Ints) -> "Pairs":
        """Some of the pairs, given in rising order."""
        return self if len(rows) == len(self) else replace(self, a=self.a[rows], b=self.b[rows])

    def values(self, left: Feature, right: Feature) -> tuple[Ints, Codes, Codes]:
        """Each value of a pair's first with each value of its second, and which pair that is."""
        across = right.counts[self.b]
        pair, turn = spread(left.counts[self.a] * across)
        down, along = np.divmod(turn, across[pair])
        x = left.codes[left.starts[self.a][pair] + down]
        return pair, x, right.codes[right.starts[self.b][pair] + along]


@dataclass(frozen=True)
class Condition:
    """The right side of & and | is tried only on the pairs that the left side leaves open."""

    holds: Callable[[Pairs], Flags]

    def __call__(self, pairs: Pairs) -> Flags:
        return self.holds(pairs) if len(pairs) else np.zeros(0, bool)

    def __and__(self, other: "Condition") -> "Condition":
        return self._then(other, after=True)

    def __or__(self, other: "Condition") -> "Condition":
        return self._then(other, after=False)

    def __invert__(self) -> "Condition":
        return Condition(lambda pairs: ~self(pairs))

    @property
    def mirrored(self) -> "Condition":
        return Condition(lambda pairs: self(replace(pairs, a=pairs.b, b=pairs.a)))

    def _then(self, other: "Condition", after: bool) -> "Condition":
        def holds(pairs: Pairs) -> Flags:
            found = self(pairs)
            rows = np.flatnonzero(found if after else ~found)
            found[rows] = other(pairs.at(rows))
            return found

        return Condition(holds)


ALWAYS = Condition(lambda pairs: np.ones(len(pairs), bool))


def either(condition: Condition) -> Condition:
    """It holds one way round, or the other."""
    return condition | condition.mirrored


def both(condition: Condition) -> Condition:
    return condition & condition.mirrored


def has(name: str) -> Condition:
    """The first of the pair has a value."""
    return Condition(lambda pairs: pairs.feature(name).held[pairs.a])


def shares(left: str, right: str = "") -> Condition:
    """A value of the first's `left` is one of the second's `right`. Each may list several features."""
    return reduce(
        or_, (_any(one, other, None) for one in left.split() for other in (right or left).split())
    )


def alike(test: Test, left: str, right: str = "") -> Condition:
    """Some value of the first's `left` and some value of the second's `right` pass the test."""
    return _any(left, right or left, test)


def _any(one: str, other: str, test: Test | None) -> Condition:
    def holds(pairs: Pairs) -> Flags:
        left, right = pairs.feature(one), pairs.feature(other)
        if not (len(left.codes) and len(right.codes)):
            return np.zeros(len(pairs), bool)
        left, right = Feature.together([left, right])
        # Most lists hold one value, and those need no spreading out.
        x, y = left.first[pairs.a], right.first[pairs.b]
        held = (x >= 0) & (y >= 0)
        if test is None:
            found: Flags = held & (x == y)
        else:
            found, rows = np.zeros(len(pairs), bool), np.flatnonzero(held)
            found[rows] = passes(test, left.words, x[rows], y[rows])
        if left.has_several or right.has_several:
            rows = np.flatnonzero((left.several[pairs.a] | right.several[pairs.b]) & held & ~found)
            pair, x, y = pairs.at(rows).values(left, right)
            found[rows[pair[passes(test, left.words, x, y)]]] = True
        return found

    return Condition(holds)


def passes(test: Test | None, words: pa.Array, x: Codes, y: Codes) -> Flags:
    """Whether each two codes' words pass the test; or, with none, are equal."""
    if test is None or not len(x):
        equal: Flags = x == y
        return equal
    if len(words) > len(x):
        return test(words.take(x), words.take(y))
    kind, first = numbered(x, y)
    return test(words.take(x[first]), words.take(y[first]))[kind]
