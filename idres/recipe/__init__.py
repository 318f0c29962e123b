"""Every setting of a run, typed and validated, and its TOML form."""

from idres.recipe.parsing import default_recipe, parse_recipe
from idres.recipe.settings import (
    MAX_SOURCES,
    OTHER_PASS_NAMES,
    PASSES,
    SCORECARD_PARTS,
    SCORED,
    VERSION,
    ColumnSettings,
    DateOrder,
    Matching,
    Method,
    Policy,
    Reading,
    Recipe,
    Reducer,
    Rule,
    Source,
    Unmatched,
)

__all__ = [
    "MAX_SOURCES",
    "OTHER_PASS_NAMES",
    "PASSES",
    "SCORECARD_PARTS",
    "SCORED",
    "VERSION",
    "ColumnSettings",
    "DateOrder",
    "Matching",
    "Method",
    "Policy",
    "Reading",
    "Recipe",
    "Reducer",
    "Rule",
    "Source",
    "Unmatched",
    "default_recipe",
    "parse_recipe",
]
