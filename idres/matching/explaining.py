"""A pair's signals as they are stored and shown: the finding in words, its weight, and both values."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idres.base.arrays import Flags
from idres.base.features import TAG
from idres.base.sql import Floats, Ints
from idres.fields.gov_id import HIDDEN
from idres.fields.kit.levels import Levels, Signal
from idres.fields.kit.pairs import Pairs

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
    rows = [np.flatnonzero(levels[signal.name] >= 0) for signal in signals]
    owner = np.concatenate(rows)
    order = np.argsort(owner, kind="stable")
    every = [(signal, level) for signal in signals for level in signal.levels]
    words = [pa.array([level.words.replace("{label}", s.label) for s, level in every])]
    level_at, words_at, first = [], [], 0
    for signal, own in zip(signals, rows, strict=True):
        place = len(signal.levels) - 1 - levels[signal.name][own].astype(np.int64)
        level_at.append(first + place)
        words_at.append(first + place)
        first += len(signal.levels)
        for chosen, said in _with_names(signal, pairs.at(own), place):
            words_at[-1][chosen] = sum(map(len, words)) + np.arange(len(said))
            words.append(said)
    level = pa.array(np.concatenate(level_at)[order])
    told = list(zip(signals, rows, strict=True))
    fields = [
        pa.array([signal.label for signal, _ in every]).take(level),
        pa.array([level.verdict for _, level in every]).take(level),
        pa.concat_arrays(words).take(np.concatenate(words_at)[order]),
        pa.array(np.concatenate([weights[s.name][own] for s, own in told])[order], pa.float32()),
        *(
            pa.concat_arrays([_shown(s, pairs, side[own]) for s, own in told]).take(order)
            for side in (pairs.a, pairs.b)
        ),
    ]
    offsets = np.concatenate([[0], np.cumsum(np.bincount(owner, minlength=len(pairs)))])
    found = pa.StructArray.from_arrays(fields, fields=list(SIGNAL))
    return pa.ListArray.from_arrays(offsets.astype(np.int32), found)


def exact(label: str, words: str, keys: pa.Array) -> pa.Array:
    """The one signal of each link that an exact pass made."""
    size = len(keys)
    said = [pa.repeat(text, size) for text in (label, "agrees", words)]
    signal = pa.StructArray.from_arrays(
        [*said, pa.nulls(size, pa.float32()), keys, keys], fields=list(SIGNAL)
    )
    return pa.ListArray.from_arrays(np.arange(size + 1, dtype=np.int32), signal)


def _with_names(signal: Signal, pairs: Pairs, place: Ints) -> Iterator[tuple[Flags, pa.Array]]:
    """For each level whose words quote the names: the pairs that are at it, and their words."""
    for number, level in enumerate(signal.levels):
        fill = _nickname if "{short}" in level.words else _both if "{left}" in level.words else None
        if fill and (chosen := place == number).any():
            lists = [
                pairs.feature(name).taken(side[chosen]).lists().to_pylist()
                for name in (signal.feature, "formals")
                for side in (pairs.a, pairs.b)
            ]
            said = [level.words.format(**fill(*found)) for found in zip(*lists, strict=True)]
            yield chosen, pa.array(said, pa.string())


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
