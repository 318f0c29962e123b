"""Birth dates, whole or in a column each for the year, month and day."""

from collections.abc import Sequence

from idres.fields.kit import dates, text
from idres.fields.kit.field import Field, Key
from idres.fields.kit.likeness import (
    DIGIT_OFF,
    MONTH_SWAPPED,
    WITHIN_A_YEAR,
    alike,
    any_of,
    shares,
    within_days,
)
from idres.fields.kit.role import Role
from idres.fields.kit.signal import (
    OTHERWISE,
    Kin,
    Level,
    Rarity,
    Says,
    Signal,
    Verdict,
)
from idres.fields.name import EITHER_NAME

DOBS = "dobs"
_IN_A_GENERATION = within_days(15 * 365 - 1)

DOB = Role(
    "dob",
    "Birth date",
    shape=dates.SHAPE,
    years_ahead=0,
    personal=True,
    slip=any_of("damerau_levenshtein(x, y) = 1", MONTH_SWAPPED),
)
DOB_YEAR = Role("dob_year", "Birth year", gives=DOB.evidence)
DOB_MONTH = Role("dob_month", "Birth month", gives=DOB.evidence)
DOB_DAY = Role("dob_day", "Birth day", gives=DOB.evidence)


def _recognise(role: Role, _header: Sequence[str], values: Sequence[str]) -> Role:
    """'Birthday' can head either."""
    if role == DOB and text.share(values, r"\d{1,2}") == 1:
        return DOB_DAY
    return DOB if role == DOB_DAY and text.mostly(values, DOB.shape) else role


# fmt: off
BORN = Signal("dob", "Birth date", DOBS, (
    Level("birth date matches", Verdict.AGREES, shares(DOBS),
          m=0.96, u=0.0001, says=Says.PERSONAL, rarity=Rarity.EXACT),
    Level("birth date has day and month swapped", Verdict.CLOSE, alike(MONTH_SWAPPED, DOBS),
          m=0.01, u=0.00004, says=Says.PERSONAL, rarity=Rarity.NEAR),
    Level("birth date differs by one digit", Verdict.CLOSE, alike(DIGIT_OFF, DOBS),
          m=0.02, u=0.0015, says=Says.AGREES, rarity=Rarity.NEAR),
    Level("birth dates are about a year apart or less", Verdict.CLOSE, alike(WITHIN_A_YEAR, DOBS),
          m=0.004, u=0.05, says=Says.DOUBT),
    Level("birth date differs", Verdict.DIFFERS, alike(_IN_A_GENERATION, DOBS), m=0.004, u=0.5, says=Says.DOUBT),
    Level("birth dates are a generation apart", Verdict.DIFFERS, OTHERWISE,
          m=0.002, u=0.45, says=Says.CONTRADICTS, habit=0.015),
), kin=Kin(most=5), guards=True, identifies=True)
# fmt: on

FIELD = Field(
    "Birth date",
    (DOB, DOB_YEAR, DOB_MONTH, DOB_DAY),
    place=30,
    features=(DOBS,),
    read=lambda cells: {DOBS: cells.dates(DOB, DOB_YEAR, DOB_MONTH, DOB_DAY)},
    recognise=_recognise,
    signals=(BORN,),
    keys=(Key(EITHER_NAME, DOBS, cap=12, personal=True), Key(DOBS, cap=12, among_few=True)),
    shown=lambda written: written(DOB) + text.joined("-", written(DOB_YEAR, DOB_MONTH, DOB_DAY)),
)
