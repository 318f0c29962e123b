"""Plain text: departments, cities, streets, postcodes."""

import re
import unicodedata
from functools import lru_cache

from anyascii import anyascii

from idres.base.paths import config
from idres.base.sql import filled, literal

_STREET_WORDS = {
    "street": "st",
    "strasse": "str",
    "straße": "str",
    "avenue": "ave",
    "road": "rd",
    "drive": "dr",
    "lane": "ln",
    "boulevard": "blvd",
    "apartment": "apt",
}


def words(text: str) -> list[str]:
    """The lower-case ASCII words of a header, with camelCase split and '#' spelled out."""
    text = anyascii(unicodedata.normalize("NFC", text)).replace("#", " number ")
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", text)
    return re.findall(r"[a-z]+|\d+", text.lower())


@lru_cache(maxsize=10_000)
def compact(text: str) -> str:
    """A header or name without its case, spacing and punctuation."""
    return "".join(char for char in text.casefold() if char.isalnum() or char in "#%$") or text


def real(cell: str) -> str:
    filler = ", ".join(map(literal, config("values")["placeholders"]))
    return f"CASE WHEN lower({cell}) NOT IN ({filler}) THEN {cell} END"


def unaccented(cell: str) -> str:
    """Lower case without accents. Scripts whose marks are letters in their own right keep them."""
    return (
        f"CASE WHEN strlen({cell}) = length({cell}) THEN lower({cell}) "
        rf"WHEN regexp_matches({cell}, '[^\p{{Latin}}\p{{Common}}\p{{Inherited}}]') "
        f"THEN lower({cell}) "
        f"ELSE translate(replace(replace(strip_accents(lower({cell})), 'ß', 'ss'), 'æ', 'ae'), "
        "'øłđı', 'oldi') END"
    )


def letters(expression: str) -> str:
    return filled(rf"regexp_replace({expression}, '[^\p{{L}}\p{{M}}\p{{N}}]+', '', 'g')")


def key(cell: str) -> str:
    return f"CASE WHEN ({real(cell)}) IS NOT NULL THEN {letters(unaccented(cell))} END"


def exact_key(cell: str) -> str:
    """Like `key`, but 'A+' is not 'A-', 'C++' is not 'C#', and '1.5%' is not '15%'."""
    noise = r"(\pL)\.|(\pL)-(\pL)|\s-\s|,(\D)|[^\pL\pM\pN+#%.,<>-]"
    bare = rf"regexp_replace({unaccented(cell)}, '{noise}', '\1\2\3\4', 'g')"
    closed_up = filled(f"replace({bare}, ' ', '')")
    return f"CASE WHEN ({real(cell)}) IS NOT NULL THEN {closed_up} END"


def street(cell: str) -> str:
    text = unaccented(cell)
    for word, short in _STREET_WORDS.items():
        text = f"replace({text}, '{word}', '{short}')"
    return f"CASE WHEN ({real(cell)}) IS NOT NULL THEN {letters(text)} END"


def postcode(cell: str) -> str:
    """Without a ZIP+4 tail, and without the leading zeros that Excel drops."""
    tail = r"^(\d{3,5})(\.0|[- ]\d{4})$|^(\d{4,5})\d{4}$"
    short = letters(rf"lower(regexp_replace({real(cell)}, '{tail}', '\1\3'))")
    plain = f"length({cell}) <= 5 AND regexp_full_match({cell}, '[0-9]+')"
    return filled(f"ltrim(CASE WHEN {plain} THEN {cell} ELSE {short} END, '0')")


def gender(cell: str) -> str:
    return (
        f"CASE WHEN lower({cell}) IN ('f', 'w', 'female', 'woman', 'weiblich', 'femme', 'mujer') "
        f"THEN 'female' WHEN lower({cell}) IN ('m', 'male', 'man', 'männlich', 'homme', 'hombre') "
        "THEN 'male' END"
    )


def name_key(cell: str) -> str:
    """Equal for 'Müller', 'MUELLER' and 'Muller'."""
    return letters(rf"regexp_replace({unaccented(cell)}, '([aou])e', '\1', 'g')")


def name_words(cell: str) -> str:
    """A name's words in alphabetical order, so 'Turner, Erin' equals 'Erin J. Turner'."""
    bare = rf"regexp_replace({unaccented(cell)}, '\([^)]*\)|[''’]', '', 'g')"
    folded = rf"regexp_replace({bare}, '([aou])e', '\1', 'g')"
    found = rf"regexp_extract_all({folded}, '[\p{{L}}\p{{M}}]{{2,}}|\p{{Han}}')"
    return f"list_reduce(list_filter([list_sort({found})], lambda w: len(w) > 0)[1], lambda x, y: x || ' ' || y)"
