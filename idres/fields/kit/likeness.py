"""The ways in which two normalised values can be alike. Each test takes two columns of text."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, DamerauLevenshtein, JaroWinkler, Postfix, Prefix
from rapidfuzz.process import cpdist

from idres.base.arrays import Flags, flags

Test = Callable[[pa.Array, pa.Array], Flags]


def typo(x: pa.Array, y: pa.Array) -> Flags:
    """One slip apart, or two in long words. In three letters, only two that changed places."""
    left, right = _length(x), _length(y)
    shorter = np.minimum(left, right)
    allowed = 1 + (shorter > 7)
    found = _slips(x, y, (shorter > 2) & (abs(left - right) <= allowed)) <= allowed
    for row in np.flatnonzero(found & (left + right == 6)):
        one, (p, q, r) = x[row].as_py(), y[row].as_py()
        found[row] = one in (q + p + r, p + r + q)
    return found


def resembles(x: pa.Array, y: pa.Array) -> Flags:
    long = np.minimum(_length(x), _length(y)) > 3
    return _measured(JaroWinkler.similarity, x, y, long, 0) >= 0.85


def shortens(x: pa.Array, y: pa.Array) -> Flags:
    shorter = np.minimum(_length(x), _length(y))
    return _equal(_measured(Prefix.similarity, x, y, shorter > 2, -1), shorter)


def ends_alike(x: pa.Array, y: pa.Array) -> Flags:
    """One is the end of the other, which is longer."""
    left, right = _length(x), _length(y)
    return _equal(_measured(Postfix.similarity, x, y, left != right, -1), np.minimum(left, right))


def other_gender(x: pa.Array, y: pa.Array) -> Flags:
    """Mario and Maria, or Daniel and Daniela."""
    one_stem = flags(pc.equal(pc.utf8_rtrim(x, "aeo"), pc.utf8_rtrim(y, "aeo")))
    feminine = flags(pc.or_(pc.ends_with(x, "a"), pc.ends_with(y, "a")))
    return one_stem & feminine & flags(pc.not_equal(x, y))


def digit_off(x: pa.Array, y: pa.Array) -> Flags:
    """One digit differs, or two neighbours changed places."""
    return _equal(_measured(OSA.distance, x, y, _length(x) == _length(y), -1), 1)


def same_word(x: pa.Array, y: pa.Array) -> Flags:
    return flags(pc.equal(x, y)) & (_length(x) > 1)


def same_letter(x: pa.Array, y: pa.Array) -> Flags:
    """One is an initial, and the other starts with it."""
    return _same_part(x, y, 0, 1) & _equal(np.minimum(_length(x), _length(y)), 1)


def mistyped_address(x: pa.Array, y: pa.Array) -> Flags:
    """jsmith@ and jsmith2@, or jsmith@ and asmith@, are a letter apart and belong to two people."""
    left, right = _length(x), _length(y)
    found = _slips(x, y, abs(left - right) <= 2) <= 2
    x, y = x.filter(found), y.filter(found)
    numberless = (pc.replace_substring_regex(side, "[0-9]+", "") for side in (x, y))
    mailbox = np.minimum(*(pc.find_substring(side, "@").to_numpy() for side in (x, y)))
    found[found] = flags(pc.not_equal(*numberless)) & ~_same_part(x, y, 1) & (mailbox > 1)
    return found


def month_swapped(x: pa.Array, y: pa.Array) -> Flags:
    year, month, day = (
        pc.binary_slice(y.cast(pa.binary()), *cut) for cut in ((0, 4), (5, 7), (8, 10))
    )
    return flags(pc.equal(x.cast(pa.binary()), pc.binary_join_element_wise(year, day, month, b"-")))


def within_days(days: int) -> Test:
    def test(x: pa.Array, y: pa.Array) -> Flags:
        left, right = (side.cast(pa.date32()).cast(pa.int32()).to_numpy() for side in (x, y))
        found: Flags = abs(left - right) <= days
        return found

    return test


def overlaps(x: pa.Array, y: pa.Array) -> Flags:
    """A stint is 'client|first day|last day'."""
    found = _same_part(x, y, 0, -22)
    for one, other in ((x, y), (y, x)):
        start, end = pc.utf8_slice_codeunits(one, -21, -11), pc.utf8_slice_codeunits(other, -10)
        found &= flags(pc.less_equal(start, end))
    return found


def _length(text: pa.Array) -> NDArray[np.int32]:
    found: NDArray[np.int32] = pc.utf8_length(text).to_numpy()
    return found


def _equal(left: NDArray[Any], right: NDArray[Any] | int) -> Flags:
    found: Flags = left == right
    return found


def _same_part(x: pa.Array, y: pa.Array, start: int, stop: int | None = None) -> Flags:
    return flags(pc.equal(*(pc.utf8_slice_codeunits(side, start, stop) for side in (x, y))))


def _slips(x: pa.Array, y: pa.Array, among: Flags) -> NDArray[np.float64]:
    """The edit distance, where it is 2 or less."""
    # OSA is far quicker, and never more than one higher at these distances.
    found = _measured(OSA.distance, x, y, among, 9)
    return np.minimum(found, _measured(DamerauLevenshtein.distance, x, y, found == 3, 9))


def _measured(
    measure: Any, x: pa.Array, y: pa.Array, among: Flags, otherwise: int
) -> NDArray[np.float64]:
    found = np.full(len(x), otherwise, np.float64)
    if among.any():
        sides = (side.filter(among).to_numpy(zero_copy_only=False).tolist() for side in (x, y))
        found[among] = cpdist(*sides, scorer=measure, dtype=np.float64)
    return found
