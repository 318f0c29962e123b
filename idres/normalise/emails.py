"""Email addresses."""

from idres.paths import config
from idres.sql import literal

PATTERN = r"[^\s<>,;:()\"]+@[^\s<>,;()\"]+\.[^\s<>,;()\".]+"


def addresses(cell: str) -> str:
    """Every address in a cell, such as 'Ann <ann@x.org>; b@y.org', as a list."""
    return f"regexp_extract_all(lower({cell}), {literal(PATTERN)})"


def personal(cell: str) -> str:
    """The addresses that can belong to one person, without their '+tag'."""
    denied = ", ".join(map(literal, config("values")["role_addresses"]))
    untagged = rf"regexp_replace({cell}, '\+[^@\s]*@', '@')"
    return (
        f"list_filter({addresses(untagged)}, lambda address: "
        f"replace(replace(replace(split_part(address, '@', 1), '.', ''), '-', ''), '_', '') "
        f"NOT IN ({denied}))"
    )
