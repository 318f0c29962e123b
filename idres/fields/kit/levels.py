"""The shape of a comparison between two people's values."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from idres.base.sql import Floats
from idres.fields.kit.pairs import Condition, Pairs, both, either, has

Levels = dict[str, NDArray[np.int8]]  # for each signal's name, each pair's level


class Rarity(Enum):
    """How a level's weight depends on how common the value is."""

    NONE = auto()
    EXACT = auto()  # two strangers agree as often as the value occurs
    NEAR = auto()  # the level's usual rate, scaled by how common the value is
    RARER = auto()  # the same, where the value in common is the rarer of two different ones


class Says(Enum):
    NOTHING = auto()
    AGREES = auto()
    PERSONAL = auto()  # agrees, on something that a household does not share
    DOUBT = auto()  # sends an exact hit on to the scored pass
    CONTRADICTS = auto()  # that too, and there a link needs personal evidence


@dataclass(frozen=True)
class Level:
    """One way that two values can compare. `m` and `u` are where training starts."""

    name: str
    when: Condition
    m: float  # how often, between two records of one person
    u: float  # how often, between two strangers
    words: str
    says: Says = Says.NOTHING
    rarity: Rarity = Rarity.NONE
    credit: float = 0.0  # the share of its scorecard weight that it earns
    kin: float | None = None  # its weight against 'these are relatives', if not the usual one

    @property
    def verdict(self) -> str:
        if self.name in ("same", "tail", "fits", "overlaps"):
            return "agrees"
        return (
            "differs" if self.name in ("differs", "generation", "apart", "colleague") else "close"
        )


@dataclass(frozen=True)
class Signal:
    name: str
    label: str
    feature: str  # whose values are shown, and counted for rarity
    levels: tuple[Level, ...]  # the first that holds is the one
    # The least and most it can weigh, in bits, against 'these are relatives under one roof'.
    kin: tuple[float, float] = (-99, 1)
    limit: float = 99  # the most it can weigh either way
    silent_when: Condition | None = None  # besides a missing value
    one_side_is_enough: bool = False  # a missing value is then no reason for silence
    part: str = ""  # of the scorecard

    @property
    def uses_rarity(self) -> bool:
        return any(level.rarity != Rarity.NONE for level in self.levels)

    def numbered(self) -> list[tuple[int, Level]]:
        return list(zip(range(len(self.levels) - 1, -1, -1), self.levels, strict=True))

    def compare(self, pairs: Pairs) -> NDArray[np.int8]:
        """Each pair's level, as Splink numbers them: 0 for the last, counting up, and -1 for silence."""
        speaks = (either if self.one_side_is_enough else both)(has(self.feature))
        rows = np.flatnonzero((speaks & ~self.silent_when if self.silent_when else speaks)(pairs))
        found = np.full(len(pairs), -1, np.int8)
        left = pairs.at(rows)
        for number, level in self.numbered():
            if len(settled := np.flatnonzero(holds := level.when(left))):
                found[rows[settled]] = number
                rest = np.flatnonzero(~holds)
                rows, left = rows[rest], left.at(rest)
        return found

    def pick(self, found: Levels, values: Sequence[float], silent: float = 0.0) -> Floats:
        """For each pair, the one of `values` that goes with its level."""
        picked: Floats = np.array([*reversed(values), silent]).take(found[self.name])
        return picked

    def says(self, found: Levels, *says: Says) -> NDArray[np.bool_]:
        return self.pick(found, [level.says in says for level in self.levels]) > 0


def compare(signals: Iterable[Signal], pairs: Pairs) -> Levels:
    return {signal.name: signal.compare(pairs) for signal in signals}
