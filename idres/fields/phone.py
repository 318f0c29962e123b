"""Phone numbers, as the national number with no country code, trunk zero or extension."""

from idres.base.sql import let

# Calling codes are prefix-free: these have one or two digits, and all the others have three.
_COUNTRY = r"(?:1|7|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3})"
# A label in front; an extension, a second number or Excel's '.0' behind; and the separators.
_NOISE = r"^[^\d+]+|\.0$|[a-zA-Z#,;].*|[^\d+]"


def phone(cell: str) -> str:
    # Twelve digits or more without a trunk zero have lost their plus sign in a spreadsheet.
    prefix = rf"^(?:\+|00){_COUNTRY}0?|^0|^{_COUNTRY}(\d{{10,}})$"
    national = rf"""CASE WHEN length(n) = 10 AND n >= '1' THEN n
        WHEN length(n) = 12 AND starts_with(n, '+1') THEN n[3:]
        WHEN length(n) = 11 AND starts_with(n, '1') THEN n
        ELSE regexp_replace(n, '{prefix}', '\1') END"""
    # Eleven digits that start with 1 lose it, whichever way the number was written.
    real = """CASE WHEN length(n) < 7 OR starts_with(n, n[1] || n[:6]) THEN NULL
        WHEN n IN ('123456789', '1234567890', '9876543210') THEN NULL
        WHEN length(n) = 11 AND starts_with(n, '1') THEN n[2:] ELSE n END"""
    digits = (
        f"CASE WHEN NOT contains({cell}, 'E+') THEN regexp_replace({cell}, '{_NOISE}', '', 'g') END"
    )
    return let("n", let("n", digits, national), real)
