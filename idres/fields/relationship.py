"""Whether a row is the subscriber or a dependant. With such a column, an id belongs to a family."""

from collections.abc import Sequence

from idres.base.paths import config
from idres.base.sql import literals
from idres.fields.kit import text
from idres.fields.kit.field import Field, reading
from idres.fields.kit.role import OTHER, Role

DEPENDANTS = "dependants"  # a dependant's relationship; a subscriber has none
FAMILIES = (
    "families"  # the id that a record shares with the others of its family, who are other people
)
_FEWEST_SUBSCRIBERS = 0.1


def dependant(cell: str) -> str:
    own = literals(config("names")["subscribers"])
    return f"CASE WHEN NOT list_contains({own}, {text.key(cell)}) THEN lower({cell}) END"


def _recognise(role: Role, _header: Sequence[str], values: Sequence[str]) -> Role:
    """A column with no subscriber in it is about someone else, such as an emergency contact."""
    own = sum(text.compact(value) in config("names")["subscribers"] for value in values)
    return role if _FEWEST_SUBSCRIBERS * len(values) <= own else OTHER


RELATIONSHIP = Role("relationship", "Relationship to the subscriber", gives="", by_header=True)

FIELD = Field(
    "Relationship",
    (RELATIONSHIP,),
    place=17,
    features=(DEPENDANTS, FAMILIES),
    read=reading(DEPENDANTS, RELATIONSHIP, dependant),
    recognise=_recognise,
)
