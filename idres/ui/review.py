"""The review queue: one question at a time by keyboard, or many at a time in a table."""

from collections.abc import Sequence

import streamlit as st

from idres.reports import queue
from idres.reports.queue import Candidate, Question
from idres.reports.side_by_side import Record
from idres.ui import markup, session, why
from idres.ui.markup import counted, plain
from idres.workspace import Workspace

_SHOWN = 4  # rival candidates side by side; any others come once these are answered
_STATUSES = ("open", "linked", "rejected", "expired")


def one_at_a_time(workspace: Workspace) -> None:
    skipped: list[int] = st.session_state.setdefault("skipped", [])
    question = workspace.read(queue.next_question, skipped)
    candidates = question.candidates[:_SHOWN] if question else []
    with st.container(horizontal=True, vertical_alignment="center"):
        if question:
            _answers(workspace, question, candidates)
        else:
            st.success("No open questions.")
        made = st.session_state.get("answered", [])
        st.button(
            "Undo",
            shortcut="U",
            disabled=not made,
            on_click=_undo,
            args=(workspace,),
            help="Your last answer here. History can undo any.",
        )
        if question:
            st.caption(
                "= agrees  ·  ≈ close  ·  ≠ differs", width="stretch", text_alignment="right"
            )
    if question:
        _side_by_side(question, candidates)


def _answers(workspace: Workspace, question: Question, candidates: Sequence[Candidate]) -> None:
    # Each button is keyed by its question, so a key pressed twice cannot answer the next one unseen.
    rivals = len(candidates) > 1
    for number, candidate in enumerate(candidates, 1):
        st.button(
            f"Same as candidate {number}" if rivals else "Same person",
            key=f"same-{candidate.question_id}",
            type="primary",
            shortcut=str(number),
            on_click=_answer,
            args=(workspace, [candidate.question_id], True),
        )
    everyone = [candidate.question_id for candidate in candidates]
    st.button(
        "None of these" if rivals else "Different people",
        key=f"different-{everyone[0]}",
        shortcut="N",
        on_click=_answer,
        args=(workspace, everyone, False),
    )
    st.button(
        "Skip", key=f"skip-{everyone[0]}", shortcut="S", on_click=_skip, args=(question.record_id,)
    )


def _side_by_side(question: Question, candidates: Sequence[Candidate]) -> None:
    def where(records: Sequence[Record]) -> tuple[str, str]:
        return ", ".join(
            record.label + " (earlier export)" * (not record.active) for record in records[:6]
        ), ""

    by_field = [{line.field: line for line in candidate.lines} for candidate in candidates]
    fields = {line.field: line.left for candidate in candidates for line in candidate.lines}
    # What only one side knows cannot help to decide, so it comes last.
    ordered = sorted(
        fields,
        key=lambda field: (
            field != "Name" and not any(field in f and f[field].verdict for f in by_field)
        ),
    )
    rows = [
        (
            field,
            [
                (fields[field], ""),
                *((f[field].right, f[field].verdict) if field in f else ("", "") for f in by_field),
            ],
        )
        for field in ordered
    ]
    header = [
        ("Candidate" if len(candidates) == 1 else f"Candidate {number}")
        + (f": {candidate.confidence:.0%} likely" if candidate.confidence is not None else "")
        for number, candidate in enumerate(candidates, 1)
    ]
    reasons = (
        "Why",
        [
            ("", ""),
            *(
                (candidate.reason[:1].upper() + candidate.reason[1:], "")
                for candidate in candidates
            ),
        ],
    )
    found_in = (
        "Found in",
        [where(question.records), *(where(candidate.records) for candidate in candidates)],
    )
    markup.table(["", "This record", *header], [reasons, *rows, found_in])
    with st.expander("How much each signal weighed"):
        for name, candidate in zip(header, candidates, strict=True):
            st.caption(plain(name))
            why.show(candidate.signals, candidate.adjustments)


def many_at_a_time(workspace: Workspace) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        status = st.selectbox("Status", _STATUSES, width=130)
        search = st.text_input("Containing", placeholder="A name, a source or a reason", width=300)
        lowest = st.number_input("At least this likely (%)", 0, 100, 0, 5, width=170)
    found = workspace.read(queue.question_table, status, search, lowest / 100)
    hidden = [
        "question_id",
        *(["decided_by", "decided_at"] if status in ("open", "expired") else []),
    ]
    config = st.column_config
    picked = st.dataframe(
        markup.headed(found.drop_columns(hidden)),
        column_config={
            "Confidence": config.NumberColumn(format="%.0f%%"),
            "Reason": config.TextColumn(width="large"),
        },
        hide_index=True,
        height=290,
        row_height=28,
        on_select="rerun",
        # The rows' ids are in the key, so a tick can never move to another question.
        key=f"questions-{hash(tuple(found['question_id'].to_pylist()))}",
    )
    chosen = [found["question_id"][row].as_py() for row in picked["selection"]["rows"]]
    with st.container(horizontal=True, vertical_alignment="center"):
        for label, same in (
            (("Same person", True), ("Different people", False)) if status == "open" else ()
        ):
            st.button(
                f"{label} ({len(chosen)})",
                disabled=not chosen,
                on_click=_answer,
                args=(workspace, chosen, same),
            )
        st.caption(markup.showing(found.num_rows, "pair"))


def _answer(workspace: Workspace, question_ids: list[int], same: bool) -> None:
    def answer() -> None:
        made = workspace.answer(question_ids, same=same)
        st.session_state.setdefault("answered", []).append(made)

    session.attempt(answer)


def _skip(record_id: int) -> None:
    st.session_state["skipped"] = [
        *(r for r in st.session_state["skipped"] if r != record_id),
        record_id,
    ]


def _undo(workspace: Workspace) -> None:
    if st.session_state.get("answered"):
        made = st.session_state["answered"].pop()
        session.attempt(
            lambda: workspace.undo_all(made),
            f"Undid {counted(len(made), 'answer')}.",
        )
