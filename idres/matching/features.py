"""The records' features as numbered values, from which any group's profile is quick to build."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from idres.graph import distinct
from idres.sql import Ints

_PRIOR_RECORDS = 500  # a file this small says as much about rarity as the starting rate does


@dataclass(frozen=True)
class Feature:
    """A list of values for each record, flattened: `codes[i]` is a value of record `owner[i]`."""

    owner: NDArray[np.int32]
    codes: NDArray[np.int32]
    words: pa.Array
    size: int

    @staticmethod
    def of(lists: pa.ChunkedArray) -> "Feature":
        lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
        owner = np.repeat(np.arange(len(lists), dtype=np.int32), lengths)
        return Feature.from_values(owner, pc.list_flatten(lists).combine_chunks(), len(lists))

    @staticmethod
    def from_values(owner: NDArray[Any], values: pa.Array, size: int) -> "Feature":
        """Null values are left out."""
        encoded = values.dictionary_encode()
        codes = encoded.indices.fill_null(-1).to_numpy()
        return Feature(owner.astype(np.int32), codes, encoded.dictionary, size).only(codes >= 0)

    @staticmethod
    def together(features: Sequence["Feature"]) -> list["Feature"]:
        """The same features under one numbering, so that their codes can be compared."""
        encoded = pa.concat_arrays([feature.words for feature in features]).dictionary_encode()
        recoded = np.split(encoded.indices.to_numpy(), np.cumsum([len(f.words) for f in features]))
        return [
            replace(feature, codes=codes[feature.codes], words=encoded.dictionary)
            for feature, codes in zip(features, recoded, strict=False)
        ]

    def only(self, keep: NDArray[np.bool_]) -> "Feature":
        return self if keep.all() else replace(self, owner=self.owner[keep], codes=self.codes[keep])

    def mapped(self, words: pa.Array) -> "Feature":
        """With each word replaced by the one at its place in `words`, or dropped for a null."""
        encoded = words.dictionary_encode()
        codes = encoded.indices.fill_null(-1).to_numpy()[self.codes]
        return replace(self, codes=codes, words=encoded.dictionary).only(codes >= 0)

    def plus(self, other: "Feature") -> "Feature":
        """With another's values after its own. Its own codes do not change."""
        mine, theirs = (
            (self, other) if other.words is self.words else Feature.together([self, other])
        )
        owner, codes = np.append(mine.owner, theirs.owner), np.append(mine.codes, theirs.codes)
        return replace(mine, owner=owner, codes=codes)

    @cached_property
    def first(self) -> NDArray[np.int32]:
        """Each record's first value, or -1."""
        first = np.full(self.size, -1, np.int32)
        first[self.owner[::-1]] = self.codes[::-1]
        return first

    def held_by(self, slot: Ints) -> Ints:
        """The distinct values of each slot, as slot << 32 | code. A record's slot is -1 for none."""
        at = slot[self.owner]
        return distinct((at << 32 | self.codes)[at >= 0])

    def lists(self, held: Ints, slots: int) -> pa.Array:
        counts = np.bincount(held >> 32, minlength=slots)
        offsets = pa.array(np.concatenate([[0], np.cumsum(counts)]), pa.int32())
        values = self.words.take((held & 0xFFFFFFFF).astype(np.int32))
        return pa.ListArray.from_arrays(offsets, values, mask=pa.array(counts == 0))


def shares(first: NDArray[np.int32], source: Ints, usual: float) -> NDArray[np.float32]:
    """How likely a stranger is to have each record's first value. 0 where it has none."""
    has = first >= 0
    # One person is in each source once, and the pair itself says nothing about strangers.
    own = max(int(np.count_nonzero(np.bincount(source[has], minlength=1))), 2)
    others = np.bincount(first[has], minlength=1).clip(min=own) - own
    share = np.maximum(others + _PRIOR_RECORDS * usual, 0.3 * own) / (has.sum() + _PRIOR_RECORDS)
    return np.where(has, share[first], 0).astype(np.float32)
