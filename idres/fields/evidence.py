"""Any other column that the analyst marks as evidence. Each name makes a signal of its own."""

import hashlib

from idres.fields.kit.cells import Cells, tagged
from idres.fields.kit.field import Field, Key, Parts
from idres.fields.kit.role import Role
from idres.fields.kit.signal import Kin, Signal, same_or_not

MARKED = "evidence"  # each value with its column's name
EVIDENCE = Role("evidence", "Other evidence", any_type=True, by_header=True)


def signal(column_name: str) -> Signal:
    """The column's name is the user's text, so SQL knows it by a digest."""
    name = f"evidence_{hashlib.sha256(column_name.encode()).hexdigest()[:10]}"
    levels = same_or_not(column_name, name, m=0.9, u=0.01)
    return Signal(name, column_name, name, levels, kin=Kin(most=4))


def key(found: Signal) -> Key:
    return Key(found.feature, cap=8)


def _read(cells: Cells) -> Parts:
    return {
        MARKED: [
            tagged(cells.called(column), cells.read(column.comparable(), column.cell))
            for column in cells.layout.having(EVIDENCE)
        ]
    }


FIELD = Field(
    "Other evidence",
    (EVIDENCE,),
    place=1000,
    features=(MARKED,),
    read=_read,
    shown=lambda _: [],  # each column has a line of its own
)
