"""A file's rows as records, with the values to compare.

Rows with one id that write the person alike are one variant, which is read once. A record has all
of its variants' values.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idres.base.arrays import CODE, Flags, distinct, numbered, spread
from idres.base.features import FEATURES, Feature
from idres.base.sql import Ints
from idres.fields import employee_id
from idres.fields.kit import text
from idres.fields.kit.cells import Cells
from idres.fields.kit.pairs import Pairs, both, has, shares
from idres.fields.kit.roles import Role
from idres.fields.name.reading import read_names
from idres.records.keying import Rows
from idres.records.rules import days, read_features, tagged
from idres.records.strangers import STRANGER_FEATURES, STRANGERS

_WITNESSES = 3  # how many of an id's variants each of the others is compared with
_TWO_PEOPLE = STRANGERS | (
    ~shares("external_id") & ~has("surnames") & both(has("emails")) & ~shares("emails")
)


@dataclass(frozen=True)
class Records:
    records: pa.Table  # in the order of their keys, so that row order cannot move them
    of_row: Ints  # each row's place in `records`
    shared_ids: list[str]  # ids that the file gives to plainly different people


def build_records(rows: Rows, formal_names: Mapping[str, set[str]]) -> Records:
    variant, first = _variants(rows)
    cells = replace(rows.cells, rows=first) if len(first) < len(variant) else rows.cells
    names = read_names(cells, rows.layout, formal_names)
    parts = read_features(cells, rows.layout, rows.source, rows.rules, _worked(rows, variant))
    parts |= names.parts | {"ids": _ids(rows, cells, first)}
    # The first value stays first: it is the one whose rarity is counted.
    features = {name: found[0].plus(*found[1:]) for name, found in parts.items() if found}
    features["external_id"] = rows.external_id.taken(first)
    key, shared_ids = _part_strangers(rows.key.taken(first), features)
    merge = _Merge(key)
    table = {
        "key": key.taken(merge.first).firsts(),
        "checksum": rows.checksums[rows.key.first[first[merge.first]]],
        "external_id": merge(features["external_id"]).firsts(),
        "who": rows.who.taken(first[merge.first]).firsts(),
        # The last in order: a name as a person would write it, before one in capitals.
        "display_name": merge(Feature.of(names.display), "descending").firsts(),
        "usual_name": merge.any(names.usual_name),
        "is_company": ~merge.any(~names.is_company),
    }
    table |= {name: merge(features[name]).lists() for name in FEATURES if name in features}
    return Records(pa.table(table), merge.record[variant], shared_ids)


def _variants(rows: Rows) -> tuple[Ints, Ints]:
    """Each row's variant, and each variant's first row."""
    if np.bincount(rows.key.first).max(initial=0) < 2:
        return np.arange(rows.cells.size), np.arange(rows.cells.size)
    in_rules = [column for columns in rows.rules.values() for column in columns]
    told = [c.cell for c in rows.used if c.role != Role.WORK_DATE or c in in_rules]
    return numbered(rows.key.first, *(rows.cells.written(cell).first for cell in told))


def _worked(rows: Rows, variant: Ints) -> tuple[pa.Array, pa.Array]:
    """Each variant's first and last work day."""
    day = days(rows.cells, rows.layout, Role.WORK_DATE)
    size, dated = int(variant.max(initial=-1)) + 1, variant[np.array(day.is_valid())]
    undated = np.bincount(dated, minlength=size) == 0
    known, limits = day.drop_null().to_numpy(), np.iinfo(np.int32)
    first, last = np.full(size, limits.max, np.int32), np.full(size, limits.min, np.int32)
    np.minimum.at(first, dated, known)
    np.maximum.at(last, dated, known)
    return pa.array(first, mask=undated), pa.array(last, mask=undated)


def _ids(rows: Rows, cells: Cells, first: Ints) -> list[Feature]:
    columns = [rows.layout.columns[index] for index in rows.layout.id_columns]
    keys = [rows.id_key.taken(first)] + [
        cells.read(employee_id.key(written), column.cell)
        for column, written in zip(columns[1:], rows.layout.ids()[1:], strict=True)
    ]
    return [tagged(text.compact(c.name), key) for c, key in zip(columns, keys, strict=False)]


def _part_strangers(key: Feature, features: dict[str, Feature]) -> tuple[Feature, list[str]]:
    """Rows that repeat an id are one record, unless they name different people.

    Those lose their ids, and are told apart by name. Returns the new keys, and such ids.
    """
    a, b = _rival_variants(key, features)
    nothing = Feature.empty(key.size)
    pairs = Pairs(a, b, lambda name: features.get(name, nothing), lambda _: a)
    found = a[_TWO_PEOPLE(pairs)]
    if not len(found):
        return key, []
    one_each = found[numbered(key.first[found])[1]]
    shared_ids = sorted(features["external_id"].taken(one_each).firsts().to_pylist())
    parted = np.isin(key.first, key.first[found])
    for name in ("external_id", "ids"):
        features[name] = features[name].only(~parted[features[name].owner])
    given, surname, email, born = (
        features.get(name, nothing).firsts() for name in ("givens", "surnames", "emails", "dobs")
    )
    named = pc.binary_join_element_wise(
        key.firsts(), given, pc.coalesce(surname, email), born, ":", null_handling="skip"
    )
    return Feature.of(pc.if_else(parted, named, key.firsts())), shared_ids


def _rival_variants(key: Feature, features: Mapping[str, Feature]) -> tuple[Ints, Ints]:
    """Pairs of variants with one key that name or describe the person differently."""
    several = np.flatnonzero(np.bincount(key.first)[key.first] > 1)
    names = [name for name in (*STRANGER_FEATURES, "external_id") if name in features]
    facts = [key.first, *(features[name].first for name in names)]
    ways = several[numbered(*(fact[several] for fact in facts))[1]]
    ways = ways[np.bincount(key.first[ways])[key.first[ways]] > 1]
    written = {name: features[name].taken(ways).firsts() for name in names}
    table = pa.table({"key": key.first[ways]} | written)
    ways = ways[pc.sort_indices(table, [(name, "ascending") for name in table.column_names])]
    codes = key.first[ways]
    start = np.searchsorted(codes, codes)
    place, turn = spread((np.searchsorted(codes, codes, "right") - start).clip(max=_WITNESSES))
    return ways[place], ways[start[place] + turn]


class _Merge:
    """From variants to records."""

    def __init__(self, key: Feature) -> None:
        codes = distinct(key.first.astype(np.int64))
        words = key.words.take(codes)
        order = pc.sort_indices(
            pa.table({"size": pc.utf8_length(words), "key": words}),
            [("size", "ascending"), ("key", "ascending")],
        )
        place = np.zeros(len(key.words), np.int64)
        place[codes[order]] = np.arange(len(codes))
        self.record: Ints = place[key.first]
        self.first = np.zeros(len(codes), np.int64)  # a variant of each record
        self.first[self.record] = np.arange(key.size)
        several = np.bincount(self.record, minlength=len(codes)) > 1
        self._alone = np.where(several, -1, self.first)
        self._several = np.flatnonzero(several[self.record])

    def __call__(self, feature: Feature, order: str = "ascending") -> Feature:
        """Several variants' values are sorted, so that row order cannot move them."""
        alone, rest = feature.taken(self._alone), feature.taken(self._several)
        if not len(rest.codes):
            return alone
        used = distinct(rest.codes.astype(np.int64))
        by_text = used[pc.array_sort_indices(feature.words.take(used), order)].astype(np.int32)
        rank = np.zeros(len(feature.words), np.int64)
        rank[by_text] = np.arange(len(used))
        held = distinct(self.record[self._several[rest.owner]] << 32 | rank[rest.codes])
        owner = (held >> 32).astype(np.int32)
        return alone.beside(replace(alone, owner=owner, codes=by_text[held & CODE]))

    def any(self, flags: Flags) -> Flags:
        found = np.zeros(len(self.first), bool)
        found[self.record[flags]] = True
        return found
