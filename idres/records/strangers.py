"""When two records with one id are plainly different people."""

from idres.fields.kit.likeness import digit_off, resembles, shortens, typo
from idres.fields.kit.pairs import Condition, alike, both, either, has, shares

STRANGER_FEATURES = (
    *("givens", "formals", "middles", "surnames", "surname_parts"),
    *("dobs", "gov_tails", "emails", "hire_dates"),
)


def _differs(name: str) -> Condition:
    return both(has(name)) & ~shares(name)


_OTHER_FIRST_NAME = (
    _differs("givens")
    & ~either(shares("givens formals", "givens formals middles surnames"))
    & ~(alike(resembles, "givens") | alike(typo, "givens") | alike(shortens, "givens"))
)
_VOUCHED = shares("surnames") & (shares("dobs") | shares("emails") | shares("gov_tails"))
_CLUES = (
    _differs("surnames") & ~alike(typo, "surnames") & ~shares("surnames surname_parts"),
    _differs("dobs") & ~alike(digit_off, "dobs"),
    _differs("gov_tails"),
    _differs("hire_dates"),
)
# A new surname and email is a marriage, and any one other difference may be a correction.
STRANGERS = (_OTHER_FIRST_NAME & ~_VOUCHED) | Condition(
    lambda pairs: sum((clue(pairs) for clue in _CLUES[1:]), _CLUES[0](pairs).astype(int)) >= 2
)
