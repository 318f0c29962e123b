"""Everyone being matched: the records, which of them are one person so far, and their profiles."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from idres import sql
from idres.graph import components, distinct
from idres.matching.levels import Levels, Signal, levels_in, levels_sql
from idres.matching.prepare import FROM_ADDRESS, Prepared
from idres.sql import Ints

_CLOSEST = 8  # how many of a group's records are candidates to stand for it in a link


@dataclass
class Population:
    """Records are numbered from 0, and a group is named by its lowest number."""

    known: Prepared
    source: Ints
    fresh: NDArray[np.bool_]  # new or changed since the last run
    group: Ints
    apart: tuple[Ints, Ints]  # pairs that the analyst said are different people
    strict: int  # a bit for each source that is declared to have one row per person
    counted: NDArray[np.bool_]  # false for a row that only repeats another, and for a company
    departed: dict[int, int]  # for a source, the one that stands for the records that have left it

    @property
    def size(self) -> int:
        return len(self.group)

    def join(self, a: Ints, b: Ints) -> None:
        self.group = components(self.size, self.group[a], self.group[b])[self.group]
        self.__dict__.pop("masks", None)

    @cached_property
    def masks(self) -> Ints:
        """For each group, a bit for each source that it has a record in."""
        masks = np.zeros(self.size, np.int64)
        for source in np.flatnonzero(np.bincount(self.source)):
            masks[self.group[self.counted & (self.source == source)]] |= 1 << source
        return masks

    def fresh_groups(self) -> NDArray[np.bool_]:
        fresh = np.zeros(self.size, bool)
        fresh[self.group[self.fresh]] = True
        return fresh

    def barred(self, a: Ints, b: Ints) -> NDArray[np.bool_]:
        """Pairs of groups that no evidence may join."""
        left, right = self.group[self.apart[0]], self.group[self.apart[1]]
        decided = np.concatenate([left * self.size + right, right * self.size + left])
        barred: NDArray[np.bool_] = (self.masks[a] & self.masks[b] & self.strict) != 0
        return barred | np.isin(a * self.size + b, decided)

    def replace_one_another(self, a: Ints, b: Ints) -> NDArray[np.bool_]:
        """Pairs in which one is new to a source that the other has left: a rehire, or a namesake."""
        found = np.zeros(len(a), bool)
        for now, before in self.departed.items():
            fresh = self.fresh[self.source == now]
            if (
                fresh.sum() <= len(fresh) / 2 + 1
            ):  # else the whole file is new, as after a migration
                for x, y in ((a, b), (b, a)):
                    found |= (self.masks[x] >> now & self.masks[y] >> before & 1) == 1
        return found

    def has(self, *features: str) -> bool:
        return all(name in self.known.features for name in features)

    def signals(self, candidates: Iterable[Signal]) -> list[Signal]:
        return [signal for signal in candidates if self.has(signal.feature)]

    def slots(self, ids: Ints, *, alone: bool = False) -> Ints:
        """For each record, the place of its group (or, if `alone`, of itself) in `ids`, or -1."""
        place = np.full(self.size, -1)
        place[ids] = np.arange(len(ids))
        return place if alone else place[self.group]

    def held(self, name: str, slot: Ints, *, guess_names: bool = True) -> Ints:
        """A feature's values by slot. A name from an address stands in only where there is none."""
        features = self.known.features
        held = features[name].held_by(slot)
        if guess_names and FROM_ADDRESS.get(name) in features:
            guessed = features[FROM_ADDRESS[name]].held_by(slot)
            held = distinct(held, guessed[~np.isin(guessed >> 32, held >> 32, kind="table")])
        return held

    def profiles(self, ids: Ints, columns: Sequence[str], *, alone: bool = False) -> pa.Table:
        """One row for each group in `ids`, keeping all of its records' values.

        With `alone`, the ids are records', each with only what it says itself.
        """
        return self._profiles(ids, columns, self.slots(ids, alone=alone), guess_names=not alone)

    def side_by_side(
        self,
        a: Ints,
        b: Ints,
        columns: Sequence[str],
        *,
        alone: bool = False,
        guess_names: bool = True,
    ) -> pa.Table:
        """Each pair with both profiles' columns, named as Splink names them."""
        ids = distinct(a, b)
        profiles = self._profiles(ids, columns, self.slots(ids, alone=alone), guess_names)
        left, right = (profiles.take(np.searchsorted(ids, side)) for side in (a, b))
        sides = {
            f"{name}_{s}": rows[name] for name in columns for s, rows in (("l", left), ("r", right))
        }
        return pa.table({"a": a, "b": b} | sides)

    def closest_records(self, a: Ints, b: Ints) -> tuple[Ints, Ints]:
        """For each pair of groups, the two records that have the most values in common."""
        order = np.argsort(self.group, kind="stable")
        sizes = np.bincount(self.group, minlength=self.size)
        starts = np.cumsum(sizes) - sizes
        across = sizes[b].clip(max=_CLOSEST)
        counts = sizes[a].clip(max=_CLOSEST) * across
        pair = np.repeat(np.arange(len(a)), counts)
        turn = np.arange(len(pair)) - (np.cumsum(counts) - counts)[pair]
        left = order[starts[a][pair] + turn // across[pair]]
        right = order[starts[b][pair] + turn % across[pair]]
        alike = np.zeros(len(pair), np.int64)
        for signal in self.known.signals:
            first = self.known.features[signal.feature].first
            alike += (first[left] == first[right]) & (first[left] >= 0)
        best = np.maximum.reduceat(alike * _CLOSEST**2 - turn, np.cumsum(counts) - counts)
        chosen = alike * _CLOSEST**2 - turn == best[pair]
        return left[chosen], right[chosen]

    def _profiles(
        self, ids: Ints, columns: Sequence[str], slot: Ints, guess_names: bool
    ) -> pa.Table:
        members = np.flatnonzero(slot >= 0)
        found = {"id": ids}
        for name in columns:
            if name == "sources":
                found[name] = np.zeros(len(ids), np.int64)
                np.bitwise_or.at(found[name], slot[members], 1 << self.source[members])
            elif name in self.known.numbers:
                numbers = self.known.numbers[name]
                found[name] = np.zeros(len(ids), numbers.dtype)
                np.maximum.at(found[name], slot[members], numbers[members])
            elif self.has(name):
                held = self.held(name, slot, guess_names=guess_names)
                found[name] = self.known.features[name].lists(held, len(ids))
            else:
                found[name] = pa.nulls(len(ids), pa.list_(pa.string()))
        return pa.table(found)


def columns_read_by(signals: Iterable[Signal]) -> list[str]:
    return list(dict.fromkeys(name for s in signals for name in (s.feature, *s.also_reads)))


def shares_read_by(signals: Iterable[Signal]) -> list[str]:
    return [f"{signal.feature}_share" for signal in signals if signal.uses_rarity]


def compare(con: sql.Connection, sides: pa.Table, signals: Sequence[Signal]) -> Levels:
    """Each signal's level for pairs that stand side by side."""
    return levels_in(sql.computed(con, sides, levels_sql(signals)), signals)
