"""The Compare page's parts."""

import streamlit as st

from idres.export import comparison, downloads
from idres.merging.plan import for_files
from idres.reports import compare
from idres.reports.compare import FileComparison
from idres.reports.queue import PAGE
from idres.ui import charts, markup, policies_page, session
from idres.ui.frame import PAGES
from idres.ui.markup import counted, plain
from idres.ui.preparing import offer
from idres.workspace import Workspace

_HEADINGS = {
    "master_id": "Id",
    "name": "Name",
    "external_id": "Id in the file",
    "source_row": "Row",
    "note": "Note",
}


def choose(workspace: Workspace) -> FileComparison | None:
    labels = {side.file_id: side.label for side in workspace.read(compare.sides)}
    if len(labels) < 2:
        st.info(
            "Comparing takes two files. Add another, or replace this one with a newer export and match again."
        )
        return None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        old = _side("First (or older)", labels)
        new = _side(
            "Second (or newer)",
            {file_id: label for file_id, label in labels.items() if file_id != old},
        )
        moves = st.session_state.get(f"movers-{old}-{new}")
        moves = None if moves is None else tuple(moves)

        for label, name in (
            ("Workbook", comparison.WORKBOOK),
            ("CSV files", downloads.COMPARISON_ZIP),
        ):
            offer(workspace, label, name, downloads.of_comparison, name, old, new, moves)
    return session.cached(workspace, compare.compare, old, new, moves, PAGE)


def _side(label: str, labels: dict[int, str]) -> int:
    """Remembered under a key of its own, as a widget forgets when its page is left."""
    st.session_state[label] = (
        kept if (kept := st.session_state.get(f"kept {label}")) in labels else next(iter(labels))
    )

    def keep() -> None:
        st.session_state[f"kept {label}"] = st.session_state[label]

    return st.selectbox(
        label, list(labels), format_func=labels.__getitem__, key=label, on_change=keep
    )


def bridge(workspace: Workspace, found: FileComparison) -> None:
    left, right = st.columns([3, 2], gap="large")
    left.altair_chart(charts.bridge(found.steps()), width="stretch")
    with right:
        policies_page.offer_totals(workspace, for_files(workspace.recipe(), [found.old, found.new]))
        if found.snapshots or found.mover_fields:
            key = f"movers-{found.old.file_id}-{found.new.file_id}"
            label = f"**{counted(found.movers, 'mover')}**, with a change in:"
            st.multiselect(label, found.fields, found.mover_fields, key=key)
        if found.snapshots and (signs := found.signs()):
            with st.popover(f"If this is a migration: {counted(len(signs), 'thing')} to check"):
                st.markdown("\n".join(f"- {plain(sign)}" for sign in signs))


def lists(workspace: Workspace, found: FileComparison) -> None:
    counts = found.bridge
    sizes = {
        "only_in_old": counts.leavers,
        "only_in_new": counts.joiners,
        "awaiting_review": counts.awaiting_old + counts.awaiting_new,
        "changes": sum(count["people"] for count in found.change_counts),
        "crosswalk": counts.end - counts.joiners - counts.awaiting_new,
    }
    tabs = st.tabs([f"{plain(found.titles()[name])} ({size:,})" for name, size in sizes.items()])
    for tab, (name, size) in zip(tabs, sizes.items(), strict=True):
        with tab:
            if not size:
                st.caption("None.")
                continue
            for column, total in found.sums.get(name, {}).items():
                st.markdown(f"Their {plain(column)} add up to **{total.normalize():,f}**.")
            if name == "awaiting_review":
                st.page_link(
                    PAGES["Results"],
                    label="These may be in both files. Answer their questions",
                    icon=":material/arrow_forward:",
                )
            if "note" in found.tables[name].column_names:
                _with_notes(workspace, found, name)
            else:
                st.dataframe(
                    markup.headed(found.tables[name]),
                    hide_index=True,
                    height=260,
                    row_height=28,
                    placeholder="",
                )
            if size > PAGE:
                st.caption(markup.showing(PAGE, "row"))
            if name == "changes":
                st.altair_chart(charts.changes(found.change_counts), width="stretch")


def _with_notes(workspace: Workspace, found: FileComparison, name: str) -> None:
    table = found.tables[name]
    people = [int(master_id[1:]) for master_id in table["master_id"].to_pylist()]
    key = f"notes-{name}-{found.old.file_id}-{found.new.file_id}-{hash(tuple(people))}"

    def note() -> None:
        workspace.note(
            found.key, {people[row]: typed or "" for row, _, typed in session.new_edits(key)}
        )

    first = [
        "name",
        "external_id",
        *(["source_file"] if name == "awaiting_review" else []),
        *found.totals,
        "note",
        "nearest_candidate",
        "nearest_confidence",
    ]
    order = [
        column
        for column in dict.fromkeys([*first, *table.column_names])
        if column in table.column_names
    ]
    config = st.column_config
    st.data_editor(
        table.to_pandas().round({"nearest_confidence": 2}),
        column_order=order,
        column_config={
            **_HEADINGS,
            "note": config.TextColumn(_HEADINGS["note"], width="medium"),
            "source_file": "File",
            "nearest_candidate": "Nearest in the other file",
            "nearest_confidence": config.NumberColumn("How likely", format="percent"),
            "hired_before_old_file": "Hired before the first file",
        },
        disabled=[column for column in order if column != "note"],
        hide_index=True,
        height=260,
        row_height=28,
        placeholder="",
        **session.editing(key, note),
    )
