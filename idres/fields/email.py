"""Email addresses."""

from idres.base.paths import config
from idres.base.sql import let, literal

PATTERN = r"[^\s<>,;:()\"]+@[^\s<>,;()\"]+\.[^\s<>,;()\".]+"
_PLAIN = r"[a-z0-9._-]+@[a-z0-9.-]+\.[a-z]+"


def addresses(cell: str) -> str:
    """Every address in a cell, such as 'Ann <ann@x.org>; b@y.org', as a list."""
    return f"regexp_extract_all(lower({cell}), {literal(PATTERN)})"


def personal(cell: str) -> str:
    """The addresses that can belong to one person, without their '+tag'."""
    denied = "|".join("[._-]?".join(name) for name in config("values")["role_addresses"])
    untagged = r"regexp_replace(e, '\+[^@\s]*@', '@', 'g')"
    found = f"CASE WHEN regexp_full_match(e, '{_PLAIN}') THEN [e] ELSE {addresses(untagged)} END"
    return (
        f"list_filter({let('e', f'lower({cell})', found)}, "
        f"lambda address: NOT regexp_matches(address, {literal(f'^({denied})@')}))"
    )
