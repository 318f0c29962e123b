"""What to know about a source's `rows`, `keep` and `by`."""

from collections.abc import Iterator

from idres.base import sql
from idres.base.errors import IdresError
from idres.merging.plan import Plan
from idres.recipe import Recipe, Reducer
from idres.records.filtering import Headed


def remarks(con: sql.Connection, recipe: Recipe, plan: Plan) -> Iterator[str]:
    for file in plan.files:
        source, columns = recipe.source(file.source), Headed(file.file_name, file.layout)
        try:
            columns.verify(source)
        except IdresError as error:
            yield f"{error} That setting is not applied."
            continue
        steps = source.keep or ()
        for condition in filter(None, (source.rows, *(step.where for step in steps))):
            yield from columns.remarks(con, file.cells, condition)
        for word, header in (step.order for step in steps if step.where is None):
            dates = word in ("newest", "oldest")
            yield from columns.unreadable(con, file.cells, columns.column(header), dates=dates)


def latest_by(recipe: Recipe, plan: Plan) -> list[str]:
    """For each column that is set to LATEST, what it goes by."""
    return [
        f"{one.file.file_name}: the latest {one.column.name} goes by "
        + ", then ".join([*(column.name for column in one.dates), "the last row"])
        + "."
        for one in plan.inputs
        if recipe.source(one.file.source).column(one.column.name).reduce == Reducer.LATEST
    ]
