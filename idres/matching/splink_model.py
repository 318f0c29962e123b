"""Splink: it trains the model's rates, and compares and weighs the candidate pairs.

No other module imports it.
"""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from splink import DuckDBAPI, Linker

from idres import sql
from idres.matching.levels import Levels, Signal
from idres.matching.model import Model
from idres.sql import Floats, Ints

_ITERATIONS = 4


def estimate_m(
    con: sql.Connection, model: Model, signals: Sequence[Signal], levels: Levels
) -> list[list[float]]:
    """Run expectation maximisation over pairs, given by each signal's level. Returns each one's m."""
    # Splink trains on records, so each pair becomes two that only block with each other.
    sides = {signal.column: np.repeat(levels[signal.name], 2) for signal in signals}
    numbers = np.arange(2 * len(levels[signals[0].name]))
    con.register("training", pa.table({"id": numbers, "pair": numbers // 2} | sides))
    comparisons = [
        _comparison(
            signal,
            model,
            f"{signal.column}_l = -1 OR {signal.column}_r = -1",
            [f"{signal.column}_l = {n} AND {signal.column}_r = {n}" for n, _ in signal.numbered()],
            name=f"trained_{signal.name}",
        )
        for signal in signals
    ]
    linker = _linker(con, "training", comparisons, prior=0.8)
    linker.training.estimate_parameters_using_expectation_maximisation(
        "l.pair = r.pair", estimate_without_term_frequencies=True
    )
    trained = linker.misc.save_model_to_json()["comparisons"]
    linker.table_management.delete_tables_created_by_splink_from_db()  # type: ignore[no-untyped-call]
    return [
        [level.get("m_probability", 0.0) for level in found["comparison_levels"][1:]]
        for found in trained
    ]


class Scorer:
    """Compares and weighs pairs of profiles."""

    def __init__(self, con: sql.Connection, model: Model, signals: Sequence[Signal]) -> None:
        self._con = con
        self._api = DuckDBAPI(con)
        self._linker: Linker | None = None
        self._signals = signals
        self._comparisons = [
            _comparison(signal, model, signal.null_sql, [level.sql for level in signal.levels])
            for signal in signals
        ]

    def compare(
        self, profiles: pa.Table, a: Ints, b: Ints, lowest_weight: float | None
    ) -> pa.Table:
        """The pairs that reach `lowest_weight`, with each signal's level."""
        blocked = {"match_key": np.zeros(len(a), np.int8), "join_key_l": a, "join_key_r": b}
        with sql.registered(self._con, profiles=profiles, blocked=blocked):
            # At a prior of one half, Splink's match weight is the plain log2 likelihood ratio.
            linker = self._linker = self._linker or _linker(
                self._con, "profiles", self._comparisons, 0.5, self._api
            )
            linker.table_management.register_blocked_pairs_for_predict(
                self._api.register("blocked")
            )
            scored = linker.inference.predict(
                threshold_match_weight=lowest_weight, warning_mode="never"
            )
            weights = ", ".join(f"mw_{signal.name}" for signal in self._signals)
            a, b, *weighed = sql.arrays(
                self._con, f"SELECT id_l, id_r, {weights} FROM {scored.physical_name}"
            )
            linker.table_management.invalidate_cache()  # type: ignore[no-untyped-call]
        levels = zip(self._signals, self._comparisons, weighed, strict=True)
        return pa.table(
            {"a": a, "b": b} | {signal.column: _level(c, weight) for signal, c, weight in levels}
        )


def _level(comparison: Mapping[str, Any], weight: Floats) -> NDArray[np.int8]:
    """Each level has a weight of its own. Splink gives the level itself only with all the values."""
    levels = comparison["comparison_levels"][:0:-1]
    bits = np.array(
        [0, *(np.log2(level["m_probability"] / level["u_probability"]) for level in levels)]
    )
    order = np.argsort(bits)
    halfway = (bits[order][1:] + bits[order][:-1]) / 2
    found: NDArray[np.int8] = (order[np.searchsorted(halfway, weight)] - 1).astype(np.int8)
    return found


def _comparison(
    signal: Signal, model: Model, null_sql: str, conditions: Sequence[str], name: str = ""
) -> dict[str, Any]:
    rates = model.rates(signal)
    # Shifted by a hair, so that no two levels weigh the same.
    shifted = [m * (1 - 1e-7 * place) for place, m in enumerate(rates.m, 1)]
    levels = [
        {
            "sql_condition": condition,
            "label_for_charts": level.name,
            "m_probability": m,
            "u_probability": u,
        }
        for level, condition, m, u in zip(
            signal.levels, [*conditions[:-1], "ELSE"], shifted, rates.u, strict=True
        )
    ]
    silent = {"sql_condition": null_sql, "label_for_charts": "silent", "is_null_level": True}
    return {"output_column_name": name or signal.name, "comparison_levels": [silent, *levels]}


def _linker(
    con: sql.Connection,
    table: str,
    comparisons: Sequence[Mapping[str, Any]],
    prior: float,
    api: DuckDBAPI | None = None,
) -> Linker:
    settings = {
        "link_type": "dedupe_only",
        "unique_id_column_name": "id",
        "probability_two_random_records_match": prior,
        "comparisons": comparisons,
        "retain_matching_columns": False,
        "retain_intermediate_calculation_columns": True,
        "max_iterations": _ITERATIONS,
        "em_convergence": 0.005,
    }
    frame = (api or DuckDBAPI(con)).register(table)
    return Linker(frame, settings, log_level=logging.ERROR, validate_settings=False)
