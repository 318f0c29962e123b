"""Splink: it trains the model's rates, and weighs the candidate pairs.

It is given each pair's levels and not its values. It works on records, so a pair becomes two that
have the same levels and block only with each other. No other module imports it.
"""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from splink import DuckDBAPI, Linker

from idres.base import sql
from idres.base.arrays import numbered
from idres.base.sql import Floats
from idres.fields.kit.levels import Levels, Signal
from idres.matching.model import Model

_PAIRED = "l.pair = r.pair"


def estimate_m(
    con: sql.Connection, model: Model, signals: Sequence[Signal], levels: Levels, prior: float
) -> tuple[list[list[float]], float]:
    """One step of expectation maximisation: each signal's m, and the share of pairs that match.

    Left to iterate on clean files, Splink drives these to 0 or 1, which its own SQL cannot hold.
    """
    linker = _linker(con, model, signals, levels, prior)
    session = linker.training.estimate_parameters_using_expectation_maximisation(
        _PAIRED, estimate_without_term_frequencies=True
    )
    trained = linker.misc.save_model_to_json()["comparisons"]
    linker.table_management.delete_tables_created_by_splink_from_db()  # type: ignore[no-untyped-call]
    rates = [
        [level.get("m_probability", 0.0) for level in found["comparison_levels"][1:]]
        for found in trained
    ]
    return rates, session.core_model_settings.probability_two_random_records_match


def match_weights(
    con: sql.Connection, model: Model, signals: Sequence[Signal], levels: Levels
) -> Floats:
    """Each pair's weight in bits. Pairs that have all the same levels are weighed once."""
    kind, first = numbered(*levels.values())
    # At a prior of one half, Splink's match weight is the plain log2 likelihood ratio.
    linker = _linker(con, model, signals, {n: found[first] for n, found in levels.items()}, 0.5)
    scored = linker.inference.predict(warning_mode="never")
    (weights,) = sql.arrays(con, f"SELECT match_weight FROM {scored.physical_name} ORDER BY id_l")
    linker.table_management.delete_tables_created_by_splink_from_db()  # type: ignore[no-untyped-call]
    return weights[kind]


def _comparison(signal: Signal, model: Model) -> dict[str, Any]:
    def condition(number: int) -> str:
        return f"level_{signal.name}_l = {number} AND level_{signal.name}_r = {number}"

    rates = model.rates(signal)
    levels = [
        {
            "sql_condition": condition(number) if number else "ELSE",
            "label_for_charts": level.name,
            "m_probability": m,
            "u_probability": u,
        }
        for (number, level), m, u in zip(signal.numbered(), rates.m, rates.u, strict=True)
    ]
    silent = {"sql_condition": condition(-1), "label_for_charts": "silent", "is_null_level": True}
    return {"output_column_name": signal.name, "comparison_levels": [silent, *levels]}


def _linker(
    con: sql.Connection, model: Model, signals: Sequence[Signal], levels: Levels, prior: float
) -> Linker:
    sides = {f"level_{signal.name}": np.repeat(levels[signal.name], 2) for signal in signals}
    numbers = np.arange(2 * len(levels[signals[0].name]))
    con.register("paired", pa.table({"id": numbers, "pair": numbers // 2} | sides))
    settings = {
        "link_type": "dedupe_only",
        "unique_id_column_name": "id",
        "probability_two_random_records_match": prior,
        "blocking_rules_to_generate_predictions": [_PAIRED],
        "comparisons": [_comparison(signal, model) for signal in signals],
        "retain_matching_columns": False,
        "max_iterations": 1,
    }
    frame = DuckDBAPI(con).register("paired")
    return Linker(frame, settings, log_level=logging.ERROR, validate_settings=False)
