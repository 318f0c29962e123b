"""The exact passes: link records that share a key, unless the people they would form are in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idres.base.arrays import CODE, Flags, distinct, each_with_each
from idres.base.features import TAG
from idres.base.graph import components
from idres.base.sql import Ints
from idres.fields.gov_id import HIDDEN
from idres.fields.kit.levels import Says, Signal, compare
from idres.matching import keys
from idres.matching.population import Population
from idres.matching.signals import BY_NAME
from idres.recipe import Matching

MAX_HOLDERS = 30  # a key that more groups hold than this identifies nobody
_GUARDS = ("given", "initial", "suffix", "dob", "gov_id", "gender")


@dataclass(frozen=True)
class Pass:
    name: str
    label: str
    words: str
    features: tuple[str, ...]  # one or two, all of which must be equal
    needs_first_name: bool = False  # the key is one that a household shares
    needs_surname: bool = False  # the key is one that strangers in a large company share


_BUILT_IN = (
    Pass("id", "Id", "id matches", ("series_ids",)),
    Pass("email", "Email", "email matches", ("emails",)),
    Pass(
        "gov_id",
        "Government id and birth date",
        "government id's last four digits and birth date match",
        ("gov_tails", "dobs"),
        needs_surname=True,
    ),
    Pass(
        "phone",
        "Phone and surname",
        "phone and surname match",
        ("phones", "surnames"),
        needs_first_name=True,
    ),
)


def passes(settings: Matching, people: Population) -> list[Pass]:
    own = [
        Pass(
            rule.name,
            rule.name,
            f"{' and '.join(rule.columns)} equal",
            (f"rule_keys{TAG}{rule.name}",),
        )
        for rule in settings.rules
    ]
    chosen = [rule for rule in _BUILT_IN if rule.name in settings.passes] + own
    return [rule for rule in chosen if people.has(*rule.features)]


def run(people: Population, rule: Pass) -> pa.Table:
    """Apply one pass. Returns the links it made: records a and b, and the key they share."""
    left, right, codes = _hits(people, rule)
    a, b = people.group[left], people.group[right]
    guard = _Guard(people, rule, a, b)
    fits, clean = guard.fits(a, b), guard.clean(a, b)
    # Where a family shares the key, those whose first names agree may still be one person.
    rest = ~clean & fits & guard.agree(a, b)
    rest[rest] = guard.clean(a[rest], b[rest])
    keep = fits & clean | rest
    people.join(a[keep], b[keep])
    shown = [
        _shown(people, name, code[keep]) for name, code in zip(rule.features, codes, strict=True)
    ]
    return pa.table(
        {"a": left[keep], "b": right[keep], "key": pc.binary_join_element_wise(*shown, ", ")}
    )


def _shown(people: Population, feature: str, codes: Ints) -> pa.Array:
    if feature == "gov_tails":
        return pa.repeat(HIDDEN, len(codes))
    values = people.known.features[feature].words.take(codes)
    return (
        pc.replace_substring_regex(values, f"^.*{TAG}", "") if feature == "series_ids" else values
    )


def _hits(people: Population, rule: Pass) -> tuple[Ints, Ints, list[Ints]]:
    """One pair of records for each two groups that share a key, and the codes of that key."""
    held = [people.known.features[name].held_by(np.arange(people.size)) for name in rule.features]
    record, *codes = each_with_each(*held) if len(held) > 1 else (held[0] >> 32, held[0] & CODE)
    key = keys.mixed(codes[0] << 32 | codes[-1])
    rows, block, _ = keys.blocks(np.arange(len(record)), key)
    # One row stands for each group in a block: a fresh one if there is any.
    group = people.group[record[rows]]
    order = np.lexsort(
        (~people.fresh[record[rows]], np.cumsum(np.diff(block, prepend=-1) != 0) << 32 | group)
    )
    rows, block, group = rows[order], block[order], group[order]
    first = (np.diff(block, prepend=-1) != 0) | (np.diff(group, prepend=-1) != 0)
    rows, block = rows[first], np.cumsum(np.diff(block[first], prepend=-1) != 0)
    few = np.bincount(block)[block] <= MAX_HOLDERS
    x, y = keys.all_pairs(rows[few], block[few])
    wanted = people.fresh[record[x]] | people.fresh[record[y]]
    for code in codes:  # the keys were only hashes
        wanted &= code[x] == code[y]
    x, y = x[wanted], y[wanted]
    once = np.unique(
        people.group[record[x]] * people.size + people.group[record[y]], return_index=True
    )[1]
    return record[x[once]], record[y[once]], [code[x[once]] for code in codes]


class _Guard:
    """Compares every two groups that the hits could bring together, directly or through a third."""

    def __init__(self, people: Population, rule: Pass, a: Ints, b: Ints) -> None:
        self._size = size = people.size
        members = distinct(a, b)
        ids, person, sizes = keys.blocks(members, components(size, a, b)[members])
        x, y = keys.all_pairs(ids[sizes <= MAX_HOLDERS], person[sizes <= MAX_HOLDERS])
        self._codes = np.sort(x * size + y)
        self._a, self._b = np.divmod(self._codes, size)
        guards = (*_GUARDS, "surname") if rule.needs_surname else _GUARDS
        signals = people.signals(BY_NAME[name] for name in guards)
        doubt, self._agree, other_surname = _compare(people, signals, self._a, self._b)
        self._doubt = doubt | people.barred(self._a, self._b)
        self._fits = ~self._doubt & (self._agree | (not rule.needs_first_name)) & ~other_surname

    def fits(self, a: Ints, b: Ints) -> Flags:
        return self._look_up(self._fits, a, b)

    def agree(self, a: Ints, b: Ints) -> Flags:
        return self._look_up(self._agree, a, b)

    def clean(self, a: Ints, b: Ints) -> Flags:
        """For each hit, whether the person that all these hits would form is free of doubt."""
        person = components(self._size, a, b)
        doubted = np.zeros(self._size, bool)
        doubted[person[self._a[self._doubt & (person[self._a] == person[self._b])]]] = True
        return ~doubted[person[a]]

    def _look_up(self, values: Flags, a: Ints, b: Ints) -> Flags:
        if not len(self._codes):
            return np.zeros(len(a), bool)
        codes = a * self._size + b
        at = np.searchsorted(self._codes, codes).clip(max=len(self._codes) - 1)
        found: Flags = values[at] & (self._codes[at] == codes)
        return found


def _compare(people: Population, signals: Sequence[Signal], a: Ints, b: Ints) -> list[Flags]:
    """For each pair: is there doubt, do first names agree, and do surnames plainly differ."""
    if not signals or not len(a):
        return [np.zeros(len(a), bool)] * 3
    found = compare(signals, people.pairs(a, b, guess_names=False))
    doubt = np.any([signal.says(found, Says.DOUBT, Says.CONTRADICTS) for signal in signals], axis=0)
    agree = np.zeros(len(a), bool)
    for name in {"given", "initial"} & found.keys():
        agree |= BY_NAME[name].says(found, Says.AGREES)
    return [doubt, agree, found.get("surname", np.ones(len(a))) == 0]
