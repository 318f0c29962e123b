"""The learned rates, and the weights that they give."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

import numpy as np
from numpy.typing import NDArray

from idres.base.parallel import each
from idres.base.sql import Floats
from idres.fields.kit.levels import Levels, Rarity, Says, Signal
from idres.fields.kit.pairs import Pairs
from idres.matching.signals import BY_NAME
from idres.recipe import Matching, Method

# A disagreement that this share of true pairs show is a habit of the files, not a contradiction.
_HABIT = 0.015


@dataclass(frozen=True)
class Rates:
    """For each of a signal's levels, how often one person's records (m) and strangers (u) show it."""

    m: list[float]
    u: list[float]


@dataclass(frozen=True)
class Model:
    learned: dict[str, Rates] = field(default_factory=dict)

    def rates(self, signal: Signal) -> Rates:
        known = self.learned.get(signal.label)
        if known and len(known.m) == len(signal.levels):
            return known
        return Rates([level.m for level in signal.levels], [level.u for level in signal.levels])

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    def from_json(text: str) -> "Model":
        return Model({name: Rates(**rates) for name, rates in json.loads(text)["learned"].items()})

    def weight(self, signal: Signal, found: Levels, pairs: Pairs) -> Floats:
        """Splink's weight for each pair's level, in bits, adjusted for how common the value is."""
        rates = self.rates(signal)
        levels = list(zip(signal.levels, rates.m, rates.u, strict=True))
        bits = [
            min(math.log2(m / u), -2) if level.says == Says.CONTRADICTS else math.log2(m / u)
            for level, m, u in levels
        ]
        weight = signal.pick(found, bits)
        for number, (level, m, u) in zip(range(len(levels) - 1, -1, -1), levels, strict=True):
            if level.rarity != Rarity.NONE:
                rows = np.flatnonzero(found[signal.name] == number)
                shares = pairs.number(f"{signal.feature}_share")
                sides = shares[pairs.a[rows]], shares[pairs.b[rows]]
                share = (np.minimum if level.rarity == Rarity.RARER else np.maximum)(*sides)
                # A variant of a value can never say more than the value itself.
                rate = m if level.rarity == Rarity.EXACT else min(m / u * rates.u[0], 0.5)
                weight[rows] = np.log2(rate / np.where(share > 0, share, rates.u[0])).clip(min=0)
        return weight.clip(-signal.limit, signal.limit)

    def contradicts(self, signal: Signal, found: Levels) -> NDArray[np.bool_]:
        is_habit = signal.name == "dob" and self.rates(signal).m[-1] > _HABIT
        return signal.says(found, Says.CONTRADICTS) & (not is_habit)


def weights(
    signals: Sequence[Signal], model: Model, settings: Matching, found: Levels, pairs: Pairs
) -> dict[str, Floats]:
    """What each signal counts for: bits, or points on the scorecard."""
    if settings.method == Method.SPLINK:
        weighed = each(lambda signal: model.weight(signal, found, pairs), signals)
        return dict(zip((signal.name for signal in signals), weighed, strict=True))
    points, earned = {}, dict.fromkeys(settings.scorecard, np.zeros(len(pairs)))
    for signal in reversed(signals):
        worth = settings.scorecard.get(signal.part, 0.0)
        own = signal.pick(found, [worth * level.credit for level in signal.levels])
        # Where two signals feed one part, such as postcode and city, only the better one counts.
        points[signal.name] = (own - earned.get(signal.part, 0)).clip(min=0)
        earned[signal.part] = np.maximum(own, earned.get(signal.part, 0))
    return points


def kin_weight(signal: Signal, found: Levels, weight: Floats) -> Floats:
    """The signal's weight against 'these two are relatives', given its usual one."""
    usual = weight.clip(*signal.kin)
    if signal.name == "dob" and "given" in found:
        # Relatives who share a birth date are twins, and twins do not share a first name.
        usual = np.where(BY_NAME["given"].says(found, Says.AGREES), weight, usual)
    own = signal.pick(
        found, [np.nan if level.kin is None else level.kin for level in signal.levels]
    )
    return np.where(np.isnan(own), usual, own)
