"""What is known about a file's columns, and the SQL that reads each of them."""

import json
from dataclasses import asdict, dataclass

from idres.normalise import dates, ids, numbers
from idres.roles import Role


@dataclass(frozen=True)
class Column:
    name: str
    index: int
    role: Role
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

    @property
    def cell(self) -> str:
        """The column's name in SQL. Headers never are: they are the user's text."""
        return f"c{self.index}"

    def date(self) -> str:
        if self.usual_dates:
            return dates.usual(self.cell, self.day_first)
        return dates.date(self.cell, day_first=self.day_first, birth=self.role == Role.DOB)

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
        return next((column for column in self.columns if column.name == name), None)

    def ids(self) -> list[str]:
        return [
            ids.as_written(column.cell)
            if column.role == Role.EMPLOYEE_ID
            else ids.in_brackets(column.cell)
            for column in (self.columns[index] for index in self.id_columns)
        ]

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    def from_json(text: str) -> "Layout":
        stored = json.loads(text)
        columns = tuple(Column(**c | {"role": Role(c["role"])}) for c in stored["columns"])
        return Layout(columns, tuple(stored["id_columns"]), stored["is_log"])
