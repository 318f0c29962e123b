"""Remove every copy of a column's values, once it is marked as a government id."""

from idres import sql
from idres.normalise.govids import HIDDEN
from idres.normalise.layout import Column
from idres.normalise.records import FEATURES, features_from
from idres.normalise.text import compact
from idres.roles import NAME_ROLES, Role


def column(con: sql.Connection, file_id: int, was: Column) -> None:
    """`was` is the column as it was read until now. The next run builds its records again."""
    cleared = [f"{name} = NULL" for name in FEATURES if name in features_from(was.role)]
    if was.role in (Role.EMPLOYEE_ID, Role.FULL_NAME):
        cleared += ["external_id = NULL", "key = 'forgotten:' || record_id"]
    else:  # a digest of a row's cells would give the value away to patient guessing
        cleared += ["key = CASE WHEN key LIKE 'row:%' THEN 'forgotten:' || record_id ELSE key END"]
    if was.role in (*NAME_ROLES, Role.EMAIL, Role.PHONE):
        cleared += ["display_name = NULL", "who = NULL"]
    con.execute(f"UPDATE records SET {', '.join(cleared)} WHERE file_id = ?", [file_id])
    # Stored reasons quote the values of whole people, so any of them may hold one.
    hidden = f"""list_transform(signals, lambda s: struct_update(s,
        a := regexp_replace(s.a, '.*\\d{{4}}.*', '{HIDDEN}'),
        b := regexp_replace(s.b, '.*\\d{{4}}.*', '{HIDDEN}')))"""
    con.execute(f"UPDATE links SET signals = {hidden}; UPDATE questions SET signals = {hidden}")
    con.execute(
        "UPDATE merge_log SET value = ? WHERE kind = 'pick' AND column_key IN (?, ?)",
        [HIDDEN, f"name:{compact(was.name)}", f"{was.role}:{was.kind}"],
    )
