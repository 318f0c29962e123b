"""What is known about a file's columns, and the SQL that reads each of them."""

import json
from dataclasses import asdict, dataclass

from idres.fields import employee_id
from idres.fields.kit import dates, numbers
from idres.fields.kit.roles import Role
from idres.fields.kit.text import compact

# How far into the future a two-digit year may lie.
_YEARS_AHEAD = {Role.DOB: 0, Role.HIRE_DATE: 5, Role.ASSIGNMENT_END: 70}


@dataclass(frozen=True)
class Column:
    name: str
    index: int
    role: Role
    guess: Role = Role.OTHER  # what it would be if the analyst had said nothing
    kind: str = ""  # work, personal or home, for an email or phone
    hashed: bool = False
    is_date: bool = False
    day_first: bool = False
    usual_dates: bool = False  # every value has one of the shapes that are quick to read
    order_unsure: bool = False
    is_amount: bool = False
    decimal_comma: bool = False
    decimal_unsure: bool = False
    varies: bool = False  # between the rows of one person
    exceptions: int = 0  # people for whom it does, where they are too few to count as varying

    @property
    def cell(self) -> str:
        """The column's name in SQL. Headers never are: they are the user's text."""
        return f"c{self.index}"

    def date(self) -> str:
        if self.usual_dates:
            return dates.usual(self.cell, self.day_first)
        return dates.date(
            self.cell, day_first=self.day_first, ahead=_YEARS_AHEAD.get(self.role, 25)
        )

    def number(self) -> str:
        return numbers.number(self.cell, self.decimal_comma)

    def shown(self) -> str:
        """The value for output: as written, but for a date, which comes out as ISO."""
        if not self.is_date:
            return self.cell
        return f"coalesce(({self.date()})::VARCHAR, {self.cell})"


@dataclass(frozen=True)
class Layout:
    columns: tuple[Column, ...]
    id_columns: tuple[int, ...] = ()  # the first identifies a record
    is_log: bool = False  # no id, and many rows a person, as in a time tracker's export

    def having(self, *roles: Role) -> list[Column]:
        return [column for column in self.columns if column.role in roles]

    def named(self, name: str) -> Column | None:
        return next(
            (column for column in self.columns if compact(column.name) == compact(name)), None
        )

    def ids(self) -> list[str]:
        return [
            employee_id.as_written(column.cell)
            if column.role == Role.EMPLOYEE_ID
            else employee_id.in_brackets(column.cell)
            for column in (self.columns[index] for index in self.id_columns)
        ]

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    def from_json(text: str) -> "Layout":
        stored = json.loads(text)
        columns = tuple(
            Column(**c | {key: Role(c[key]) for key in ("role", "guess")})
            for c in stored["columns"]
        )
        return Layout(columns, tuple(stored["id_columns"]), stored["is_log"])
