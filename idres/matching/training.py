"""Learn from these files how often each level occurs, moving from the starting rates as evidence grows."""

from collections.abc import Sequence

import numpy as np

from idres.base import sql
from idres.base.sql import Ints
from idres.fields.kit.levels import Levels, Rarity, Signal, compare
from idres.matching import keys
from idres.matching.model import Model, Rates
from idres.matching.population import Population

_RECORDS = 5_000  # sampled to pair strangers
_NEIGHBOURS = 2
_PAIRS_PER_KEY = 1_500
_FEWEST_PAIRS = 30
_PRIOR_PAIRS = 30  # the starting rates count for this many pairs
_STRANGERS = -1
_STEPS = 2
_LIKELY_SHARE = 0.8  # of the likely pairs, how many are presumed one person at the first step
_LEAST_SHARE = 0.01

_PLACE = ("postcode", "city", "region", "street")
# Pairs that are nearly all one person, and the signals that their choice makes no fair sample of.
_LIKELY = (
    (("givens", "surnames"), ("surname", "given", "initial")),
    (("series_ids",), ("id",)),
    (("gov_ids",), ("gov_id",)),
    (("dobs", "gov_tails"), ("dob", "gov_id")),
    (("dobs", "postcodes"), ("dob", *_PLACE)),
    (("dobs", "cities"), ("dob", *_PLACE)),
    (("dobs", "regions"), ("dob", *_PLACE)),
    (("dobs", "hire_dates"), ("dob", "hire_date")),
    (("emails",), ("email",)),
    (("surnames", "regions"), ("surname", *_PLACE)),
    (("surnames", "departments"), ("surname", "department", "manager")),
)


def train(con: sql.Connection, people: Population) -> Model:
    signals = people.known.signals
    drawn = {_STRANGERS: _strangers(people)} | {
        rule: _likely(people, features)
        for rule, (features, _) in enumerate(_LIKELY)
        if people.has(*features)
    }
    rule = np.concatenate([np.full(len(a), number) for number, (a, _) in drawn.items()])
    a, b = (np.concatenate(side) for side in zip(*drawn.values(), strict=True))
    found = compare(signals, people.pairs(a, b, alone=True))
    # In a small file, two rows picked at random are often one person.
    namesakes = np.logical_and.reduce(
        [found.get(name, 0 * rule) > 0 for name in ("surname", "given")]
    )
    strangers = {
        column: level[(rule == _STRANGERS) & ~namesakes] for column, level in found.items()
    }
    model = Model({signal.label: _with_u(people, signal, strangers) for signal in signals})
    likely = {}
    for signal in signals:
        spent = [number for number, (_, names) in enumerate(_LIKELY) if signal.name in names]
        likely[signal.name] = np.where(np.isin(rule, spent), -1, found[signal.name])[
            rule != _STRANGERS
        ]
    return _with_m(con, model, signals, likely)


def _counts(signal: Signal, found: Levels) -> Ints:
    level = found[signal.name]
    return np.bincount(level[level >= 0], minlength=len(signal.levels))[::-1]


def _with_u(people: Population, signal: Signal, strangers: Levels) -> Rates:
    start, found = np.array([level.u for level in signal.levels]), _counts(signal, strangers)
    usual = start[0]
    if signal.uses_rarity:
        share = people.known.numbers[f"{signal.feature}_share"]
        usual = share.sum(dtype=float) / np.count_nonzero(share)
    # Where values are commoner than the starting rates assume, so are their near misses.
    start *= [usual / start[0] if level.rarity != Rarity.NONE else 1 for level in signal.levels]
    u = (found + 2) / (found.sum() + 2 / start)
    if signal.uses_rarity:
        u[0] = usual
    return Rates(
        [level.m for level in signal.levels], [float(f"{rate:.5g}") for rate in u.clip(max=1)]
    )


def _with_m(con: sql.Connection, model: Model, signals: Sequence[Signal], likely: Levels) -> Model:
    counts = {signal.name: _counts(signal, likely) for signal in signals}
    if max(found.sum() for found in counts.values()) < _FEWEST_PAIRS:
        return model
    from idres.matching.splink_model import estimate_m  # slow to import; a run starts on it early

    seen = [signal for signal in signals if counts[signal.name].any()]
    learned, prior = dict(model.learned), _LIKELY_SHARE
    for _ in range(_STEPS):
        rates, prior = estimate_m(con, Model(learned), seen, likely, prior)
        prior = min(max(prior, _LEAST_SHARE), 1 - _LEAST_SHARE)
        for signal, m in zip(seen, rates, strict=True):
            start, found = model.rates(signal), counts[signal.name]
            trained = np.where(found > 0, m, 0) * found.sum()
            blended = (trained + _PRIOR_PAIRS * np.array(start.m)) / (found.sum() + _PRIOR_PAIRS)
            # A level that the sample never showed is rare, not impossible.
            floor = np.array(start.m) / 20
            learned[signal.label] = Rates(np.maximum(blended, floor).round(8).tolist(), start.u)
    return Model(learned)


def _strangers(people: Population) -> tuple[Ints, Ints]:
    counted = np.flatnonzero(people.counted)
    chosen = np.random.default_rng(0).choice(counted, min(_RECORDS, len(counted)), replace=False)
    gaps = range(1, _NEIGHBOURS + 1)
    a = np.concatenate([chosen[:-gap] for gap in gaps])
    b = np.concatenate([chosen[gap:] for gap in gaps])
    apart = people.group[a] != people.group[b]
    return a[apart], b[apart]


def _likely(people: Population, features: Sequence[str]) -> tuple[Ints, Ints]:
    """Pairs of records that share the features' first values."""
    firsts = [people.known.features[name].first.astype(np.int64) for name in features]
    key = keys.mixed(firsts[0] << 32 | firsts[-1])
    step = max(people.size // (20 * _PAIRS_PER_KEY), 1)
    sampled = np.flatnonzero(
        (firsts[0] >= 0) & (firsts[-1] >= 0) & people.counted & (key % step == 0)
    )
    ids, block, sizes = keys.blocks(sampled, key[sampled])
    a, b = keys.all_pairs(ids[sizes <= 8], block[sizes <= 8])
    if people.source.min() != people.source.max():
        # A key that one source has twice may be two people's.
        twice = key[a[people.source[a] == people.source[b]]]
        a, b = (side[~np.isin(key[a], twice)] for side in (a, b))
    # Namesakes are fewest among rare names.
    rarity = np.ones(len(a))
    for name in {"givens", "surnames"} & set(features):
        rarity *= people.known.numbers[f"{name}_share"][a]
    chosen = np.lexsort((keys.mixed(a << 32 | b), rarity))[:_PAIRS_PER_KEY]
    return a[chosen], b[chosen]
