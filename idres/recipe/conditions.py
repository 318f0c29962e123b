"""A condition: tests of a row's cells, all of which must hold. Its TOML form, and its words."""

import datetime as dt
import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from idres.base.errors import IdresError

Wanted = str | bool | int | float | dt.date
_NOT = "not"


class Operator(StrEnum):
    IS = "is"
    CONTAINS = "contains"
    BLANK = "blank"
    BEFORE = "before"
    AFTER = "after"
    ABOVE = "above"
    BELOW = "below"


DATE_TESTS = (Operator.BEFORE, Operator.AFTER)
NUMBER_TESTS = (Operator.ABOVE, Operator.BELOW)


@dataclass(frozen=True)
class Clause:
    header: str
    operator: Operator
    values: tuple[Wanted, ...] = ()  # any of them will do
    negated: bool = False

    @property
    def verb(self) -> str:
        return verb(self.operator, self.negated)

    def __str__(self) -> str:
        values = [str(value) for value in self.values]
        listed = " or ".join(filter(None, [", ".join(values[:-1]), *values[-1:]]))
        return f"{self.header} {self.verb} {listed}".strip()

    def to_toml(self) -> tuple[str, Any]:
        """Its key and value, in the table of its header's tests."""
        if self.operator == Operator.BLANK:
            return self.operator.value, not self.negated
        value = self.values[0] if len(self.values) == 1 else list(self.values)
        if not self.negated:
            return self.operator.value, value
        return _NOT, value if self.operator == Operator.IS else {self.operator.value: value}


def verb(operator: Operator, negated: bool) -> str:
    if operator == Operator.CONTAINS:
        return "does not contain" if negated else "contains"
    return " ".join(["is", *[_NOT] * negated, *[operator.value] * (operator != Operator.IS)])


@dataclass(frozen=True)
class Condition:
    clauses: tuple[Clause, ...] = ()  # with none, any row will do

    def __post_init__(self) -> None:
        keys = [(clause.header, clause.to_toml()[0]) for clause in self.clauses]
        if twice := next((header for header, key in keys if keys.count((header, key)) > 1), None):
            raise IdresError(f"{twice} is tested twice in the same way. Make the two tests one.")

    def __str__(self) -> str:
        return " and ".join(map(str, self.clauses))

    def to_toml(self) -> dict[str, Any]:
        tests: dict[str, dict[str, Any]] = {}
        for clause in self.clauses:
            tests.setdefault(clause.header, {}).update([clause.to_toml()])
        only_is = {Operator.IS.value}
        return {name: own["is"] if own.keys() == only_is else own for name, own in tests.items()}

    @staticmethod
    def from_toml(given: Any, key: str) -> "Condition":
        if not isinstance(given, dict):
            raise IdresError(f'{key} must be a table, such as {{ Status = "Active" }} or {{}}.')
        clauses = (_clauses(name, test, f"{key}.{name}") for name, test in given.items())
        return Condition(tuple(clause for own in clauses for clause in own))


def _clauses(header: str, test: Any, key: str, negated: bool = False) -> list[Clause]:
    tests = test if isinstance(test, dict) else {Operator.IS.value: test}
    if not tests or (negated and len(tests) > 1):
        raise IdresError(f'{key} needs one test, such as "Active" or {{ blank = true }}.')
    found = []
    for name, value in tests.items():
        if name == _NOT:
            found += _clauses(header, value, f"{key}.{_NOT}", not negated)
        elif name == Operator.BLANK:
            if not isinstance(value, bool):
                raise IdresError(f"{key}.blank must be true or false.")
            found.append(Clause(header, Operator.BLANK, (), negated == value))
        elif name in set(Operator):
            found.append(
                Clause(header, Operator(name), _values(Operator(name), value, key), negated)
            )
        else:
            raise IdresError(f"{key}.{name} is not a test. Use {', '.join([_NOT, *Operator])}.")
    return found


def _values(operator: Operator, given: Any, key: str) -> tuple[Wanted, ...]:
    values = given if isinstance(given, list) else [given]
    values = [value.date() if isinstance(value, dt.datetime) else value for value in values]
    if operator in DATE_TESTS:
        if len(values) != 1 or not isinstance(values[0], dt.date):
            raise IdresError(f"{key}.{operator} must be a date with no quotes, such as 2026-06-01.")
    elif operator in NUMBER_TESTS:
        if len(values) != 1 or not is_number(values[0]):
            raise IdresError(f"{key}.{operator} must be a number.")
    elif operator == Operator.CONTAINS:
        if not values or not all(isinstance(value, str) and value.strip() for value in values):
            raise IdresError(f"{key}.{operator} must be text.")
    elif not values or not all(isinstance(v, str | bool | dt.date) or is_number(v) for v in values):
        raise IdresError(f"{key} must be text, a number, a date, or a list of them.")
    return tuple(values)


def is_number(value: object) -> bool:
    """One that an exact decimal can hold."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return False
    return math.isfinite(value) and abs(value) < 1e18


@dataclass(frozen=True)
class Preference:
    """One step in choosing a person's winning row. The next step settles what this one leaves tied."""

    where: Condition | None = None
    newest: str | None = None
    oldest: str | None = None
    highest: str | None = None
    lowest: str | None = None

    def __post_init__(self) -> None:
        if sum(part is not None for part in vars(self).values()) != 1:
            raise IdresError(f"Each step of keep takes one of {', '.join(vars(self))}.")

    @property
    def order(self) -> tuple[str, str]:
        """For a step that is no `where`: its word, and its header."""
        return next((word, name) for word, name in vars(self).items() if isinstance(name, str))

    def __str__(self) -> str:
        if self.where is not None:
            return f"one where {self.where}" if self.where.clauses else "any"
        return "the {} {}".format(*self.order)
