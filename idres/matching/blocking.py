"""Which pairs of profiles are worth comparing. Every key has a cap, so there is no cross join."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from idres import sql
from idres.matching.population import Population
from idres.sql import Ints

# Below this many profiles, one agreeing value is rare enough to be worth a look.
_SMALL = 30_000

_LISTS = {
    "called": (
        ("givens", "formals", "middles"),
        "list_filter({}, lambda v: length(v) > 1 OR v > 'z')",
    ),
    "family": (("surnames", "surname_parts"), "{}"),
    "names": (("givens", "surnames"), "{}"),
    "given_end": (("givens",), "list_transform({}, lambda v: v[-2:])"),
    "family_start": (("surnames",), "list_transform({}, lambda v: v[:2])"),
    "family_end": (("surnames",), "list_transform({}, lambda v: v[-2:])"),
    "mailboxes": (("emails",), "list_transform({}, lambda v: split_part(v, '@', 1))"),
    "setting": (("clients", "postcodes", "cities", "departments", "regions"), "{}"),
}


@dataclass(frozen=True)
class Key:
    lists: tuple[str, ...]
    cap: int
    personal: bool = False  # enough to look for a duplicate in a source that has shown none
    refine: bool = False  # a block over the cap is tried again within each client, postcode...
    small_only: bool = False


KEYS = (
    *(Key((name,), 20, personal=True) for name in ("series_ids", "emails", "phones", "gov_ids")),
    Key(("called", "family"), 16, refine=True),
    Key(("initials", "family"), 8, refine=True),
    Key(("given_end", "surnames"), 6, refine=True),
    Key(("givens", "family_start"), 6, refine=True),
    Key(("givens", "family_end"), 6, refine=True),
    Key(("names", "dobs"), 12, personal=True),
    Key(("names", "gov_tails"), 6, personal=True),
    Key(("dobs", "gov_tails"), 6, personal=True),
    Key(("dobs", "postcodes"), 6),
    Key(("names", "hire_dates"), 6),
    Key(("names", "streets"), 8),
    Key(("streets", "postcodes"), 6),
    Key(("initials", "family_start"), 4, refine=True, small_only=True),
    Key(("dobs",), 12, small_only=True),
    Key(("mailboxes",), 8, small_only=True),
    Key(("family",), 8, small_only=True),
    Key(("givens", "setting"), 4, small_only=True),
)


def candidate_pairs(
    people: Population, no_duplicates: int, also: tuple[str, ...]
) -> tuple[Ints, Ints]:
    """Pairs from the table `profiles`. `no_duplicates` has a bit for each source that shows none."""
    con = people.con
    held = {name for (name,) in sql.rows(con, "SELECT column_name FROM (DESCRIBE profiles)")}
    held &= people.present
    small = sql.scalar(con, "SELECT count(*) FROM profiles") < _SMALL
    masks, fresh = people.masks(), people.fresh_groups()
    codes = [np.zeros(0, np.int64)]
    for key in (*KEYS, *(Key((name,), 8) for name in also)):
        lists = [_list(name, held) for name in key.lists]
        if all(lists) and (small or not key.small_only):
            for a, b in _pairs(con, lists, key, _list("setting", held)):
                wanted = fresh[a] | fresh[b]
                if not key.personal:
                    wanted &= (masks[a] & masks[b] & no_duplicates) == 0
                codes.append(a[wanted] * people.size + b[wanted])
    return np.divmod(np.unique(np.concatenate(codes)), people.size)


def _list(name: str, held: set[str]) -> str:
    features, template = _LISTS.get(name, ((name,), "{}"))
    found = [feature for feature in features if feature in held]
    return template.format(f"list_concat({', '.join(found)})") if found else ""


def _pairs(
    con: sql.Connection, lists: list[str], key: Key, setting: str
) -> Iterator[tuple[Ints, Ints]]:
    # Adding the hashes lets a first name meet a surname, for files whose columns are swapped.
    query = f"SELECT id, hash(unnest({lists[0]})) >> 2 AS key {''.join(f', {x} AS next' for x in lists[1:])} FROM profiles"
    if len(lists) > 1:
        query = f"SELECT id, key + (hash(unnest(next)) >> 2) AS key FROM ({query})"
    ids, keys, sizes = _blocks(*sql.arrays(con, query))
    yield from _within(ids[sizes <= key.cap], keys[sizes <= key.cap])
    large = sizes > key.cap
    if key.refine and setting and large.any():
        with sql.registered(con, large={"id": ids[large], "key": keys[large]}):
            query = f"SELECT id, hash(key, unnest({setting})) FROM large JOIN profiles USING (id)"
            ids, keys, sizes = _blocks(*sql.arrays(con, query))
        yield from _within(ids[sizes <= key.cap], keys[sizes <= key.cap])


def _blocks(ids: Ints, keys: Ints) -> tuple[Ints, Ints, Ints]:
    """The rows of blocks with two or more profiles, by key and then id, each with its block's size."""
    if not len(ids):
        return ids, keys, ids
    # One sort of one number: the key's high bits above the id.
    bits = np.uint64(int(ids.max()).bit_length())
    packed = np.sort(keys.astype(np.uint64) << bits | ids.astype(np.uint64))
    packed = packed[np.r_[True, packed[1:] != packed[:-1]]]
    block = packed >> bits
    counts = np.diff(np.flatnonzero(np.r_[True, block[1:] != block[:-1], True]))
    sizes = np.repeat(counts, counts)
    shared = sizes > 1
    return (
        (packed - (block << bits))[shared].astype(np.int64),
        block[shared].astype(np.int64),
        sizes[shared],
    )


def _within(ids: Ints, keys: Ints) -> Iterator[tuple[Ints, Ints]]:
    at = np.arange(len(ids))
    for gap in range(1, len(ids)):
        at = at[at + gap < len(ids)]
        at = at[keys[at] == keys[at + gap]]
        if not len(at):
            return
        yield ids[at], ids[at + gap]
