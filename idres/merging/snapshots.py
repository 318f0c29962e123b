"""Two files that look like exports of one system at two dates. The newer one's values should win."""

from itertools import combinations

from idres.merging.plan import Plan
from idres.recipe import Policy, Recipe

_FEWEST_COLUMNS = 4
_ALIKE = 0.7


def alike(plan: Plan) -> list[tuple[str, str]]:
    """Pairs of sources with nearly the same columns."""
    keys = {
        file.source: {o.key for o in plan.outputs if any(one.file is file for one in o.inputs)}
        for file in plan.files
    }
    return [
        (a, b)
        for a, b in combinations(keys, 2)
        if len(keys[a] & keys[b]) >= max(_FEWEST_COLUMNS, _ALIKE * max(len(keys[a]), len(keys[b])))
    ]


def undecided(recipe: Recipe, plan: Plan) -> list[tuple[str, str]]:
    """Such pairs, of which neither has been told to overwrite."""
    told = {
        s.name
        for s in recipe.sources
        if any(c.policy == Policy.OVERWRITE for c in s.columns.values())
    }
    return [pair for pair in alike(plan) if told.isdisjoint(pair)]


def with_policy(
    recipe: Recipe, source: str, policy: Policy, *, spare_ignored: bool = False
) -> Recipe:
    """One policy for all of a source's columns."""
    for name, column in recipe.source(source).columns.items():
        if not (spare_ignored and column.policy == Policy.IGNORE):
            recipe = recipe.with_column(source, name, policy=policy)
    return recipe
