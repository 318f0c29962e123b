"""Roles that values show by themselves, for columns whose header says nothing that idres knows."""

import datetime as dt
import re
from collections.abc import Sequence
from functools import cache
from statistics import median

import pyarrow as pa
import pyarrow.compute as pc

from idres.base.paths import config
from idres.fields.address import POSTCODE, REGION
from idres.fields.birth_date import DOB
from idres.fields.employee_id import EMPLOYEE_ID
from idres.fields.gender import GENDER
from idres.fields.kit import dates
from idres.fields.kit.role import OTHER, Role
from idres.fields.kit.text import mostly, share, words
from idres.fields.name.nicknames import formal_names
from idres.fields.name.roles import FIRST_NAME, FULL_NAME, LAST_NAME
from idres.fields.name.spelling import SPECIAL_WORDS
from idres.fields.phone import PHONE
from idres.intake.headers import about_a_thing, is_country, role_of

_NEARLY_ALL, _MOST = 0.9, 0.7
_FEWEST_STATES = 3
_KNOWN_GIVENS = 0.4  # the share of first names that the nickname tables know
_DISTINCT = 0.6
_YOUNGEST, _MIDDLE_AGE = 14, 28  # years: hire dates are more recent than this
_FEWEST_TITLED, _MOST_TITLED = 2, 5_000  # names
_ABBREVIATION = re.compile(r"(?<![^ ,])([A-Za-z]{3,4})\.(?![^ ,])")
_NO_MEANING = re.compile(r"(?i)(column|col|field|f|c|v|var|unnamed|spalte)?[\W_]*\d+|[a-z]")
_WRITTEN_PHONE = r"\+\d[\d ()./-]{7,18}|(1[ .-])?\(?\d{3}\)?[ .-]{1,2}\d{3}[ .-]\d{4}( ?(x|ext).*)?"
_BARE_PHONE = r"[2-9]\d{9}|0\d{2,4}[ /-]?\d[\d ]{5,9}|0\d([ .]\d\d){4}"
_ONE_NAME = r"[^\W\d_]+([ '’-][^\W\d_]+)?"


@cache
def _givens() -> frozenset[str]:
    known = formal_names({})
    return frozenset(known).union(*known.values())


def has_given_name(text: str) -> bool:
    return not _givens().isdisjoint(words(text[:100]))


def titles(names: pa.ChunkedArray) -> tuple[str, ...]:
    """Short words with a full stop that several names carry besides a given name, such as 'Rep.'."""
    dotted = names.filter(pc.match_substring_regex(names, r"\pL{3}\.")).unique().sort()
    carried: dict[str, list[bool]] = {}
    for name in dotted[:_MOST_TITLED].to_pylist():
        for word in _ABBREVIATION.findall(name):
            carried.setdefault(word.lower(), []).append(has_given_name(name.replace(word, "")))
    return tuple(
        word
        for word, named in sorted(carried.items())
        if sum(named) >= max(_FEWEST_TITLED, len(named) / 2) and word not in SPECIAL_WORDS
    )


def add_roles(headers: Sequence[str], samples: Sequence[Sequence[str]], roles: list[Role]) -> None:
    for at, (header, values) in enumerate(zip(headers, samples, strict=True)):
        if roles[at] != OTHER or not values or role_of(header) or about_a_thing(header):
            continue
        if _are_states(values) and not is_country(header):
            roles[at] = REGION
        elif PHONE not in roles and _distinct(values) and mostly(values, _WRITTEN_PHONE):
            roles[at] = PHONE
        elif _NO_MEANING.fullmatch(header):
            role = _of_unnamed(values, roles[at - 1] if at else None)
            roles[at] = OTHER if role in roles and not role.several else role
    if FIRST_NAME in roles and {LAST_NAME, FULL_NAME}.isdisjoint(roles):
        first = roles.index(FIRST_NAME)
        for at in (first + 1, first - 1):
            free = (
                0 <= at < len(roles) and roles[at] == OTHER and _NO_MEANING.fullmatch(headers[at])
            )
            if free and mostly(samples[at], _ONE_NAME) and _distinct(samples[at]):
                roles[at] = LAST_NAME
                break


def _of_unnamed(values: Sequence[str], before: Role | None) -> Role:
    """`before` is the role of the column to the left."""
    if mostly(values, dates.UNMISTAKABLE):
        years = [int(found[0]) for value in values if (found := re.search(r"\d{4}", value))]
        ages = [dt.date.today().year - year for year in years]
        return DOB if ages and min(ages) >= _YOUNGEST and median(ages) >= _MIDDLE_AGE else OTHER
    if _distinct(values) and mostly(values, f"{_WRITTEN_PHONE}|{_BARE_PHONE}"):
        return PHONE
    if share(values, r"(?i)m|f|male|female") > _NEARLY_ALL:
        return GENDER
    if before == REGION and mostly(values, POSTCODE.shape):
        return POSTCODE
    if (
        before is None
        and len(set(values)) == len(values)
        and mostly(values, r"[A-Z]{0,4}-?\d{3,8}")
    ):
        return EMPLOYEE_ID
    if mostly(values, r"[^\W\d_]+") and sum(map(has_given_name, values)) > _KNOWN_GIVENS * len(
        values
    ):
        return FIRST_NAME
    return OTHER


def _are_states(values: Sequence[str]) -> bool:
    codes = set(config("values")["region_codes"])
    found = [value for value in values if value in codes]
    return len(found) > _MOST * len(values) and len(set(found)) >= _FEWEST_STATES


def _distinct(values: Sequence[str]) -> bool:
    return len(set(values)) > _DISTINCT * len(values)
