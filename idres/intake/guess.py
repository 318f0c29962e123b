"""Each column's role, from its header and its values together."""

import re
from collections.abc import Sequence

from idres.base.paths import config
from idres.fields import email, employee_id, gov_id
from idres.fields.kit import dates
from idres.fields.kit.roles import DATE_ROLES, NAME_ROLES, Role
from idres.fields.kit.text import words
from idres.fields.name.nicknames import formal_names
from idres.intake.headers import about_a_thing, role_of, role_within

_LETTERS = r"[^\W\d_]"
_PERSON = rf"{_LETTERS}[^\d@]*[ ,]+{_LETTERS}[^\d@]*({employee_id.IN_BRACKETS})?"
_DATE = rf"{dates.UNMISTAKABLE}|\d{{8}}|\d{{4,5}}(\.\d+)?"
_PHONE = r"'?[+(]*\d[\d\s()./-]{5,}.{0,12}"
_NUMBER = r"\d+([.,]\d+)?"
_CODE = r"\S*\d\S*"
# What most values must look like where the header alone is not enough.
_SHAPES = {
    Role.EMPLOYEE_ID: _CODE,
    Role.FULL_NAME: _PERSON,
    Role.FIRST_NAME: r"[^\d@]+",
    Role.LAST_NAME: r"[^\d@]+",
    Role.EMAIL: f".*{email.PATTERN}.*",
    Role.PHONE: _PHONE,
    Role.DOB: _DATE,
    Role.HIRE_DATE: _DATE,
    Role.GOV_ID: r"(.*\d){3}.*",
    Role.POSTCODE: r"\d{3,5}(-?\d{4})?|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d]",
    Role.TENURE: _NUMBER,
}


def guess_roles(headers: Sequence[str], samples: Sequence[Sequence[str]]) -> list[Role]:
    filler = set(config("values")["placeholders"])
    samples = [[value for value in sample if value.lower() not in filler] for sample in samples]
    roles = [_guess(header, sample) for header, sample in zip(headers, samples, strict=True)]
    _prefer_spelled(headers, roles)
    _read_names_together(headers, samples, roles)
    _read_dates_together(headers, samples, roles)
    _set_aside_contacts(headers, roles)
    return roles


def share(values: Sequence[str], pattern: str) -> float:
    shape = re.compile(pattern)
    return sum(bool(shape.fullmatch(value[:200])) for value in values) / max(len(values), 1)


def _guess(header: str, values: Sequence[str]) -> Role:
    spelled, within = role_of(header), role_within(header)
    # Hashed whoever it belongs to, and whatever the header says.
    if share(values, gov_id.PATTERN) > 0.5 or (within == Role.GOV_ID and _fits(within, values)):
        return Role.GOV_ID
    if spelled:
        return _checked(spelled, header, values)
    if within and _fits(within, values) and (within != Role.FULL_NAME or _known_names(values)):
        return within
    if _fits(Role.EMAIL, values) and not about_a_thing(header) and _mostly_distinct(values):
        return Role.EMAIL
    return Role.OTHER


def _checked(role: Role, header: str, values: Sequence[str]) -> Role:
    """The header's role, unless the values plainly say otherwise."""
    if not values or role == Role.OTHER:
        return role
    addresses, codes = _fits(Role.EMAIL, values), share(values, _CODE) > 0.8
    if role == Role.MANAGER_NAME:
        return Role.MANAGER_EMAIL if addresses else Role.MANAGER_ID if codes else role
    if addresses and role in (Role.FULL_NAME, Role.STREET, Role.EMPLOYEE_ID):
        return Role.EMAIL
    if role == Role.FULL_NAME and codes and "name" not in words(header):
        return Role.EMPLOYEE_ID
    if role == Role.DOB and share(values, r"\d{1,2}") == 1:
        return Role.DOB_DAY
    if role == Role.DOB_DAY and _fits(Role.DOB, values):
        return Role.DOB
    flags = share(values, r"(?i)yes|no|y|n|true|false") == 1
    salutations = share(values, r"(?i)(mr|mrs|ms|miss|mx|dr|prof|herr|frau|mme|m)\.?") > 0.8
    if (
        (flags and role != Role.MIDDLE_NAME)
        or (role == Role.TITLE and salutations)
        or (role == Role.EMAIL and words(header) == ["login"] and not addresses)
        or (role == Role.WORK_DATE and not share(values, _DATE))
    ):
        return Role.OTHER
    return role


def _fits(role: Role, values: Sequence[str]) -> bool:
    return role in _SHAPES and share(values, _SHAPES[role]) > 0.7


def _mostly_distinct(values: Sequence[str]) -> bool:
    return len(set(values)) > 0.6 * len(values)


def _known_names(values: Sequence[str]) -> bool:
    known = formal_names({})
    return sum(any(word in known for word in words(value)) for value in values) > len(values) / 4


def _prefer_spelled(headers: Sequence[str], roles: list[Role]) -> None:
    """A header that only contains a role's name yields to one that is that name."""
    spelled = {role for header, role in zip(headers, roles, strict=True) if role_of(header) == role}
    if not spelled.isdisjoint(NAME_ROLES):
        spelled.add(Role.FULL_NAME)
    for index, header in enumerate(headers):
        if roles[index] in spelled - {Role.EMAIL, Role.PHONE, Role.GOV_ID} and not role_of(header):
            roles[index] = Role.OTHER


def _read_names_together(
    headers: Sequence[str], samples: Sequence[Sequence[str]], roles: list[Role]
) -> None:
    for index, role in enumerate(roles):
        whole = share(samples[index], _PERSON) > 0.7
        lone = {Role.FIRST_NAME, Role.LAST_NAME} & set(roles) == {role}
        # 'Name' beside 'Vorname' is the surname; 'Nombre' with no 'Apellidos' is the whole name.
        if role == Role.FULL_NAME and samples[index] and not whole:
            if Role.FIRST_NAME in roles and Role.LAST_NAME not in roles:
                roles[index] = Role.LAST_NAME
            elif Role.LAST_NAME in roles and Role.FIRST_NAME not in roles:
                roles[index] = Role.FIRST_NAME
        elif lone and whole and Role.FULL_NAME not in roles:
            roles[index] = Role.FULL_NAME
    if set(roles).isdisjoint(NAME_ROLES):
        for index, (header, values) in enumerate(zip(headers, samples, strict=True)):
            unclaimed = roles[index] == Role.OTHER and not role_of(header)
            if (
                unclaimed
                and not about_a_thing(header)
                and _fits(Role.FULL_NAME, values)
                and _mostly_distinct(values)
                and _known_names(values)
            ):
                roles[index] = Role.FULL_NAME
                break


def _read_dates_together(
    headers: Sequence[str], samples: Sequence[Sequence[str]], roles: list[Role]
) -> None:
    """Beside a client and an end date, a start date is the assignment's and not the hire date."""
    spelled = ["".join(words(header)) for header in headers]
    if Role.CLIENT in roles and {"startdate", "enddate"} <= set(spelled):
        roles[spelled.index("startdate")] = Role.ASSIGNMENT_START
        roles[spelled.index("enddate")] = Role.ASSIGNMENT_END
    for index, role in enumerate(roles):
        if role in DATE_ROLES and samples[index] and share(samples[index], r"(19|20)\d\d") == 1:
            years = {Role.DOB: Role.DOB_YEAR, Role.HIRE_DATE: Role.HIRE_YEAR}
            roles[index] = years.get(role, Role.OTHER)


def _set_aside_contacts(headers: Sequence[str], roles: list[Role]) -> None:
    """In a report of emergency contacts, what follows the contact's name is the contact's."""
    found = [words(header) for header in headers]
    if not any("relationship" in header for header in found):
        return
    contact = next((i for i, h in enumerate(found) if h[-2:] == ["contact", "name"]), len(roles))
    for index in range(contact, len(roles)):
        own = {"employee", "work", "personal"} & set(found[index])
        if roles[index] in (Role.PHONE, Role.EMAIL, Role.FULL_NAME) and not own:
            roles[index] = Role.OTHER
