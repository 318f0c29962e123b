"""Values that disagree, duplicates to fix, and rows that are held."""

from functools import partial

import pandas as pd
import streamlit as st

from idres.reports import masking, queue
from idres.ui import markup, session
from idres.ui.frame import PAGES
from idres.ui.markup import counted
from idres.workspace import Workspace, master_id


def values(workspace: Workspace) -> None:
    counts = {
        key: (name, n) for key, name, n in session.cached(workspace, queue.value_conflict_counts)
    }
    if not counts:
        st.success("The files agree on every value, apart from case and format.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        labels = {f"{name} ({n:,})": key for key, (name, n) in counts.items()}
        kept = st.session_state.get("conflict_column")
        at = list(counts).index(kept) if kept in counts else 0
        key = st.session_state["conflict_column"] = labels[
            st.selectbox("Column where the files disagree", list(labels), at, width=300)
        ]
        st.page_link(
            PAGES["Policies"],
            label="Settle them all with a policy",
            icon=":material/arrow_forward:",
        )
    found = session.cached(workspace, queue.value_conflicts, key)
    mask = workspace.read(masking.of_result).get(key, str)
    shown = pd.DataFrame(
        {"Id": master_id(row["person"]), "Name": row["display_name"]}
        | {
            f"In {source}": value and mask(value)
            for source, value in zip(row["sources"], row["values"], strict=True)
        }
        | {"The policy chose": mask(row["chosen"])}
        for row in found
    )
    left, right = st.columns([3, 1])
    rows = left.dataframe(
        shown,
        hide_index=True,
        height=290,
        row_height=28,
        placeholder="",
        on_select="rerun",
        selection_mode="single-row",
        key=f"values-{key}-{counts[key][1]}",
    )["selection"]["rows"]
    with right:
        if not rows:
            st.caption("Tick a row to pick or type the right value for that person.")
        for row in rows:
            choices = list(dict.fromkeys(value for value in found[row]["values"] if value))
            value_picker(workspace, found[row]["person"], key, choices)


def value_picker(workspace: Workspace, person: int, column_key: str, choices: list[str]) -> None:
    mask = workspace.read(masking.of_result).get(column_key, str)
    with st.form(f"pick-{person}-{column_key}", border=False, clear_on_submit=True):
        picked = st.selectbox("Pick a value", choices, format_func=mask) if choices else None
        typed = st.text_input("Or type one").strip()
        if st.form_submit_button("Use this value") and (value := typed or picked):
            pick = partial(workspace.pick, person, column_key, value)
            session.act(pick, "Saved. It outranks the policies.")


def duplicates(workspace: Workspace) -> None:
    found = session.cached(workspace, queue.duplicates)
    if not found.num_rows:
        st.success("No file holds a person twice.")
        return
    st.caption(
        "These systems hold one person under two records. They are merged here; fix them at the source. "
        "If a pair is two people, detach one on the People page."
    )
    st.dataframe(markup.headed(found), hide_index=True, height=330, row_height=28, placeholder="")
    st.caption(markup.showing(found.num_rows, "duplicate"))


def held(workspace: Workspace) -> None:
    found = session.cached(workspace, queue.held)
    st.caption("These match nobody in the anchor, so they are held out of the merged table.")
    rows = st.dataframe(
        markup.headed(found.drop_columns("record_id")),
        hide_index=True,
        height=290,
        row_height=28,
        on_select="rerun",
        key=f"held-{hash(tuple(found['record_id'].to_pylist()))}",
    )["selection"]["rows"]

    keep = partial(workspace.keep, [found["record_id"][row].as_py() for row in rows])
    label = f"Add {counted(len(rows), 'new person', 'new people')}"
    st.button(label, disabled=not rows, on_click=session.attempt, args=(keep,))
