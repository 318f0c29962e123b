"""A stratified random sample, and the share that it gives with a 95% interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from idres.base.sql import Ints

_Z = NormalDist().inv_cdf(0.975)
_AT_LEAST = 0.1  # of the sample, for each stratum that has so many


@dataclass(frozen=True)
class Stratum:
    size: int
    good: int
    bad: int
    unknown: int = 0  # drawn, and looked at in vain

    @property
    def drawn(self) -> int:
        return self.good + self.bad + self.unknown


@dataclass(frozen=True)
class Estimate:
    share: float
    low: float
    high: float


def sample(strata: Ints, rates: Sequence[float], size: int, seed: int) -> Ints:
    """Places in `strata`, in random order. Stratum h is drawn `rates[h]` times as densely."""
    sizes = np.bincount(strata, minlength=len(rates))
    taken = np.minimum(sizes, max(1, int(_AT_LEAST * size)))
    for _ in range(min(size, len(strata)) - int(taken.sum())):
        taken[np.argmax(np.where(taken < sizes, sizes * np.array(rates) / (taken + 0.5), -1))] += 1
    random = np.random.default_rng(seed)
    parts = [
        random.choice(np.flatnonzero(strata == stratum), count, replace=False)
        for stratum, count in enumerate(taken)
    ]
    return random.permutation(np.concatenate(parts))


def estimate(strata: Sequence[Stratum]) -> Estimate:
    """The share that is good. An unknown one counts as bad, except towards the upper limit."""
    strata = [stratum for stratum in strata if stratum.size]
    sure = _interval(strata, [stratum.good for stratum in strata])
    hoped = _interval(strata, [stratum.good + stratum.unknown for stratum in strata])
    return Estimate(sure.share, sure.low, hoped.high)


def _interval(strata: Sequence[Stratum], counts: Sequence[int]) -> Estimate:
    """What was drawn is known exactly, so the interval is about the rest alone."""
    size, drawn = (np.array([getattr(s, name) for s in strata]) for name in ("size", "drawn"))
    good, rest = np.array(counts), size - drawn
    known, total = int(good.sum()), int(size.sum())
    if not rest.any():
        return Estimate(*[known / total] * 3)
    shares, weights = good / drawn, rest / rest.sum()
    share = min(1.0, float(weights @ shares))
    # The rest of a stratum varies about the true share too, as its sample does.
    spread = weights**2 * (1 / drawn + 1 / np.maximum(rest, 1))
    # Kish's effective size, since a stratum in which all was good has no variance to show.
    effective = 1 / float(spread.sum())
    if variance := float(spread @ (shares * (1 - shares))):
        effective = min(effective, share * (1 - share) / variance)
    likely, low, high = (int(rest.sum()) * part for part in (share, *_wilson(share, effective)))
    # Outwards to whole things, or a small rest could never be all good.
    return Estimate(
        *((known + more) / total for more in (likely, math.floor(low), math.ceil(high)))
    )


def _wilson(share: float, size: float) -> tuple[float, float]:
    """With the continuity correction, without which it covers too seldom near 100%."""

    def limit(sign: int) -> float:
        moved = min(1.0, max(0.0, share + sign / (2 * size)))
        reach = _Z * math.sqrt(moved * (1 - moved) / size + (_Z / (2 * size)) ** 2)
        return (moved + _Z**2 / (2 * size) + sign * reach) / (1 + _Z**2 / size)

    return max(0.0, limit(-1)), min(1.0, round(limit(1), 12))
