"""Whether a column of digits holds amounts or codes. An amount is a number, and a code is text."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from idres.base import sql
from idres.base.paths import config
from idres.fields.kit import numbers, text
from idres.fields.kit.layout import Column
from idres.merging.plan import Input

SAMPLE = 5_000  # cells that a column is judged by
_NUMBER = rf"(?:[A-Z]{{3}}\s?)?(?:{numbers.SHAPE})\s?(?:%|[A-Z]{{3}})?"
_PADDED = r"0\d+|\d{12,}"  # a spreadsheet would spoil either
_MOSTLY = 0.8
_CURRENCY = r"[$€£¥₹]|[A-Z]{3}"


@dataclass(frozen=True)
class Digits:
    """How a column writes its numbers."""

    is_code: bool
    decimal_comma: bool
    places: int  # the most decimals that it shows
    currency: str  # that most of its cells name, if any
    is_percent: bool

    def number(self, cell: str) -> str:
        bare = f"regexp_replace({cell}, '^[A-Z]{{3}} ?| ?([A-Z]{{3}}|%)$', '', 'g')"
        return sql.let("bare", bare, numbers.number("bare", self.decimal_comma))


def of(column: Column, cells: Sequence[str]) -> Digits | None:
    """None unless the column is one of numbers."""
    fillers = config("values")["placeholders"]
    cells = [cell for cell in cells if cell.lower() not in fillers]
    if column.is_date or column.hashed or text.share(cells, _NUMBER) <= _MOSTLY:
        return None
    comma = column.decimal_comma if column.is_amount else bool(numbers.decimal_comma(cells))
    decimals = re.compile(rf"{re.escape(',' if comma else '.')}(\d+)")
    places = max((len(found[1]) for cell in cells if (found := decimals.search(cell))), default=0)
    named = Counter(filter(None, map(currency_in, cells)))
    usual = next((mark for mark, n in named.most_common(1) if 2 * n > len(cells)), "")
    words, known = text.words(column.name), config("comparing")
    says_code = set(words) & set(known["code_words"]) or set(words[-1:]) & set(
        known["code_endings"]
    )
    is_code = (
        not column.role.any_type
        or text.share(cells, _PADDED) > 0
        or (bool(says_code) and set(words).isdisjoint(known["amount_words"]))
    )
    return Digits(is_code and not usual, comma, places, usual, text.mostly(cells, ".*%"))


def currency_in(cell: str) -> str:
    return found[0] if (found := re.search(_CURRENCY, cell)) else ""


def as_read(one: Input) -> Column:
    """An input's column among one person's values. A total is written plainly, whatever the file's style."""
    if one.is_cell:
        return one.value
    return replace(one.value, name="total", is_date=False, is_amount=True, decimal_comma=False)


def same_currency(cells: Sequence[str], usual: Sequence[str]) -> str:
    """SQL. A cell that names no currency is in its column's, or else in the other column's."""
    x, y = (
        f"coalesce(nullif(regexp_extract({cell}, '{_CURRENCY}'), ''), {sql.literal(own or other)})"
        for cell, own, other in zip(cells, usual, reversed(usual), strict=True)
    )
    signs = sql.literals(
        sign + code for sign, codes in config("comparing")["currencies"].items() for code in codes
    )
    alike = f"x = y OR '' IN (x, y) OR list_has_any({signs}, [x || y, y || x])"
    return sql.let("x", x, sql.let("y", y, alike))
