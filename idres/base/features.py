"""Lists of text as numbered values, which are quick to select, join, group and compare."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from idres.base.arrays import Flags, distinct_pairs, numbered, spread
from idres.base.sql import Ints

Codes = NDArray[np.int32]
_NO_WORDS = pa.array([], pa.string())


@dataclass(frozen=True)
class Feature:
    """A list of values for each of `size` records, flattened and in the records' order.

    `words[codes[i]]` is a value of record `owner[i]`.
    """

    owner: Codes
    codes: Codes
    words: pa.Array
    size: int

    @staticmethod
    def empty(size: int) -> "Feature":
        return Feature(np.zeros(0, np.int32), np.zeros(0, np.int32), _NO_WORDS, size)

    @staticmethod
    def of(column: pa.Array | pa.ChunkedArray) -> "Feature":
        """From a column of text, or of lists of text."""
        size = len(column)
        if column.null_count == size:
            return Feature.empty(size)
        if not pa.types.is_list(column.type):
            return Feature.from_values(np.arange(size), column, size)
        lengths = pc.list_value_length(column).fill_null(0).to_numpy()
        owner = np.repeat(np.arange(size, dtype=np.int32), lengths)
        return Feature.from_values(owner, pc.list_flatten(column), size)

    @staticmethod
    def from_values(
        owner: NDArray[Any], values: pa.Array | pa.ChunkedArray, size: int
    ) -> "Feature":
        """Null values are left out."""
        codes, words = encoded(values)
        return _in_order(Feature(owner.astype(np.int32), codes, words, size).only(codes >= 0))

    @staticmethod
    def together(features: Sequence["Feature"]) -> list["Feature"]:
        """The same features under one numbering, so that their codes can be compared."""
        each = {id(feature.words): feature.words for feature in features}
        if len(each) < 2:
            return list(features)
        codes, words = encoded(pa.concat_arrays(list(each.values())))
        ends = np.cumsum([len(own) for own in each.values()])
        recoded = dict(zip(each, np.split(codes, ends), strict=False))
        return [replace(f, codes=recoded[id(f.words)][f.codes], words=words) for f in features]

    @cached_property
    def counts(self) -> Codes:
        return np.bincount(self.owner, minlength=self.size).astype(np.int32)

    @cached_property
    def starts(self) -> Codes:
        return np.cumsum(self.counts, dtype=np.int32) - self.counts

    @cached_property
    def held(self) -> Flags:
        """Whether each record has a value."""
        return self.first >= 0

    @cached_property
    def has_several(self) -> bool:
        """Whether any record has more than one value."""
        return bool((self.owner[1:] == self.owner[:-1]).any())

    @cached_property
    def first(self) -> Codes:
        """Each record's first value, or -1."""
        first = np.full(self.size, -1, np.int32)
        first[self.owner[::-1]] = self.codes[::-1]
        return first

    def only(self, keep: Flags) -> "Feature":
        return self if keep.all() else replace(self, owner=self.owner[keep], codes=self.codes[keep])

    def mapped(self, words: pa.Array) -> "Feature":
        """With each word replaced by the one at its place in `words`, or dropped for a null."""
        codes, words = encoded(words)
        codes = codes[self.codes]
        return replace(self, codes=codes, words=words).only(codes >= 0)

    def beside(self, *others: "Feature") -> "Feature":
        """With others' values after its own. Its own codes do not change."""
        parts = Feature.together([self, *(other for other in others if len(other.codes))])
        if len(parts) == 1:
            return self
        owner = np.concatenate([part.owner for part in parts])
        codes = np.concatenate([part.codes for part in parts])
        return _in_order(replace(parts[0], owner=owner, codes=codes))

    def plus(self, *others: "Feature") -> "Feature":
        """The same, where a record may have a value from both: it keeps the first."""
        joined = self.beside(*others)
        if joined is self or not joined.has_several:
            return joined
        among = np.flatnonzero(joined.counts[joined.owner] > 1)
        keep = np.ones(len(joined.codes), bool)
        keep[among] = False
        keep[among[numbered(joined.owner[among], joined.codes[among])[1]]] = True
        return joined.only(keep)

    def taken(self, records: NDArray[Any]) -> "Feature":
        """The lists of these records, in this order. -1 takes an empty one."""
        if not self.has_several:
            codes = np.append(self.first, np.int32(-1))[records]
            place = np.flatnonzero(codes >= 0)
            return Feature(place.astype(np.int32), codes[place], self.words, len(records))
        place, turn = spread(np.where(records < 0, 0, self.counts[records]))
        codes = self.codes[self.starts[records][place] + turn]
        return Feature(place.astype(np.int32), codes, self.words, len(records))

    def placed(self, records: Ints, size: int) -> "Feature":
        """The reverse of `taken`, for records in rising order."""
        return replace(self, owner=records[self.owner].astype(np.int32), size=size)

    def grouped(self, slot: Ints, slots: int) -> "Feature":
        """One list for each slot, with the distinct values of its records, lowest code first."""
        owner, codes = distinct_pairs(slot[self.owner], self.codes)
        return Feature(owner.astype(np.int32), codes.astype(np.int32), self.words, slots)

    def crossed(self, other: "Feature") -> tuple[Codes, Codes, Codes]:
        """Each of a record's values with each of its values of `other`: the record, and two codes."""
        row, turn = spread(other.counts[self.owner])
        owner = self.owner[row]
        return owner, self.codes[row], other.codes[other.starts[owner] + turn]

    def at_least(self, letters: int) -> "Feature":
        return self.only(pc.utf8_length(self.words).to_numpy()[self.codes] >= letters)

    def after(self, prefix: str) -> "Feature":
        return replace(self, words=pc.binary_join_element_wise(prefix, self.words, ""))

    def firsts(self) -> pa.Array:
        """Each record's first value as text, or null."""
        return self.words.take(pa.array(self.first, mask=self.first < 0))

    def lists(self) -> pa.Array:
        """As DuckDB holds them, where a record with no value has a null."""
        offsets = pa.array(np.append(self.starts, np.int32(len(self.codes))))
        return pa.ListArray.from_arrays(
            offsets, self.words.take(self.codes), mask=pa.array(self.counts == 0)
        )


def encoded(values: pa.Array | pa.ChunkedArray) -> tuple[Codes, pa.Array]:
    """Each value's place among the distinct ones, or -1 for a null; and those."""
    if isinstance(values, pa.ChunkedArray):
        values = values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()
    found = values.cast(pa.string()).dictionary_encode()
    return found.indices.fill_null(-1).to_numpy(), found.dictionary


def _in_order(feature: Feature) -> Feature:
    if (feature.owner[1:] >= feature.owner[:-1]).all():
        return feature
    order = np.argsort(feature.owner, kind="stable")
    return replace(feature, owner=feature.owner[order], codes=feature.codes[order])
