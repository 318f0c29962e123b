"""Which pairs of profiles are worth comparing. Every key has a cap, so there is no cross join."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from idres.base.arrays import CODE, distinct, each_with_each
from idres.base.parallel import each
from idres.base.sql import Ints
from idres.matching.keys import blocks, combined, mixed, pairs_within
from idres.matching.population import Population

# Below this many profiles, a name that nearly agrees is rare enough to be worth a look by itself.
_SMALL = 20_000

# A key's part: the features that it draws on, and the letters of each value that it takes.
_PARTS: dict[str, tuple[tuple[str, ...], tuple[int, int | None] | None]] = {
    "called": (("givens", "formals", "middles"), None),
    "family": (("surnames", "surname_parts"), None),
    "names": (("givens", "surnames"), None),
    "given_end": (("givens",), (-2, None)),
    "family_start": (("surnames",), (0, 3)),
    "family_end": (("surnames",), (-3, None)),
    "mailboxes": (("emails",), (0, 6)),
    "setting": (("clients", "postcodes", "cities", "departments", "regions"), None),
}


@dataclass(frozen=True)
class Key:
    parts: tuple[str, ...]
    cap: int
    personal: bool = False  # enough to look for a duplicate in a source that has shown none
    refine: bool = False  # a block over the cap is tried again within each client, postcode...
    loose: bool = False  # among many people, it counts only if refined


KEYS = (
    *(Key((name,), 20, personal=True) for name in ("series_ids", "emails", "phones", "gov_ids")),
    Key(("called", "family"), 12, refine=True),
    Key(("initials", "family"), 8, refine=True, loose=True),
    Key(("given_end", "surnames"), 6, refine=True, loose=True),
    Key(("givens", "family_start"), 6, refine=True, loose=True),
    Key(("givens", "family_end"), 6, refine=True, loose=True),
    Key(("names", "dobs"), 12, personal=True),
    Key(("names", "gov_tails"), 6, personal=True),
    Key(("dobs", "gov_tails"), 6, personal=True),
    Key(("dobs", "postcodes"), 6),
    Key(("names", "hire_dates"), 6),
    Key(("names", "streets"), 8),
    Key(("streets", "postcodes"), 6),
)
SMALL_KEYS = (
    Key(("initials", "family_start"), 4, refine=True),
    Key(("dobs",), 12),
    Key(("mailboxes",), 6),
    Key(("family",), 8),
    Key(("givens", "setting"), 4),
)


def candidate_pairs(people: Population, open_sources: int) -> tuple[Ints, Ints]:
    """Pairs of groups. `open_sources` has a bit for each source that may hold a person twice."""
    members = np.flatnonzero(people.counted[people.group])
    small = np.count_nonzero(people.masks) < _SMALL
    masks, fresh = people.masks, people.fresh_groups()

    also = [s.feature for s in people.known.signals if s.name.startswith("evidence")]
    wanted = (*KEYS, *(SMALL_KEYS if small else ()), *(Key((name,), 8) for name in also))
    names = list({name for key in wanted for name in key.parts} | {"setting"})
    parts = dict(zip(names, each(lambda name: _part(people, name, members), names), strict=True))

    def found_by(key: Key) -> Ints:
        codes = [np.zeros(0, np.int64)]
        if all(len(parts[name]) for name in key.parts):
            ids, keys = combined([parts[name] for name in key.parts])
            closed = 0 if key.personal else ~open_sources
            refined = parts["setting"] if key.refine else parts["setting"][:0]
            for a, b in _pairs(ids, keys, key.cap, refined, only_refined=key.loose and not small):
                apart = (masks[a] & masks[b] & closed) == 0
                codes.append(a[apart] * people.size + b[apart])
        return np.concatenate(codes)

    a, b = np.divmod(distinct(*each(found_by, wanted)), people.size)
    # A rerun needs the pairs with something new, and their rivals: a tie must stay a tie.
    touched = fresh.copy()
    touched[a[fresh[b]]] = touched[b[fresh[a]]] = True
    allowed = (touched[a] | touched[b]) & ~people.barred(a, b)
    return a[allowed], b[allowed]


def _part(people: Population, name: str, members: Ints) -> Ints:
    """Each group's values for a part of a key, as group << 32 | code."""
    names, letters = _PARTS.get(name, ((name,), None))
    found, offset = [np.zeros(0, np.int64)], 0
    for feature in filter(people.has, names):
        profile = people.profile(feature, members, people.group[members])
        held, words = profile.owner.astype(np.int64) << 32 | profile.codes, profile.words
        if feature == "middles":  # an initial is no name to go by
            held = held[pc.binary_length(words).to_numpy()[held & CODE] > 1]
        if letters:
            cut = pc.utf8_slice_codeunits(words, *letters).dictionary_encode().indices.to_numpy()
            held = held & ~CODE | cut[held & CODE]
        found.append(held + offset)
        offset += len(words) * (name == "setting")  # only names share one numbering
    return distinct(*found)


def _pairs(
    ids: Ints, keys: Ints, cap: int, setting: Ints, only_refined: bool
) -> Iterator[tuple[Ints, Ints]]:
    ids, keys, sizes = blocks(ids, keys)
    crowded = sizes > cap
    if only_refined and len(setting):
        # A profile that has no setting to be found by still meets the others of a small block.
        placed = np.isin(ids, setting >> 32, kind="table")
        crowded |= ~np.isin(keys, keys[~placed])
    yield from pairs_within(ids[~crowded], keys[~crowded])
    if len(setting) and crowded.any():
        ids, row, place = each_with_each(ids[crowded] << 32 | np.flatnonzero(crowded), setting)
        ids, keys, sizes = blocks(ids, mixed(keys[row] ^ mixed(place)))
        yield from pairs_within(ids[sizes <= cap], keys[sizes <= cap])
