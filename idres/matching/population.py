"""Everyone being matched: the records, which of them are one person so far, and their profiles."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from idres import sql
from idres.graph import components
from idres.matching.levels import Signal
from idres.normalise.records import union_of
from idres.sql import Ints

# A name read from an address stands in only where the person has none.
FROM_ADDRESS = {
    "givens": "mail_givens",
    "formals": "mail_formals",
    "surnames": "mail_surnames",
    "initials": "mail_initials",
}


@dataclass
class Population:
    """Records are numbered from 0 in the table `records`; a group is named by its lowest number."""

    con: sql.Connection
    source: Ints
    fresh: NDArray[np.bool_]  # new or changed since the last run
    group: Ints
    apart: tuple[Ints, Ints]  # pairs that the analyst said are different people
    strict: int  # a bit for each source that is declared to have one row per person
    counted: NDArray[np.bool_]  # false for a row that only repeats another, and for a company
    present: set[str] = field(default_factory=set)  # the features that hold any value

    @property
    def size(self) -> int:
        return len(self.group)

    def join(self, a: Ints, b: Ints) -> None:
        self.group = components(self.size, self.group[a], self.group[b])[self.group]

    def masks(self) -> Ints:
        """For each group, a bit for each source that it has a record in."""
        masks = np.zeros(self.size, np.int64)
        np.bitwise_or.at(masks, self.group[self.counted], 1 << self.source[self.counted])
        return masks

    def fresh_groups(self) -> NDArray[np.bool_]:
        fresh = np.zeros(self.size, bool)
        fresh[self.group[self.fresh]] = True
        return fresh

    def barred(self, a: Ints, b: Ints) -> NDArray[np.bool_]:
        """Pairs of groups that no evidence may join."""
        masks = self.masks()
        left, right = self.group[self.apart[0]], self.group[self.apart[1]]
        decided = np.concatenate([left * self.size + right, right * self.size + left])
        barred: NDArray[np.bool_] = (masks[a] & masks[b] & self.strict) != 0
        return barred | np.isin(a * self.size + b, decided)

    def signals(self, candidates: Iterable[Signal]) -> list[Signal]:
        return [signal for signal in candidates if signal.feature in self.present]

    def build_profiles(
        self, table: str, groups: Ints, columns: Sequence[str], *, guess_names: bool = True
    ) -> None:
        """One row for each of `groups`, keeping all of its records' values."""
        wanted = np.zeros(self.size, bool)
        wanted[groups] = True
        members = np.flatnonzero(wanted[self.group])
        group = self.group[members]
        alone = np.bincount(group, minlength=self.size)[group] == 1
        parts = {"n": members, "id": group, "alone": alone, "sources": self.masks()[group]}
        one, several = (
            ", ".join(f"{self._column(name, merge, guess_names)} AS {name}" for name in columns)
            for merge in (False, True)
        )
        with sql.registered(self.con, members=parts):
            self.con.execute(
                f"""CREATE OR REPLACE TABLE {table} AS
                SELECT id, {one} FROM records JOIN members USING (n) WHERE alone UNION ALL
                SELECT id, {several} FROM records JOIN members USING (n) WHERE NOT alone GROUP BY id"""
            )

    def _column(self, name: str, merge: bool, guess_names: bool) -> str:
        if name in ("sources", "usual_name") or name.endswith("_share"):
            return f"max({name})" if merge else name
        choices = [name, FROM_ADDRESS.get(name, "")] if guess_names else [name]
        held = [union_of(c) if merge else c for c in choices if c in self.present]
        return f"coalesce({', '.join(held)})" if held else "NULL::VARCHAR[]"


def columns_read_by(signals: Iterable[Signal], *, shares: bool = False) -> list[str]:
    names = [
        name
        for signal in signals
        for name in (
            signal.feature,
            *signal.also_reads,
            *([f"{signal.feature}_share"] if shares and signal.uses_rarity else []),
        )
    ]
    return list(dict.fromkeys(names))


def side_by_side(pairs: str, profiles: str, columns: Sequence[str]) -> str:
    """SQL for the rows of `pairs` (a, b) with each profile's columns, named as Splink names them."""
    sides = ", ".join(f"l.{name} AS {name}_l, r.{name} AS {name}_r" for name in columns)
    return (
        f"(SELECT p.*, {sides} FROM {pairs} p "
        f"JOIN {profiles} l ON l.id = p.a JOIN {profiles} r ON r.id = p.b)"
    )


def compared(pairs: str, profiles: str, signals: Sequence[Signal], *, shares: bool = False) -> str:
    """SQL for the rows of `pairs` with each signal's level."""
    levels = ", ".join(f"{signal.case()} AS {signal.column}" for signal in signals)
    return f"(SELECT *, {levels} FROM {side_by_side(pairs, profiles, columns_read_by(signals, shares=shares))})"
