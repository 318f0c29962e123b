"""The ids that systems give people."""

from idres.base.sql import filled, let
from idres.fields.kit import text

# 'Tunde Bakare (012399)': a name with its id in brackets.
IN_BRACKETS = r"[(\[]\s*([A-Za-z]{0,4}-?\d{2,}[A-Za-z]?)\s*[)\]]"


def as_written(cell: str) -> str:
    """The id, less the '.0' that a spreadsheet adds. Filler and rounded numbers are no id."""
    no_id = r"^(\d+)\.0+$|^0+$|^\d([.,]\d+)?[eE]\+\d+$"
    other = filled(rf"regexp_replace({text.real(cell)}, '{no_id}', '\1')")
    return (
        f"CASE WHEN regexp_full_match({cell}, '[A-Z-]*0*[1-9][0-9]*') THEN {cell} ELSE {other} END"
    )


def in_brackets(cell: str) -> str:
    return filled(f"regexp_extract({cell}, '{IN_BRACKETS}', 1)")


def key(written: str) -> str:
    """Equal for '00417' and '417', and for 'emp-0417' and 'EMP 417'."""
    lead = r"^(\pL*)[\s_#-]*0*(\d)|^(\pL*)[\s_#-]+"

    def keyed(i: str) -> str:
        return rf"""CASE WHEN regexp_full_match({i}, '[1-9][0-9]*') THEN {i}
            WHEN regexp_full_match({i}, '[A-Z]+-?[1-9][0-9]*') THEN replace({i}, '-', '')
            ELSE regexp_replace(upper({i}), '{lead}', '\1\2\3') END"""

    return keyed(written) if written.isidentifier() else let("i", written, keyed("i"))
