"""Reconcile people across HR systems. These names are the public API; the modules are not."""

from idres.api import (
    Comparison,
    Result,
    SpotCheck,
    answer,
    compare,
    decide,
    erase,
    explain,
    findings,
    inspect,
    lookup,
    mark,
    note,
    questions,
    resolve,
    spot_check,
    undo,
)
from idres.base.errors import IdresError

__all__ = [
    "Comparison",
    "IdresError",
    "Result",
    "SpotCheck",
    "answer",
    "compare",
    "decide",
    "erase",
    "explain",
    "findings",
    "inspect",
    "lookup",
    "mark",
    "note",
    "questions",
    "resolve",
    "spot_check",
    "undo",
]
