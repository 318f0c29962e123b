"""The learned rates, and the SQL that turns levels into weights and words."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from idres import sql
from idres.matching.levels import Level, Rarity, Says, Signal
from idres.matching.signals import BY_NAME
from idres.normalise.govids import HIDDEN
from idres.normalise.records import TAG
from idres.recipe import Matching, Method

# A disagreement that this share of true pairs show is a habit of the files, not a contradiction.
_HABIT = 0.015
SIGNAL_TYPE = (
    "STRUCT(label VARCHAR, verdict VARCHAR, words VARCHAR, weight FLOAT, a VARCHAR, b VARCHAR)[]"
)

_FORMAL_R = "list_min(list_intersect(formals_l, givens_r))"
_FORMAL_L = "list_min(list_intersect(formals_r, givens_l))"
# The nickname tables list some pairs both ways round. The longer name is then the formal one.
_LEFT_IS_SHORT = f"coalesce(length({_FORMAL_R}), 0) > coalesce(length({_FORMAL_L}), 0)"
_WORDS = {
    "{left}": "{0}_l[1]",
    "{right}": "{0}_r[1]",
    "{short}": f"CASE WHEN {_LEFT_IS_SHORT} THEN givens_l[1] ELSE givens_r[1] END",
    "{formal}": f"CASE WHEN {_LEFT_IS_SHORT} THEN {_FORMAL_R} ELSE {_FORMAL_L} END",
}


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

    def weight(self, signal: Signal) -> str:
        """Splink's weight for the level, in bits, adjusted for how common the value is."""
        rates = self.rates(signal)
        shares = f"({signal.feature}_share_l, {signal.feature}_share_r)"

        def of(level: Level, m: float, u: float) -> str:
            bits = math.log2(m / u)
            share = ("least" if level.rarity == Rarity.RARER else "greatest") + shares
            if level.says == Says.CONTRADICTS:
                return f"{min(bits, -2):.4f}"
            if level.rarity == Rarity.NONE:
                return f"{bits:.4f}"
            if level.rarity == Rarity.EXACT:
                return f"greatest(log2({m:.6g} / {share}), 0)"
            # A variant of a value can never say more than the value itself.
            return f"greatest(log2({min(m / u * rates.u[0], 0.5):.6g} / {share}), 0)"

        weights = [of(*found) for found in zip(signal.levels, rates.m, rates.u, strict=True)]
        return f"least(greatest({signal.pick(weights)}, {-signal.limit}), {signal.limit})::FLOAT"

    def contradicts(self, signal: Signal) -> str:
        if signal.name == "dob" and self.rates(signal).m[-1] > _HABIT:
            return "false"
        return signal.when(Says.CONTRADICTS)


def kin_weight(signal: Signal, signals: Sequence[Signal]) -> str:
    """The signal's weight against 'these two are relatives', given its usual `weight_<name>`."""
    usual = f"least(greatest(weight_{signal.name}, {signal.kin[0]}), {signal.kin[1]})"
    if signal.name == "dob" and BY_NAME["given"] in signals:
        # Relatives who share a birth date are twins, and twins do not share a first name.
        usual = f"CASE WHEN {BY_NAME['given'].when(Says.AGREES)} THEN weight_dob ELSE {usual} END"
    if all(level.kin is None for level in signal.levels):
        return usual
    return signal.pick([usual if level.kin is None else str(level.kin) for level in signal.levels])


def points(signal: Signal, settings: Matching) -> str:
    """What the signal's level earns on the scorecard."""
    worth = settings.scorecard.get(signal.part, 0.0)
    return f"({signal.pick([f'{worth * level.credit:.6f}' for level in signal.levels])})::DOUBLE"


def scorecard(signals: Sequence[Signal], settings: Matching) -> str:
    """Where two signals feed one part, such as postcode and city, the better one counts."""
    parts = {signal.part for signal in signals} - {""}
    best = (
        f"greatest({', '.join(points(s, settings) for s in signals if s.part == part)})"
        for part in sorted(parts)
    )
    return f"round({' + '.join(best) or '0'}, 6)::DOUBLE"


def explanation(signals: Sequence[Signal], model: Model, settings: Matching) -> str:
    """SQL for a pair's signals, over its levels and both profiles' columns."""

    def told(signal: Signal) -> str:
        weight = model.weight(signal)
        if settings.method == Method.SCORECARD:
            weight = points(signal, settings)
            for other in signals:
                if other.part == signal.part and other is not signal:
                    weight = (
                        f"CASE WHEN {points(other, settings)} > {weight} THEN 0 ELSE {weight} END"
                    )
        verdict = signal.pick([sql.literal(level.verdict) for level in signal.levels], "NULL")
        words = signal.pick([_words(signal, level) for level in signal.levels], "NULL")
        return (
            f"CASE WHEN {signal.column} >= 0 THEN {{'label': {sql.literal(signal.label)}, "
            f"'verdict': {verdict}, 'words': {words}, 'weight': {weight}, "
            f"'a': {_shown(signal, 'l')}, 'b': {_shown(signal, 'r')}}} END"
        )

    every = ", ".join(map(told, signals))
    return f"list_filter([{every}]::{SIGNAL_TYPE}, lambda s: s IS NOT NULL)"


def _words(signal: Signal, level: Level) -> str:
    words = sql.literal(level.words.replace("{label}", signal.label))
    for mark, value in _WORDS.items():
        if mark in level.words:
            name = value.format(signal.feature)
            words = f"replace({words}, '{mark}', capitalised({name}))"
    return words


def _shown(signal: Signal, side: str) -> str:
    if signal.name == "gov_id":
        return sql.literal(HIDDEN)
    values = f"{signal.feature}_{side}"
    if signal.name == "id":
        values = f"list_transform({values}, lambda v: split_part(v, '{TAG}', 2))"
    joined = f"list_reduce({values}, lambda x, y: x || ', ' || y)"
    return f"replace({joined}, '|', ' ')" if signal.name == "assignment" else joined
