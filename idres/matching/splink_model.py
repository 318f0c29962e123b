"""Splink: it trains the model's rates, and compares and weighs the candidate pairs.

No other module imports it.
"""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from splink import DuckDBAPI, Linker

from idres import sql
from idres.matching.levels import Signal
from idres.matching.model import Model

_ITERATIONS = 4


def estimate_m(
    con: sql.Connection, model: Model, signals: Sequence[Signal]
) -> dict[str, list[float]]:
    """Run expectation maximisation over `training`: a row a pair, with each signal's level."""
    # Splink trains on records, so each pair becomes two that only block with each other.
    con.execute(
        """CREATE OR REPLACE TABLE training_sides AS
           SELECT 2 * pair + side AS id, * FROM training, range(2) sides(side)"""
    )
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
    linker = _linker(con, "training_sides", comparisons, prior=0.8)
    linker.training.estimate_parameters_using_expectation_maximisation(
        "l.pair = r.pair", estimate_without_term_frequencies=True
    )
    trained = linker.misc.save_model_to_json()["comparisons"]
    linker.table_management.delete_tables_created_by_splink_from_db()
    return {
        signal.name: [level.get("m_probability", 0.0) for level in found["comparison_levels"][1:]]
        for signal, found in zip(signals, trained, strict=True)
    }


class Scorer:
    """Weighs pairs of rows of the table `profiles`, whose contents may change between calls."""

    def __init__(self, con: sql.Connection, model: Model, signals: Sequence[Signal]) -> None:
        self._con = con
        self._api = DuckDBAPI(con)
        comparisons = [
            _comparison(signal, model, signal.null_sql, [level.sql for level in signal.levels])
            for signal in signals
        ]
        self._linker = _linker(con, "profiles", comparisons, prior=0.5, api=self._api)

    def compare(self, pairs: str, lowest_weight: float | None, select: str) -> None:
        """Run `select`, a statement that reads {scored}: the pairs with their levels and weight."""
        self._con.execute(
            f"""CREATE OR REPLACE TABLE blocked AS
                SELECT '0' AS match_key, a AS join_key_l, b AS join_key_r FROM {pairs}"""
        )
        tables = self._linker.table_management
        tables.register_blocked_pairs_for_predict(self._api.register("blocked"))
        scored = self._linker.inference.predict(
            threshold_match_weight=lowest_weight, warning_mode="never"
        )
        self._con.execute(select.replace("{scored}", scored.physical_name))
        tables.invalidate_cache()


def _comparison(
    signal: Signal, model: Model, null_sql: str, conditions: Sequence[str], name: str = ""
) -> dict[str, Any]:
    rates = model.rates(signal)
    levels = [
        {
            "sql_condition": condition,
            "label_for_charts": level.name,
            "m_probability": m,
            "u_probability": u,
        }
        for level, condition, m, u in zip(
            signal.levels, [*conditions[:-1], "ELSE"], rates.m, rates.u, strict=True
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
        # At one half, Splink's match weight is the plain log2 likelihood ratio.
        "probability_two_random_records_match": prior,
        "comparisons": comparisons,
        "max_iterations": _ITERATIONS,
        "em_convergence": 0.005,
    }
    frame = (api or DuckDBAPI(con)).register(table)
    return Linker(frame, settings, log_level=logging.ERROR, validate_settings=False)
