"""How one file's values are written in another: a code list, or a factor with its rounding."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from idres.base.paths import config
from idres.base.sql import Floats

MOST_CODES = 2_000
_IN_WORDS = 12  # codes
_AGREEING = 0.7  # of the people, for a translation to be one
_SHARED = (
    0.15  # columns in which more people than this have one of the other's values share a vocabulary
)
_FEWEST_PEOPLE = 3
_PEOPLE_A_CODE = 2
_FEWEST_ROLLED_UP = 3  # people, for a code to be given a value that another code has
_NEAR = 0.05  # how far rounding may move the usual ratio from a unit
_CENT = 0.005
_SHORTEST_CUT = 8  # letters; a shorter start of a value may be its code
EXACTLY = 1e-6


@dataclass(frozen=True)
class CodeList:
    codes: Mapping[str, str]  # the commonest first
    thin: tuple[str, ...] = field(
        default=(), compare=False
    )  # codes that too few people have to bear them out

    def doubts(self) -> list[str]:
        """What was learned here and could as well be a fault."""
        values = Counter(self.codes.values())
        rolled = [
            f"{' and '.join(c for c, v in self.codes.items() if v == value)} all became {value}"
            for value, count in values.items()
            if count > 1
        ]
        thin = "; ".join(f"{code} is {self.codes[code]}" for code in self.thin[:_IN_WORDS])
        return rolled[:_IN_WORDS] + [f"only one or two people show that {thin}"] * bool(thin)

    def words(self) -> str:
        shared = defaultdict(list)
        for code, value in self.codes.items():
            shared[value].append(code)
        # Codes that were rolled into one come first, as they may be a move and no recoding.
        said = [
            f"{' and '.join(codes)} {'is' if len(codes) == 1 else 'are'} {value}"
            for value, codes in sorted(shared.items(), key=lambda item: len(item[1]) == 1)
        ]
        more = len(said) - _IN_WORDS
        return "; ".join(said[:_IN_WORDS]) + f"; and {more:,} more" * (more > 0)


@dataclass(frozen=True)
class Factor:
    """new = old * times / over, give or take `within`."""

    times: float = 1
    over: float = 1
    within: float = 0

    def words(self) -> str:
        steps = [f"times {self.times:g}"] * (self.times != 1)
        steps += [f"divided by {self.over:g}"] * (self.over != 1)
        unit = _units().get((self.times, self.over)) or _units().get((self.over, self.times))
        rounding = {0: "exactly", 0.005: "to the cent", 0.5: "to a whole number"}
        within = rounding.get(self.within, f"to within {self.within:g}")
        said = " and ".join(steps) or "as it is"
        return f"the old value {said}{f' ({unit})' * bool(unit)}, {within}"

    def holds(self, old: str, new: str) -> str:
        """SQL, for two numbers."""
        expected = f"({old})::DOUBLE * {self.times!r} / {self.over!r}"
        return f"abs({expected} - ({new})::DOUBLE) <= {self.within + EXACTLY!r}"


@dataclass(frozen=True)
class Crosswalk:
    """A manager's id must become that very person's new one. A learned list would take a wrong one for a rule."""

    def words(self) -> str:
        return "the same manager, under their id in the new file"


Translation = CodeList | Factor | Crosswalk


def code_list(counts: Sequence[tuple[str, str, int]], shared: int) -> CodeList | None:
    """From each old and new value with its number of people, and the people whose value both columns use."""
    people = sum(count for *_, count in counts)
    by_code: dict[str, Counter[str]] = defaultdict(Counter)
    for code, value, count in counts:
        by_code[code][value] += count
    if people < max(_FEWEST_PEOPLE, _PEOPLE_A_CODE * len(by_code)) or shared > _SHARED * people:
        return None
    codes: dict[str, str] = {}
    for code, value, count in sorted(counts, key=lambda one: (-one[2], one)):
        is_most = 2 * count > by_code[code].total()
        if value in codes.values():
            fits = is_most and count >= _FEWEST_ROLLED_UP
        else:
            fits = count == max(by_code[code].values())
        if fits and code not in codes and not _is_a_fault(code, value):
            codes[code] = value
    if sum(by_code[code][value] for code, value in codes.items()) < _AGREEING * people:
        return None
    # Everyone going from one value to another is a move, unless one is short for the other.
    if len(set(codes.values())) == 1 and not all(_abbreviates(*pair) for pair in codes.items()):
        return None
    thin = (code for code, value in codes.items() if by_code[code][value] < _FEWEST_ROLLED_UP)
    return CodeList(codes, tuple(thin))


def _is_a_fault(code: str, value: str) -> bool:
    """What a load does to every holder of a code: leaves it, falls back, cuts it short or turns it round."""
    known, (old, new) = config("comparing"), (code.lower(), value.lower())
    sides = [
        {word in known["yes"] for word in (old, new)},
        {word in known["no"] for word in (old, new)},
    ]
    return (
        (old == new and any(map(str.isdigit, old)))
        or bool(re.fullmatch(known["fallbacks"], new) and not _abbreviates(old, new))
        or (len(old) > len(new) >= _SHORTEST_CUT and old.startswith(new))
        or all(len(side) == 2 for side in sides)
    )


def _abbreviates(one: str, other: str) -> bool:
    short, long = sorted((one.lower(), other.lower()), key=len)
    letters = iter(long)
    return 2 * len(short) <= len(long) and short[0] == long[0] and all(c in letters for c in short)


def factor(old: Floats, new: Floats, places: tuple[int, int]) -> tuple[Factor, float] | None:
    """The known unit that most people's two numbers differ by, and the share of them that do."""
    told = np.isfinite(old) & np.isfinite(new) & (old != 0)
    old, new = old[told], new[told]
    if len(old) < _FEWEST_PEOPLE:
        return None
    usual = float(np.median(new / old))
    tried = [
        (found, float((abs(old * found.times / found.over - new) <= found.within + EXACTLY).mean()))
        for unit in _units()
        for times, over in (unit, unit[::-1])
        if abs(usual * over / times - 1) <= _NEAR
        for found in _roundings(times, over, places)
    ]
    # The strictest rounding that most people meet, or a looser one would swallow the faults. Rounding to
    # the cent or finer can hide none, so it is taken wherever it explains more.
    good = [one for one in tried if one[1] >= _AGREEING]
    fine = [
        one for one in good if one[0].within <= min(_CENT, 0.5 * 10.0 ** -places[1]) + EXACTLY**2
    ]
    if fine:
        return min(fine, key=lambda one: (-one[1], one[0].within))
    return min(good, key=lambda one: (one[0].within, -one[1]), default=None)


def _roundings(times: float, over: float, places: tuple[int, int]) -> Iterator[Factor]:
    """Either file may hold the rounded figure, and it may have been cut short instead."""
    old_unit, new_unit = (10.0**-own for own in places)
    # A spreadsheet shows 46.9 as 46.90.
    halves = [5 * 10.0 ** -(own + 1) for own in range(min(places[1], 2), places[1] + 1)]
    for within in (0, *halves, new_unit, max(old_unit * times / over / 2, new_unit / 2)):
        yield Factor(times, over, float(f"{within:.6g}"))


def _units() -> dict[tuple[float, float], str]:
    return {
        (float(times), float(over or 1)): words
        for unit, words in config("comparing")["units"].items()
        for times, _, over in [unit.partition("/")]
    }
