"""The rows and columns of the files that do not reach the merged table."""

from typing import Any

from idres.merging.plan import Plan
from idres.recipe import Policy
from idres.store.files import StoredFile


def noted_rows(file: StoredFile, *, skipped: bool) -> list[dict[str, Any]]:
    """The rows that were skipped, or else those that were kept in doubt or by choice."""
    return [
        {
            "source": file.source,
            "file": file.file_name,
            "row": row,
            "reason": note.reason,
            "text": note.text,
        }
        for note in file.row_notes
        if note.skipped == skipped
        for row in note.rows
    ]


def left_out_columns(plan: Plan) -> list[dict[str, str]]:
    reasons = {
        (one.file.source, one.column.name): "one person has several values"
        if one.needs_reducer
        else "its policy is IGNORE"
        for one in plan.inputs
        if one.policy == Policy.IGNORE
    }
    return [
        {"source": file.source, "file": file.file_name, "column": column.name, "reason": reason}
        for file in plan.files
        for column in file.layout.columns
        if (
            reason := "a government id"
            if column.hashed
            else reasons.get((file.source, column.name))
        )
    ]
