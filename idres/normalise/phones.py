"""Phone numbers, as the national number with no country code, trunk zero or extension."""

# Calling codes are prefix-free: these have one or two digits, and all the others have three.
_COUNTRY_CODE = r"(?:1|7|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3})"
_FILLER = "|".join(f"{digit}+" for digit in range(10)) + "|123456789|1234567890|9876543210"


def phone(cell: str) -> str:
    # The first run of digits and separators ends where an extension or Excel's '.0' begins.
    number = rf"regexp_extract(regexp_replace({cell}, '^(\d+)\.0$', '\1'), '\+?\(?\+?\d[\d\s\p{{Z}}\p{{Pd}}()./]*')"
    digits = rf"regexp_replace({number}, '[^\d+]', '', 'g')"
    # Twelve digits or more without a trunk zero have lost their plus sign in a spreadsheet.
    national = rf"regexp_replace({digits}, '^(?:\+|00){_COUNTRY_CODE}0?|^0|^{_COUNTRY_CODE}(\d{{10,}})$', '\1')"
    # An eleven-digit number that starts with 1 loses it whichever way it was written.
    short = rf"regexp_replace({national}, '^1(\d{{10}})$', '\1')"
    real = rf"regexp_replace({short}, '^(?:{_FILLER}|\d{{0,6}})$', '')"
    return f"CASE WHEN NOT contains({cell}, 'E+') THEN nullif({real}, '') END"
