"""The ids that systems give people."""

from idres.normalise import text

# 'Tunde Bakare (012399)': a name with its id in brackets.
IN_BRACKETS = r"[(\[]\s*([A-Za-z]{0,4}-?\d{2,}[A-Za-z]?)\s*[)\]]"


def as_written(cell: str) -> str:
    """The id, less the '.0' that a spreadsheet adds. Filler and rounded numbers are no id."""
    bare = rf"regexp_replace({text.real(cell)}, '^(\d+)\.0+$', '\1')"
    return rf"nullif(regexp_replace({bare}, '^(0+|\d([.,]\d+)?[eE]\+\d+)$', ''), '')"


def in_brackets(cell: str) -> str:
    return f"nullif(regexp_extract({cell}, '{IN_BRACKETS}', 1), '')"


def key(written: str) -> str:
    """Equal for '00417' and '417', and for 'emp-0417' and 'EMP 417'."""
    unpadded = rf"regexp_replace(upper({written}), '^(\D*)0+(\d)', '\1\2')"
    return rf"regexp_replace({unpadded}, '^(\pL*)[\s_#-]+', '\1')"
