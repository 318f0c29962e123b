"""A pair's signals as they are stored and shown: the finding in words, its weight, and both values."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idres.matching.levels import Levels, Signal
from idres.normalise.features import TAG
from idres.normalise.govids import HIDDEN
from idres.normalise.pairs import Pairs
from idres.sql import Floats, Ints

SIGNAL = pa.struct(
    {
        "label": pa.string(),
        "verdict": pa.string(),
        "words": pa.string(),
        "weight": pa.float32(),
        "a": pa.string(),
        "b": pa.string(),
    }
)


def explain(
    signals: Sequence[Signal], pairs: Pairs, levels: Levels, weights: Mapping[str, Floats]
) -> pa.Array:
    """For each pair, a list of the signals that have something to say."""
    found, owners = [], []
    for signal in signals:
        rows = np.flatnonzero(levels[signal.name] >= 0)
        place = len(signal.levels) - 1 - levels[signal.name][rows].astype(np.int64)
        fields = [
            pa.repeat(signal.label, len(rows)),
            pa.array([level.verdict for level in signal.levels]).take(place),
            _words(signal, pairs.at(rows), place),
            pa.array(weights[signal.name][rows], pa.float32()),
            *(_shown(signal, pairs, side[rows]) for side in (pairs.a, pairs.b)),
        ]
        found.append(pa.StructArray.from_arrays(fields, fields=list(SIGNAL)))
        owners.append(rows)
    owner = np.concatenate(owners)
    offsets = np.concatenate([[0], np.cumsum(np.bincount(owner, minlength=len(pairs)))])
    ordered = pa.concat_arrays(found).take(np.argsort(owner, kind="stable"))
    return pa.ListArray.from_arrays(offsets.astype(np.int32), ordered)


def exact(label: str, words: str, keys: pa.Array) -> pa.Array:
    """The one signal of each link that an exact pass made."""
    size = len(keys)
    said = [pa.repeat(text, size) for text in (label, "agrees", words)]
    signal = pa.StructArray.from_arrays(
        [*said, pa.nulls(size, pa.float32()), keys, keys], fields=list(SIGNAL)
    )
    return pa.ListArray.from_arrays(np.arange(size + 1, dtype=np.int32), signal)


def _words(signal: Signal, pairs: Pairs, place: Ints) -> pa.Array:
    templates = [level.words.replace("{label}", signal.label) for level in signal.levels]
    words = pa.array(templates).take(place)
    for number, level in enumerate(signal.levels):
        fill = _nickname if "{short}" in level.words else _both if "{left}" in level.words else None
        if fill and (chosen := place == number).any():
            lists = [
                pairs.feature(name).taken(side[chosen]).lists().to_pylist()
                for name in (signal.feature, "formals")
                for side in (pairs.a, pairs.b)
            ]
            values = zip(*lists, strict=True)
            said = [level.words.format(**fill(*found)) for found in values]
            words = pc.replace_with_mask(words, pa.array(chosen), pa.array(said, pa.string()))
    return words


def _both(left: list[str], right: list[str], *_: object) -> dict[str, str]:
    return {"left": left[0].title(), "right": right[0].title()}


def _nickname(
    left: list[str], right: list[str], formals_l: list[str] | None, formals_r: list[str] | None
) -> dict[str, str]:
    """The nickname tables list some pairs both ways round. The longer name is then the formal one."""
    readings = [(name, left[0]) for name in right if name in (formals_l or ())]
    readings += [(name, right[0]) for name in left if name in (formals_r or ())]
    formal, short = max(readings, key=lambda reading: len(reading[0]))
    return {"short": short.title(), "formal": formal.title()}


def _shown(signal: Signal, pairs: Pairs, side: Ints) -> pa.Array:
    if signal.name == "gov_id":
        return pa.repeat(HIDDEN, len(side))
    joined = pc.binary_join(pairs.feature(signal.feature).taken(side).lists(), ", ")
    if signal.name == "id":
        return pc.replace_substring_regex(joined, rf"\d+{TAG}", "")
    return pc.replace_substring(joined, "|", " ") if signal.name == "assignment" else joined
