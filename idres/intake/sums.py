"""Rows whose amounts are the sum of other rows'."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idres.base import sql
from idres.base.arrays import Flags, flags
from idres.base.sql import Floats
from idres.fields.kit import numbers
from idres.fields.kit.text import words
from idres.intake.body import Body
from idres.intake.by_values import has_given_name

SAYS_TOTAL = r"(?i)total|summe|gesamt"
_SHORT_FILE = 5_000  # rows; in a longer one, only the first and last can be totals with no gaps
_ENDS = 5
_CENTS_OFF = (0, 1, -1, 2, -2)  # the parts were rounded
_BEYOND_CHANCE = 3  # rows added up: with fewer, 8 + 8 = 16 is as likely a person's hours


@dataclass(frozen=True)
class _Sum:
    row: int
    parts: int  # how many rows it adds up
    of_all: bool


def totals(body: Body, aside: Flags, known: Flags) -> tuple[Flags, Flags]:
    """The rows that are totals, and those that may be. `known` totals are among those `aside`."""
    sure, unsure = np.zeros(body.height, bool), np.zeros(body.height, bool)
    if not body.amounts:
        return sure, unsure
    live = ~aside & body.any_of([body.held[at] for at in body.amounts])
    rows = np.flatnonzero(live)
    continues = _continues(body)
    worded = np.zeros(body.height, bool)
    for at in {0, *body.naming, *(at for at in range(len(body.columns)) if at not in body.typed)}:
        among = np.flatnonzero(body.thin & body.held[at])
        worded[among] |= flags(pc.match_substring_regex(body.columns[at].take(among), SAYS_TOTAL))
    anywhere = np.full(body.height, body.height <= _SHORT_FILE)
    anywhere[rows[:1]] = anywhere[rows[-_ENDS:]] = True
    unlike_a_person = ~body.identified & (body.thin | anywhere)
    possible = live & (unlike_a_person | worded | (body.thin & continues))
    if not possible.any():
        return sure, unsure
    cents = _cents(body)
    cents[aside] = 0
    weak: list[_Sum] = []
    doubtful: list[int] = []
    ledger = _Ledger(cents, live, continues)
    candidates = np.flatnonzero(possible | known | (body.filled == 0))
    patterns: set[tuple[bool, ...]] = set()
    for row, cells in zip(candidates.tolist(), body.cells(candidates), strict=True):
        if not possible[row]:
            ledger.restart(row)
            continue
        found = ledger.sum_at(row) or (ledger.sum_below(row) if row == rows[0] else None)
        if found is None:
            continue
        label = " ".join(cells[at] for at in body.naming)
        pattern = tuple(map(bool, cells))
        says_so = bool(worded[row]) or (
            not body.identified[row] and bool(re.search(SAYS_TOTAL, label))
        )
        a_person = _may_be_a_name(label) and not continues[row] and not says_so
        if body.thin[row] and not a_person:
            enough = 2 if continues[row] or not label or row == rows[-1] else _BEYOND_CHANCE
            is_total = says_so or pattern in patterns or found.parts >= enough
        else:
            closes = found.of_all and row in (rows[0], rows[-1]) and found.parts >= _BEYOND_CHANCE
            is_total = (says_so and found.parts > 1) or (
                closes and not has_given_name(label) and not continues[row]
            )
        if is_total:
            sure[row] = True
            patterns.add(pattern)
            ledger.take_out(row)
        elif found.parts >= _BEYOND_CHANCE - body.thin[row] and (body.thin[row] or found.of_all):
            doubtful.append(row)
        elif found.parts > 1 and not has_given_name(label):
            weak.append(found)
    unsure[doubtful] = True
    unsure[
        [
            found.row
            for found in weak
            if not _may_be_a_name(
                " ".join(body.columns[at][found.row].as_py() or "" for at in body.naming)
            )
        ]
    ] = True
    return sure, unsure


def _may_be_a_name(label: str) -> bool:
    return has_given_name(label) and not re.search(r"[\d:]", label) and len(words(label)) > 1


def _continues(body: Body) -> Flags:
    """Rows that are about the same person as the row above."""
    same = np.zeros(body.height, bool)
    for at in body.identifying[:1]:
        column = body.columns[at]
        same[1:] = flags(pc.equal(column[1:], column[:-1]))
    return same


def _cents(body: Body) -> Floats:
    """One column for each column of amounts. What is not a number is 0."""
    found = []
    with sql.connect() as con:
        for at in body.amounts:
            cells = body.columns[at].combine_chunks().dictionary_encode()
            amount = numbers.number("cell", bool(numbers.decimal_comma(body.samples[at])))
            read = sql.computed(
                con, pa.table({"cell": cells.dictionary}), f"({amount})::DOUBLE * 100"
            )
            found.append(read.column(0).take(cells.indices).fill_null(0).to_numpy())
    return np.column_stack(found)


class _Ledger:
    """Running sums down the file, without the totals found so far, and where a group can begin."""

    def __init__(self, cents: Floats, live: Flags, continues: Flags) -> None:
        self._cents = cents
        self._above = np.cumsum(cents, axis=0) - cents
        self._count = np.cumsum(live) - live
        self._run_start = np.maximum.accumulate(np.where(continues, 0, np.arange(len(live))))
        self._taken, self._taken_rows = np.zeros(cents.shape[1]), 0
        self._last_total = -1
        # For each column, the running sum at each start, and the number of rows above it.
        self._starts: list[dict[int, int]] = [{0: 0} for _ in range(cents.shape[1])]

    def restart(self, row: int) -> None:
        """A group may begin after this row, which adds nothing."""
        for starts, above in zip(self._starts, self._above[row] - self._taken, strict=True):
            starts.setdefault(round(above), int(self._count[row]) - self._taken_rows)

    def take_out(self, row: int) -> None:
        self.restart(row)
        self._taken = self._taken + self._cents[row]
        self._taken_rows += 1
        self._last_total = row

    def sum_at(self, row: int) -> _Sum | None:
        """The rows above that half or more of this row's amounts add up."""
        count = int(self._count[row]) - self._taken_rows
        own = max(int(self._run_start[max(row - 1, 0)]), self._last_total + 1)
        parts = []
        amounts = np.flatnonzero(self._cents[row])
        for at in amounts:
            rest = round(self._above[row, at] - self._taken[at] - self._cents[row, at])
            starts = (self._starts[at].get(rest + off) for off in _CENTS_OFF)
            if (start := next((s for s in starts if s is not None), None)) is not None:
                parts.append(count - start)
            elif row - own > 1 and _equal(
                self._above[row, at] - self._above[own, at], self._cents[row, at]
            ):
                parts.append(row - own)
        if not parts or 2 * len(parts) < len(amounts) - 1 or not max(parts):
            return None
        return _Sum(row, max(parts), max(parts) == count)

    def sum_below(self, row: int) -> _Sum | None:
        """A grand total can stand first."""
        below = self._cents[row + 1 :].sum(axis=0)
        if any(
            own and _equal(own, rest) for own, rest in zip(self._cents[row], below, strict=True)
        ):
            return _Sum(row, int(self._cents[row + 1 :].any(axis=1).sum()), of_all=True)
        return None


def _equal(cents: float, other: float) -> bool:
    return round(cents - other) in _CENTS_OFF
