"""Learn from these files how often each level occurs, moving from the starting rates as evidence grows."""

from collections.abc import Sequence

import numpy as np

from idres import sql
from idres.matching.levels import Rarity, Signal
from idres.matching.model import Model, Rates
from idres.matching.population import Population, columns_read_by, compared

_RECORDS = 6_000  # sampled to pair strangers
_NEIGHBOURS = 3
_PAIRS_PER_KEY = 2_000
_FEWEST_PAIRS = 30
_PRIOR_PAIRS = 30  # the starting rates count for this many pairs

_PLACE = ("postcode", "city", "region", "street")
_NAME = ("surname", "given", "initial")
# Pairs that are nearly all one person, and the signals that their choice makes no fair sample of.
_LIKELY = (
    (("givens", "surnames"), _NAME),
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


def train(people: Population, signals: Sequence[Signal], within_sources: bool) -> Model:
    """`within_sources` is for a single file, whose likely pairs can only be its own rows."""
    model = _with_u(people, signals)
    counts = _likely_pairs(people, signals, within_sources)
    seen = [signal for signal in signals if sum(counts[signal.name]) > 0]
    if not seen or max(sum(found) for found in counts.values()) < _FEWEST_PAIRS:
        return model
    from idres.matching.splink_model import estimate_m  # slow to import, and often not needed

    learned = dict(model.learned)
    for signal, m in zip(seen, estimate_m(people.con, model, seen).values(), strict=True):
        start, found = model.rates(signal), np.array(counts[signal.name])
        trained = np.where(found > 0, m, 0) * found.sum()
        blended = (trained + _PRIOR_PAIRS * np.array(start.m)) / (found.sum() + _PRIOR_PAIRS)
        # A level that the sample never showed is rare, not impossible.
        floor = np.array(start.m) / 20
        learned[signal.label] = Rates(np.maximum(blended, floor).round(8).tolist(), start.u)
    return Model(learned)


def _records_as_profiles(people: Population, signals: Sequence[Signal], pairs: str) -> None:
    columns = [
        "1::BIGINT << source AS sources"
        if name == "sources"
        else name
        if name in people.present or name == "usual_name"
        else f"NULL::VARCHAR[] AS {name}"
        for name in columns_read_by(signals)
    ]
    people.con.execute(
        f"""CREATE OR REPLACE TABLE sampled AS SELECT n AS id, {", ".join(columns)} FROM records
            WHERE n IN (SELECT a FROM {pairs} UNION SELECT b FROM {pairs})"""
    )


def _level_counts(
    con: sql.Connection, table: str, signals: Sequence[Signal]
) -> dict[str, list[int]]:
    found = sql.arrays(con, f"SELECT {', '.join(signal.column for signal in signals)} FROM {table}")
    return {
        signal.name: np.bincount(levels[levels >= 0], minlength=len(signal.levels))[::-1].tolist()
        for signal, levels in zip(signals, found, strict=True)
    }


def _with_u(people: Population, signals: Sequence[Signal]) -> Model:
    con = people.con
    chosen = np.random.default_rng(0).permutation(np.flatnonzero(people.counted))[:_RECORDS]
    gaps = range(1, _NEIGHBOURS + 1)
    a = np.concatenate([chosen[:-gap] for gap in gaps])
    b = np.concatenate([chosen[gap:] for gap in gaps])
    strangers = people.group[a] != people.group[b]
    # In a small file, two rows picked at random are often one person.
    named = [f"{s.column} <= 0" for s in signals if s.name in ("surname", "given")] or ["true"]
    with sql.registered(con, strangers={"a": a[strangers], "b": b[strangers]}):
        _records_as_profiles(people, signals, "strangers")
        pairs = f"(FROM {compared('strangers', 'sampled', signals)} WHERE {' OR '.join(named)})"
        counts = _level_counts(con, pairs, signals)
    learned = {}
    for signal in signals:
        start, found = np.array([level.u for level in signal.levels]), np.array(counts[signal.name])
        usual = start[0]
        if signal.uses_rarity:
            usual = sql.scalar(con, f"SELECT avg({signal.feature}_share) FROM records") or usual
        # Where values are commoner than the starting rates assume, so are their near misses.
        start *= [usual / start[0] if level.rarity != Rarity.NONE else 1 for level in signal.levels]
        u = (found + 2) / (found.sum() + 2 / start)
        if signal.uses_rarity:
            u[0] = usual
        rates = Rates([level.m for level in signal.levels], [float(f"{rate:.5g}") for rate in u])
        learned[signal.label] = rates
    return Model(learned)


def _likely_pairs(
    people: Population, signals: Sequence[Signal], within_sources: bool
) -> dict[str, list[int]]:
    """Make the table `training`, and count its levels."""
    con = people.con
    usable = [(key, spent) for key, spent in _LIKELY if people.present.issuperset(key)]
    if not usable:
        return {signal.name: [0] for signal in signals}
    step = max(people.size // (10 * _PAIRS_PER_KEY), 1)
    con.execute(
        "CREATE OR REPLACE TABLE likely AS "
        + " UNION ALL ".join(
            _pairs_sharing(key, number, step, within_sources)
            for number, (key, _) in enumerate(usable)
        )
    )
    _records_as_profiles(people, signals, "likely")

    def level(signal: Signal) -> str:
        spent = [str(number) for number, (_, names) in enumerate(usable) if signal.name in names]
        return f"CASE WHEN rule IN ({', '.join(spent) or '-1'}) THEN -1 ELSE {signal.column} END"

    levels = ", ".join(f"{level(signal)} AS {signal.column}" for signal in signals)
    con.execute(
        f"""CREATE OR REPLACE TABLE training AS
            SELECT row_number() OVER (ORDER BY rule, a, b) AS pair, {levels}
            FROM {compared("likely", "sampled", signals)}"""
    )
    return _level_counts(con, "training", signals)


def _pairs_sharing(key: Sequence[str], rule: int, step: int, within: bool) -> str:
    values = [f"{name}[1]" for name in key]
    held = " AND ".join(f"{name} IS NOT NULL" for name in key)
    by_rarity = [f"{name}_share" for name in key if name in ("givens", "surnames", "dobs")]
    # Namesakes are fewest among rare names, and a source that repeats a key shows that it has them.
    rare = " * ".join(by_rarity) if "surnames" in key else "0"
    alone = (
        "count(*) OVER (PARTITION BY key) <= 8"
        if within
        else ("max(repeats) OVER (PARTITION BY key) = 1")
    )
    return f"""(WITH keyed AS MATERIALIZED (
            FROM (SELECT n, source, hash({", ".join(values)}) AS key, {rare} AS rarity,
                         count(*) OVER (PARTITION BY key, source) AS repeats
                  FROM records WHERE {held} AND key % {step} = 0)
            QUALIFY {alone})
        SELECT l.n AS a, r.n AS b, {rule} AS rule FROM keyed l JOIN keyed r USING (key)
        WHERE l.n < r.n ORDER BY l.rarity, hash(l.n, r.n) LIMIT {_PAIRS_PER_KEY})"""
