"""Names, in any order, case or script."""

from idres.fields.kit import text
from idres.fields.kit.field import Field, Key, Likely, Values, Within, Written
from idres.fields.name.reading import read_names
from idres.fields.name.roles import (
    FIRST_NAME,
    FORMALS,
    FULL_NAME,
    GIVENS,
    INITIALS,
    LAST_NAME,
    MIDDLE_NAME,
    MIDDLES,
    PREFERRED_NAME,
    PREVIOUS_NAME,
    SOUNDS,
    SUFFIX,
    SUFFIXES,
    SURNAME_PARTS,
    SURNAMES,
    UNSPLIT,
    WORDS,
)
from idres.fields.name.signals import GENERATION, GIVEN, INITIAL, MIDDLE, SURNAME

EITHER_NAME = Values((GIVENS, SURNAMES))
_CALLED = Values((GIVENS, FORMALS, MIDDLES), shortest=2)  # an initial is no name to go by
_FAMILY = Values((SURNAMES, SURNAME_PARTS))
_FAMILY_START = Values((SURNAMES,), letters=(0, 3))


def _shown(written: Written) -> list[str]:
    in_parts = text.joined(" ", written(FIRST_NAME, MIDDLE_NAME, LAST_NAME, SUFFIX))
    return in_parts + written(FULL_NAME, PREFERRED_NAME)


FIELD = Field(
    "Name",
    (FULL_NAME, FIRST_NAME, MIDDLE_NAME, LAST_NAME, PREFERRED_NAME, PREVIOUS_NAME, SUFFIX),
    place=10,
    features=(*WORDS, SUFFIXES, UNSPLIT),
    read=read_names,
    signals=(SURNAME, GIVEN, INITIAL, MIDDLE, GENERATION),
    keys=(
        Key(_CALLED, _FAMILY, cap=12, within=Within.CROWDED),
        Key(INITIALS, _FAMILY, cap=8, within=Within.MANY),
        Key(Values((GIVENS,), letters=(-2, None)), SURNAMES, cap=6, within=Within.MANY),
        Key(GIVENS, _FAMILY_START, cap=6, within=Within.MANY),
        Key(GIVENS, Values((SURNAMES,), letters=(-3, None)), cap=6, within=Within.MANY),
        Key(INITIALS, _FAMILY_START, cap=4, within=Within.CROWDED, among_few=True),
        Key(_FAMILY, cap=8, among_few=True),
        Key(GIVENS, Values((SURNAMES, MIDDLES), shortest=3), cap=6, among_few=True),  # two surnames
        Key(SOUNDS, _FAMILY, cap=6, among_few=True),
        Key(GIVENS, Values((SURNAMES,), letters=(0, 1)), cap=4, among_few=True),
        Key(GIVENS, cap=4, within=Within.ALWAYS, among_few=True),
    ),
    likely=(Likely((GIVENS, SURNAMES), spends=(SURNAME, GIVEN, INITIAL)),),
    shown=_shown,
)
