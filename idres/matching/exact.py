"""The exact passes: link records that share a key, unless the people they would form are in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from idres import sql
from idres.graph import components
from idres.matching.levels import Says, Signal
from idres.matching.population import Population, columns_read_by, compared
from idres.matching.prepare import tagged
from idres.matching.signals import BY_NAME
from idres.normalise.records import TAG
from idres.recipe import Matching
from idres.sql import Ints

MAX_HOLDERS = 30  # a key that more groups hold than this identifies nobody
_GUARDS = ("given", "initial", "suffix", "dob", "gov_id", "gender", "surname")


@dataclass(frozen=True)
class Pass:
    name: str
    label: str
    words: str
    keys: str  # SQL for a record's list of keys
    reads: tuple[str, ...]
    shown: str = "key"
    needs_first_name: bool = False  # the key is one that a household shares
    needs_surname: bool = False  # the key is one that strangers in a large company share


def _each_with_each(first: str, second: str) -> str:
    return (
        f"flatten(list_transform({first}, lambda x: "
        f"list_transform({second}, lambda y: x || ', ' || y)))"
    )


_BUILT_IN = (
    Pass("id", "Id", "id matches", "series_ids", ("series_ids",), f"split_part(key, '{TAG}', 2)"),
    Pass("email", "Email", "email matches", "emails", ("emails",)),
    Pass(
        "gov_id",
        "Government id and birth date",
        "government id's last four digits and birth date match",
        _each_with_each("gov_tails", "dobs"),
        ("gov_tails", "dobs"),
        shown="'••••, ' || key[-10:]",
        needs_surname=True,
    ),
    Pass(
        "phone",
        "Phone and surname",
        "phone and surname match",
        _each_with_each("phones", "surnames"),
        ("phones", "surnames"),
        needs_first_name=True,
    ),
)


def passes(settings: Matching, present: set[str]) -> list[Pass]:
    own = [
        Pass(
            rule.name,
            rule.name,
            f"{' and '.join(rule.columns)} equal",
            tagged("rule_keys", rule.name),
            ("rule_keys",),
        )
        for rule in settings.rules
    ]
    chosen = [rule for rule in _BUILT_IN if rule.name in settings.passes] + own
    return [rule for rule in chosen if present.issuperset(rule.reads)]


def run(people: Population, rule: Pass) -> pa.Table:
    """Apply one pass. Returns the links it made: a, b and the key they share."""
    hits = _hits(people, rule)
    a, b = (people.group[hits[side].to_numpy()] for side in ("a", "b"))
    if not len(a):
        return hits
    guard = _Guard(people, rule, a, b)
    keep = guard.fits(a, b) & guard.clean(a, b)
    # Where a family shares the key, those whose first names agree may still be one person.
    rest = ~guard.clean(a, b) & guard.fits(a, b) & guard.agree(a, b)
    rest[rest] = guard.clean(a[rest], b[rest])
    keep |= rest
    people.join(a[keep], b[keep])
    return hits.filter(keep)


def _hits(people: Population, rule: Pass) -> pa.Table:
    """One pair of records for each two groups that share a key."""
    groups = {"n": np.arange(people.size), "id": people.group, "fresh": people.fresh}
    with sql.registered(people.con, groups=groups):
        return sql.arrow(
            people.con,
            f"""WITH held AS MATERIALIZED (
                    SELECT key, id, min(n) AS n, bool_or(fresh) AS fresh
                    FROM (SELECT n, unnest({rule.keys}) AS key FROM records) JOIN groups USING (n)
                    GROUP BY key, id),
                shared AS MATERIALIZED (FROM held SEMI JOIN (
                    SELECT key FROM held GROUP BY key
                    HAVING count(*) BETWEEN 2 AND {MAX_HOLDERS} AND bool_or(fresh)) USING (key))
            SELECT hit.a, hit.b, {rule.shown} AS key FROM (
                SELECT arg_min({{'a': l.n, 'b': r.n}}, key) AS hit, min(key) AS key
                FROM shared l JOIN shared r USING (key)
                WHERE l.id < r.id AND (l.fresh OR r.fresh) GROUP BY l.id, r.id) ORDER BY 1, 2""",
        )


class _Guard:
    """Compares every two groups that the hits could bring together, directly or through a third."""

    def __init__(self, people: Population, rule: Pass, a: Ints, b: Ints) -> None:
        self._size = people.size
        self._a, self._b = _all_pairs(components(people.size, a, b), np.union1d(a, b))
        self._codes = self._a * self._size + self._b
        signals = people.signals(BY_NAME[name] for name in _GUARDS)
        if not rule.needs_surname:
            signals = [signal for signal in signals if signal.name != "surname"]
        doubt, agree, surname = _compare(people, signals, self._a, self._b)
        self._doubt = doubt | people.barred(self._a, self._b)
        self._agree = agree
        self._fits = ~self._doubt & (agree | (not rule.needs_first_name)) & ~surname

    def fits(self, a: Ints, b: Ints) -> NDArray[np.bool_]:
        return self._look_up(self._fits, a, b)

    def agree(self, a: Ints, b: Ints) -> NDArray[np.bool_]:
        return self._look_up(self._agree, a, b)

    def clean(self, a: Ints, b: Ints) -> NDArray[np.bool_]:
        """For each hit, whether the person that all these hits would form is free of doubt."""
        person = components(self._size, a, b)
        doubted = np.zeros(self._size, bool)
        doubted[person[self._a[self._doubt & (person[self._a] == person[self._b])]]] = True
        return ~doubted[person[a]]

    def _look_up(self, values: NDArray[np.bool_], a: Ints, b: Ints) -> NDArray[np.bool_]:
        if not len(self._codes):
            return np.zeros(len(a), bool)
        codes = a * self._size + b
        at = np.searchsorted(self._codes, codes).clip(max=len(self._codes) - 1)
        found: NDArray[np.bool_] = values[at] & (self._codes[at] == codes)
        return found


def _all_pairs(label: Ints, members: Ints) -> tuple[Ints, Ints]:
    """Every two members with one label, in order. A label with too many members has none."""
    members = members[np.bincount(label[members])[label[members]] <= MAX_HOLDERS]
    members = members[np.argsort(label[members], kind="stable")]
    found = [np.zeros((2, 0), np.int64)]
    for gap in range(1, MAX_HOLDERS):
        same = label[members[gap:]] == label[members[:-gap]]
        if not same.any():
            break
        found.append(np.stack([members[:-gap][same], members[gap:][same]]))
    a, b = np.concatenate(found, axis=1)
    order = np.lexsort((b, a))
    return a[order], b[order]


def _compare(
    people: Population, signals: Sequence[Signal], a: Ints, b: Ints
) -> list[NDArray[np.bool_]]:
    """For each pair: is there doubt, do first names agree, and do surnames plainly differ."""
    if not signals or not len(a):
        return [np.zeros(len(a), bool)] * 3
    people.build_profiles("guarded", np.union1d(a, b), columns_read_by(signals), guess_names=False)
    doubt = " OR ".join(signal.when(Says.DOUBT, Says.CONTRADICTS) for signal in signals)
    agree = " OR ".join(s.when(Says.AGREES) for s in signals if s.name in ("given", "initial"))
    surname = "gamma_surname = 0" if BY_NAME["surname"] in signals else "false"
    with sql.registered(people.con, pairs={"a": a, "b": b}):
        return sql.arrays(
            people.con,
            f"SELECT {doubt}, {agree or 'false'}, {surname} "
            f"FROM {compared('pairs', 'guarded', signals)} ORDER BY a, b",
        )
