"""What can be known only by looking at all records together: filler, rarity, employers, tenure."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from idres.base.arrays import distinct
from idres.base.features import FEATURES, TAG, Feature
from idres.base.parallel import each, in_background
from idres.base.sql import Ints
from idres.fields.kit.levels import Signal
from idres.matching import addresses, series
from idres.matching.signals import SIGNALS, evidence

UNRELATED_NAMES = 3  # this many unrelated people share a value only if it is nobody's own
FROM_ADDRESS = {name: f"mail_{name}" for name in ("givens", "formals", "initials", "surnames")}
_NAMES = ("givens", "formals", "initials", "middles", "surnames", "surname_parts")
_DAYS_A_YEAR = 365.25
_LONGEST_TENURE = 70
_PRIOR_RECORDS = 500  # a file this small says as much about rarity as the starting rate does


@dataclass(frozen=True)
class Prepared:
    signals: tuple[Signal, ...]
    features: dict[str, Feature]
    numbers: dict[str, NDArray[Any]]  # for each record; a profile takes the highest


def prepare(records: pa.Table, formal: dict[str, set[str]], departed: dict[int, int]) -> Prepared:
    """Number the records' values, take out what is no evidence, and add what can be inferred."""
    size, source = records.num_rows, records["source"].to_numpy()
    people = ~records["is_company"].to_numpy()
    held = [n for n in FEATURES if n in records.column_names and records[n].null_count < size]
    empty = pa.chunked_array([pa.nulls(size, pa.list_(pa.string()))])
    columns = dict.fromkeys(_NAMES, empty) | {name: records[name] for name in held}
    read = zip(columns, each(Feature.of, columns.values()), strict=True)
    features = {name: feature.only(people[feature.owner]) for name, feature in read}
    # Names share one numbering, because a first name is compared with surnames too.
    features |= zip(_NAMES, Feature.together([features[name] for name in _NAMES]), strict=True)
    _drop_filler(features)
    ids = features.pop("ids", Feature.empty(size))
    in_series = in_background(series.find, ids, source, dict(features), departed)
    if "emails" in features:
        addresses.infer(features, source, formal)
    features |= in_series.result()
    if "tenures" in features and "hire_dates" in features:
        _add_starts(features)
    labels = _split_tagged(features, "evidence")
    extra = [evidence(f"evidence{number}", label) for number, label in enumerate(labels)]
    features |= {signal.feature: features.pop(f"evidence{TAG}{signal.label}") for signal in extra}
    _split_tagged(features, "rule_keys")
    guessed = {
        name
        for name, mail in FROM_ADDRESS.items()
        if mail in features and len(features[mail].codes)
    }
    features = {name: f for name, f in features.items() if len(f.codes) or name in guessed}
    signals = tuple(signal for signal in (*SIGNALS, *extra) if signal.feature in features)
    numbers: dict[str, NDArray[Any]] = {"usual_name": records["usual_name"].to_numpy()}
    for signal in (signal for signal in signals if signal.uses_rarity):
        first = features[signal.feature].first
        if signal.feature in guessed:
            first = np.where(first >= 0, first, features[FROM_ADDRESS[signal.feature]].first)
        numbers[f"{signal.feature}_share"] = _shares(first, source, signal.levels[0].u)
    return Prepared(signals, features, numbers)


def _shares(first: NDArray[np.int32], source: Ints, usual: float) -> NDArray[np.float32]:
    """How likely a stranger is to have each record's first value. 0 where it has none."""
    has = first >= 0
    # One person is in each source once, and the pair itself says nothing about strangers.
    own = max(int(np.count_nonzero(np.bincount(source[has], minlength=1))), 2)
    others = np.bincount(first[has], minlength=1).clip(min=own) - own
    share = np.maximum(others + _PRIOR_RECORDS * usual, 0.3 * own) / (has.sum() + _PRIOR_RECORDS)
    return np.where(has, share[first], 0).astype(np.float32)


def _drop_filler(features: dict[str, Feature]) -> None:
    """Values that several unrelated people share. Spellings of one name do not count as several."""
    surnames, initials = features["surnames"], features["initials"].first
    family = surnames.mapped(pc.utf8_slice_codeunits(surnames.words, 0, 2)).first
    initial = np.where(initials >= 0, initials, len(surnames.words) + np.arange(len(initials)))
    for name in {"emails", "phones", "gov_ids"} & features.keys():
        feature = features[name]
        named = feature.only(family[feature.owner] >= 0)
        variety = [
            np.bincount(
                distinct(named.codes.astype(np.int64) << 32 | part[named.owner]) >> 32,
                minlength=len(feature.words),
            )
            for part in (family, initial)
        ]
        filler = (np.minimum(*variety) >= UNRELATED_NAMES)[feature.codes]
        features[name] = feature.only(~filler)
        if name == "gov_ids":
            tails = features["gov_tails"]
            features["gov_tails"] = tails.only(~np.isin(tails.owner, feature.owner[filler]))


def _add_starts(features: dict[str, Feature]) -> None:
    """Turn tenure into a start date. The day it was counted on is learned from people's names."""
    tenures, hired = features["tenures"], features["hire_dates"]
    years = np.append(tenures.words.cast(pa.float64()).to_numpy(), -1)[tenures.first]
    days = hired.words.cast(pa.date32()).cast(pa.int32()).to_numpy()
    name = features["givens"].first.astype(np.int64) << 32 | features["surnames"].first
    counted = np.flatnonzero((years >= 0) & (years <= _LONGEST_TENURE))
    dated = np.flatnonzero((hired.first >= 0) & (name >= 0))
    _, left, right = np.intersect1d(name[counted], name[dated], return_indices=True)
    if len(left) < 3:
        return
    served = np.round(years * _DAYS_A_YEAR)
    as_of = int(np.median(days[hired.first[dated[right]]] + served[counted[left]]))
    counted = counted[hired.first[counted] < 0]
    starts = (
        pa.array((as_of - served[counted]).astype(np.int32)).cast(pa.date32()).cast(pa.string())
    )
    features["starts"] = hired.plus(Feature.from_values(counted, starts, hired.size))


def _split_tagged(features: dict[str, Feature], name: str) -> list[str]:
    """Make a feature `<name><TAG><tag>` of each column or rule, and return the tags."""
    if name not in features:
        return []
    feature = features.pop(name)
    parts = pc.split_pattern(feature.words, TAG, max_splits=1)
    tags, values = pc.list_element(parts, 0), pc.list_element(parts, 1)
    found: list[str] = sorted(pc.unique(tags).to_pylist())
    for tag in found:
        own = pc.equal(tags, tag).to_numpy(zero_copy_only=False)[feature.codes]
        features[f"{name}{TAG}{tag}"] = replace(feature.only(own), words=values)
    return found
