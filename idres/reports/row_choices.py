"""What to know about a source's `rows`, `keep` and `by`."""

from collections.abc import Iterator, Sequence

from idres.base import sql
from idres.base.errors import IdresError
from idres.merging.plan import Input, Plan
from idres.merging.values import rows_of
from idres.recipe import Policy, Recipe, Reducer
from idres.records.filtering import Headed, says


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
        yield from _lost_yeses(con, [one for one in plan.inputs if one.file is file])


def _lost_yeses(con: sql.Connection, inputs: Sequence[Input]) -> Iterator[str]:
    """An opt-out, or an enabled account, in a row that did not win."""
    flags = [
        one
        for one in inputs
        if one.winning and not (one.reducer or one.column.is_date or one.column.is_amount)
        if one.policy != Policy.IGNORE and one.column.role.by_header
    ]
    if not flags:
        return
    yeses = {one.column.cell: says(one.column.cell, "yes") for one in flags}
    lost = ", ".join(
        f"bool_or({yes}) AND NOT bool_or(wins AND coalesce({yes}, false))" for yes in yeses.values()
    )
    counts = sql.rows(
        con,
        f"""SELECT count_if(COLUMNS(*)) FROM (
                SELECT {lost} FROM (
                    SELECT *, row_number() OVER (PARTITION BY person ORDER BY {flags[0].winning}) = 1 AS wins
                    FROM {rows_of(flags[0].file)} QUALIFY count(*) OVER (PARTITION BY person) > 1)
                GROUP BY person)""",
    )[0]
    for one, count in zip(flags, counts, strict=True):
        if count:
            yield (
                f"{one.file.file_name}: {count:,} person(s) have a yes in {one.column.name} that their "
                "winning row lacks. To keep it, set that column to ANY."
            )


def in_words(recipe: Recipe) -> Iterator[str]:
    for source in recipe.ordered:
        if source.rows and source.rows.clauses:
            yield f"{source.name}: only the rows where {source.rows} are used."
        if source.keep:
            yield f"{source.name}: of a person's rows, {', then '.join(map(str, source.keep))} wins."


def latest_by(recipe: Recipe, plan: Plan) -> list[str]:
    """For each column that is set to LATEST, what it goes by."""
    return [
        f"{one.file.file_name}: the latest {one.column.name} goes by "
        + ", then ".join([*(column.name for column in one.dates), "the last row"])
        + "."
        for one in plan.inputs
        if recipe.source(one.file.source).column(one.column.name).reduce == Reducer.LATEST
    ]
