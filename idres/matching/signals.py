"""The whole model: each signal's levels, with their conditions, starting rates and words."""

from dataclasses import replace

import numpy as np

from idres.base.arrays import Flags, distinct
from idres.base.features import Feature
from idres.fields.kit import likeness as like
from idres.fields.kit.levels import Level, Rarity, Says, Signal
from idres.fields.kit.pairs import (
    ALWAYS,
    Condition,
    Pairs,
    alike,
    both,
    either,
    has,
    passes,
    shares,
)

EXACT, NEAR = Rarity.EXACT, Rarity.NEAR
AGREES, PERSONAL, DOUBT, CONTRADICTS = Says.AGREES, Says.PERSONAL, Says.DOUBT, Says.CONTRADICTS
HOUSEHOLD = (-1.0, 0.0)  # relatives share it as readily as two records of one person do


def unless(condition: Condition, *levels: Level) -> tuple[Level, ...]:
    """Levels of which only the last can hold where `condition` does."""
    *upper, last = levels
    return (*(replace(level, when=level.when & ~condition) for level in upper), last)


def plain(label: str, feature: str, m: float, u: float) -> tuple[Level, ...]:
    return (
        Level("same", shares(feature), m, u, f"{label} matches", AGREES, EXACT, credit=1),
        Level("differs", ALWAYS, 1 - m, 1 - u, f"{label} differs"),
    )


def evidence(name: str, label: str) -> Signal:
    """A column that the analyst marked as evidence."""
    return Signal(name, label, name, plain("{label}", name, 0.9, 0.01), kin=(-99, 4))


def _one_word_in_common(pairs: Pairs) -> Flags:
    """Among first names and surnames alike, with no other two words a typo apart."""
    names = Feature.together([pairs.feature("givens"), pairs.feature("surnames")])
    ways = [pairs.values(left, right) for left in names for right in names]
    pair, x, y = (np.concatenate(column) for column in zip(*ways, strict=True))
    common = distinct((pair << 32 | x)[x == y])
    found: Flags = np.bincount(common >> 32, minlength=len(pairs)) == 1
    others = ~np.isin(pair << 32 | x, common) & ~np.isin(pair << 32 | y, common)
    found[pair[others][passes(like.typo, names[0].words, x[others], y[others])]] = False
    return found


_SWAPPED = either(
    shares("givens", "surnames")
    & (
        ~has("surnames")
        | ~has("givens").mirrored
        | shares("surnames", "givens")
        | alike(like.typo, "surnames", "givens")
    )
)
_TWO_SURNAMES = Condition(lambda pairs: pairs.feature("surnames").counts[pairs.a] > 1)
_OWN_NAMES_MEET = Condition(lambda pairs: shares("givens", "surnames")(replace(pairs, b=pairs.a)))
# A person with a swapped row has each name in both lists, and one word must not count twice.
_ONE_WORD = (
    either(_TWO_SURNAMES)
    & either(_OWN_NAMES_MEET)
    & shares("givens")
    & Condition(_one_word_in_common)
)
_REAL_NAME = Condition(lambda pairs: pairs.number("usual_name")[pairs.a])
_ONE_SOURCE = Condition(
    lambda pairs: (pairs.number("sources")[pairs.a] & pairs.number("sources")[pairs.b]) != 0
)
_A_MONTH, _A_YEAR, _A_GENERATION = map(like.within_days, (31, 400, 15 * 365 - 1))

# fmt: off
SIGNALS = (
    Signal("surname", "Surname", "surnames", unless(_ONE_WORD,
        Level("same", shares("surnames"), 0.92, 0.001, "surname matches", AGREES, EXACT, 1),
        Level("swapped", _SWAPPED, 0.005, 0.00001, "surname matches the other's first name", AGREES, NEAR, 1),
        Level("part", either(shares("surnames", "surname_parts middles")),
              0.02, 0.0005, "one surname is part of the other name", AGREES, NEAR, 0.8),
        Level("typo", alike(like.typo, "surnames"), 0.03, 0.0005, "surname differs by a typo", AGREES, NEAR, 0.8),
        Level("similar", shares("surname_parts") | alike(like.resembles, "surnames"),
              0.008, 0.002, "surnames are similar", credit=0.4),
        Level("differs", ALWAYS, 0.017, 0.996, "surname differs"),
    ), kin=(-3, 0), part="surname"),
    Signal("given", "First name", "givens", (
        Level("same", shares("givens"), 0.82, 0.004, "first name matches", AGREES, EXACT, 1),
        Level("nickname", either(shares("givens", "formals")),
              0.10, 0.003, "{short} is a nickname of {formal}", AGREES, NEAR, 1, kin=5),
        Level("swapped", _SWAPPED, 0.005, 0.00001, "first name matches the other's surname", AGREES, NEAR, 1),
        Level("middle", either(shares("givens formals", "middles")),
              0.015, 0.001, "one goes by the other's middle name", AGREES, Rarity.RARER, 0.8, kin=2),
        Level("lookalike", alike(like.other_gender, "givens") | (both(_REAL_NAME) & alike(like.typo, "givens")),
              0.005, 0.002, "first names look alike but are different names", DOUBT, credit=0.3, kin=-1),
        Level("typo", alike(like.typo, "givens"), 0.03, 0.0005, "first name differs by a typo", AGREES, NEAR, 0.8),
        Level("related", alike(like.shortens, "givens") | shares("formals"),
              0.01, 0.003, "first names can be forms of one name", AGREES, credit=0.6),
        Level("similar", alike(like.resembles, "givens") | either(alike(like.typo, "givens", "formals")),
              0.006, 0.004, "first names are similar", DOUBT, credit=0.3),
        Level("differs", ALWAYS, 0.009, 0.982, "first name differs", CONTRADICTS),
    ), kin=(-99, 7), part="first_name"),
    Signal("initial", "First initial", "initials", (
        Level("same", shares("initials"), 0.97, 0.08, "first initial matches", AGREES, credit=0.5),
        Level("differs", ALWAYS, 0.03, 0.92, "first initial differs", CONTRADICTS),
    ), kin=(-99, 3), part="first_name", silent_when=both(has("givens"))),
    Signal("middle", "Middle name", "middles", (
        Level("same", alike(like.same_word, "middles"), 0.3, 0.005, "middle name matches", AGREES, kin=3),
        Level("initial", alike(like.same_letter, "middles") | alike(like.typo, "middles"),
              0.67, 0.06, "middle initial matches", AGREES),
        Level("differs", ALWAYS, 0.03, 0.92, "middle name differs"),
    ), kin=(-99, 2), limit=5, silent_when=either(shares("middles", "givens formals surnames surname_parts"))),
    Signal("suffix", "Suffix", "suffixes", (
        Level("one_sided", ~both(has("suffixes")),
              0.4, 0.95, "only one has a suffix such as Jr", DOUBT, kin=-5),
        Level("same", shares("suffixes"), 0.59, 0.03, "suffix matches", AGREES),
        Level("differs", ALWAYS, 0.001, 0.02, "one is {left} and the other {right}", CONTRADICTS, kin=-9),
    ), kin=(-99, 3), one_side_is_enough=True),
    Signal("id", "Id", "series_ids", (
        Level("same", shares("series_ids"), 0.98, 0.00001, "id matches", PERSONAL),
        Level("differs", ALWAYS, 0.02, 0.99999, "id differs"),
    ), kin=(-99, 4), silent_when=~shares("series") | _ONE_SOURCE),
    Signal("email", "Email", "emails", (
        Level("same", shares("emails"), 0.6, 0.00001, "email matches", AGREES),
        Level("typo", alike(like.mistyped_address, "emails"), 0.01, 0.00002, "email differs by a typo", AGREES),
        Level("colleague", shares("work_domains"), 0.02, 0.1, "work emails at one employer differ"),
        Level("differs", ALWAYS, 0.37, 0.9, "email differs"),
    ), kin=(-1, 2),
        # One person's work and personal addresses are bound to differ.
        silent_when=either(~has("work_domains") & ~has("other_domains").mirrored)),
    Signal("phone", "Phone", "phones", (
        Level("same", shares("phones"), 0.8, 0.00001, "phone matches", AGREES, credit=1),
        Level("typo", alike(like.digit_off, "phones") | alike(like.ends_alike, "phones"),
              0.02, 0.00005, "phone differs by one digit or a prefix", AGREES, credit=0.8),
        Level("differs", ALWAYS, 0.18, 0.9999, "phone differs"),
    ), kin=HOUSEHOLD, part="phone"),
    Signal("dob", "Birth date", "dobs", (
        Level("same", shares("dobs"), 0.96, 0.0001, "birth date matches", PERSONAL, EXACT),
        Level("swapped", alike(like.month_swapped, "dobs"),
              0.01, 0.00004, "birth date has day and month swapped", PERSONAL, NEAR),
        Level("typo", alike(like.digit_off, "dobs"), 0.02, 0.0015, "birth date differs by one digit", AGREES, NEAR),
        Level("near", alike(_A_YEAR, "dobs"),
              0.004, 0.05, "birth dates are about a year apart or less", DOUBT),
        Level("differs", alike(_A_GENERATION, "dobs"), 0.004, 0.5, "birth date differs", DOUBT),
        Level("generation", ALWAYS, 0.002, 0.45, "birth dates are a generation apart", CONTRADICTS),
    ), kin=(-99, 5)),
    Signal("gov_id", "Government id", "gov_tails", (
        Level("same", shares("gov_ids"), 0.5, 0.0000001, "government id matches", PERSONAL),
        Level("tail", shares("gov_tails"), 0.49, 0.0001, "government id's last four digits match", PERSONAL),
        Level("differs", ALWAYS, 0.01, 0.9999, "government id differs", DOUBT),
    ), kin=(-99, 12)),
    Signal("gender", "Gender", "genders", (
        Level("same", shares("genders"), 0.99, 0.5, "gender matches"),
        Level("differs", ALWAYS, 0.01, 0.5, "gender differs", DOUBT),
    ), limit=5),
    Signal("hire_date", "Hire date", "hire_dates", (
        Level("same", shares("hire_dates"), 0.88, 0.002, "hire date matches", AGREES, EXACT),
        Level("near", alike(_A_MONTH, "hire_dates") | alike(like.month_swapped, "hire_dates"),
              0.05, 0.02, "hire dates are within a month, or have day and month swapped"),
        Level("differs", ALWAYS, 0.07, 0.978, "hire date differs"),
    ), kin=(-99, 4)),
    Signal("tenure", "Tenure", "starts", (
        Level("fits", alike(like.within_days(45), "starts"),
              0.6, 0.02, "tenure fits the hire date", AGREES),
        Level("near", alike(_A_YEAR, "starts"), 0.35, 0.12, "tenure is within a year of the hire date"),
        Level("differs", ALWAYS, 0.05, 0.86, "tenure does not fit the hire date"),
    ), kin=(-99, 3), silent_when=both(has("hire_dates"))),
    Signal("client", "Client", "clients", (
        Level("same", shares("clients"), 0.85, 0.05, "client matches", AGREES, EXACT, 0.5),
        Level("differs", ALWAYS, 0.15, 0.95, "client differs"),
    ), kin=(-99, 2), part="client"),
    Signal("assignment", "Assignment", "stints", (
        Level("overlaps", alike(like.overlaps, "stints"), 0.92, 0.4, "assignment dates overlap", AGREES, credit=1),
        Level("apart", ALWAYS, 0.08, 0.6, "assignment dates do not overlap"),
    ), silent_when=~shares("clients"), part="client"),
    Signal("street", "Street", "streets", (
        Level("same", shares("streets"), 0.75, 0.0002, "street matches", AGREES, EXACT),
        Level("typo", alike(like.typo, "streets"), 0.08, 0.0005, "street differs by a typo", AGREES),
        Level("differs", ALWAYS, 0.17, 0.999, "street differs"),
    ), kin=HOUSEHOLD),
    # A postcode implies its city, and a city its region, so only the finest that agrees counts.
    Signal("postcode", "Postcode", "postcodes", (
        Level("same", shares("postcodes"), 0.85, 0.005, "postcode matches", AGREES, EXACT, 1),
        Level("typo", alike(like.digit_off, "postcodes"), 0.03, 0.02, "postcode differs by one digit"),
        Level("differs", ALWAYS, 0.12, 0.975, "postcode differs"),
    ), kin=HOUSEHOLD, part="place"),
    Signal("city", "City", "cities", (
        Level("same", shares("cities"), 0.75, 0.03, "city matches", AGREES, EXACT, 1),
        Level("typo", alike(like.resembles, "cities"), 0.03, 0.003, "cities are spelled alike", credit=0.8),
        Level("differs", ALWAYS, 0.22, 0.967, "city differs"),
    ), kin=HOUSEHOLD, silent_when=shares("postcodes"), part="place"),
    Signal("region", "State or region", "regions", plain("state or region", "regions", 0.94, 0.1),
           kin=HOUSEHOLD, silent_when=shares("postcodes") | shares("cities")),
    # These four go together at work, so each is held to a few bits.
    Signal("department", "Department", "departments", plain("department", "departments", 0.85, 0.1), limit=5),
    Signal("title", "Job title", "titles", plain("job title", "titles", 0.75, 0.08), limit=3),
    Signal("location", "Work location", "locations", plain("work location", "locations", 0.85, 0.2),
           kin=HOUSEHOLD, limit=3),
    Signal("manager", "Manager", "managers", plain("manager", "managers", 0.75, 0.02), limit=3),
)
# fmt: on

BY_NAME = {signal.name: signal for signal in SIGNALS}
