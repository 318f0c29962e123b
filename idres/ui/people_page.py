"""One person: their records and values, and merging, detaching and comparing."""

from functools import partial
from typing import Any

import streamlit as st

from idres.reports import masking, merged, side_by_side
from idres.reports.summary import PASS_LABELS
from idres.ui import conflict_tabs, markup, session, why
from idres.ui.markup import plain
from idres.workspace import Workspace, master_id


def find(workspace: Workspace, label: str, key: str, but: int | None = None) -> int | None:
    left, right = st.columns([1, 2])
    wanted = left.text_input(label, placeholder="Any name, email or id", key=key)
    if not wanted.strip():
        return None
    found = [
        row for row in session.cached(workspace, merged.search, wanted) if row["person"] != but
    ]
    if not found:
        right.info("Nobody has that name, email or id.")
        return None
    labels = {
        row["person"]: f"{row['name'] or 'No name'}  ·  {row['master_id']}  ·  {row['records']}"
        for row in found
    }
    heading = (
        f"{len(found)} found" if len(found) < merged.FOUND else f"The first {len(found)} found"
    )
    person: int = right.selectbox(
        heading, list(labels), format_func=labels.__getitem__, key=f"{key}-found"
    )
    return person


def show_records(workspace: Workspace, person: int) -> None:
    own = workspace.read(side_by_side.of_people, [person])
    links = {link["record_id"]: link for link in workspace.read(merged.links, person)}
    for record in own[:30]:
        link = links[record.record_id]
        with st.container(border=True, gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                flags = (
                    " · from an earlier export" * (not record.active)
                    + " · a company, not a person" * record.is_company
                )
                st.markdown(
                    f"**{plain(record.label)}** · {plain(_how(link))}{flags}", width="stretch"
                )
                explained = link["signals"] and st.toggle("Why", key=f"why-{record.record_id}")
                if len(own) > 1 and st.button(
                    "Detach", key=f"detach-{record.record_id}", type="tertiary"
                ):
                    question = f"Make {record.label} a person of its own? History can undo this."
                    detach = partial(workspace.detach, record.record_id)
                    session.confirm(question, "It is someone else", detach)
            st.text(
                "   ·   ".join(
                    f"{name}: {', '.join(found)}" for name, found in record.fields.items() if found
                )
            )
            if explained:
                why.show(link["signals"], link["adjustments"])
    if st.button("Erase this person", type="tertiary", icon=":material/delete_forever:"):
        question = (
            f"Erase {workspace.read(merged.in_words, person)} from every file in this workspace? This "
            "cannot be undone. They return if a later export still has them."
        )
        session.confirm_erasing(question, partial(workspace.erase_person, person))


def _how(link: dict[str, Any]) -> str:
    name = PASS_LABELS.get(link["match_pass"], f"Rule {link['match_pass']}")
    if not link["signals"]:
        return name
    reasons = "; ".join(signal["words"] for signal in link["signals"])
    likely = (
        f" ({min(link['match_confidence'], 0.99):.0%})" if link["match_pass"] == "scored" else ""
    )
    return f"linked to {link['linked_to']}{likely}: {reasons}"


def show_values(workspace: Workspace, person: int) -> None:
    origins = {
        origin.column: origin for origin in session.cached(workspace, merged.origins, person)
    }
    masks = workspace.read(masking.of_result)
    rows = [
        (
            name,
            [
                (o.value or "", ""),
                (o.source, ""),
                ("; ".join(f"{s}: {v}" for s, v in o.others.items() if v != o.value), ""),
            ],
        )
        for name, origin in origins.items()
        for o in [origin.masked(masks)]
    ]
    markup.table(["Column", "Value", "From", "Other files say"], rows)
    with st.popover("Change a value", disabled=not origins):
        if name := st.selectbox("Column", list(origins)):
            origin = origins[name]
            choices = list(dict.fromkeys(filter(None, [origin.value, *origin.others.values()])))
            conflict_tabs.value_picker(workspace, person, origin.key, choices)


def compare_and_merge(workspace: Workspace, person: int) -> None:
    other = find(workspace, "Find someone else", "other", but=person)
    own = workspace.read(side_by_side.of_people, [person])
    theirs = workspace.read(side_by_side.of_people, [other]) if other else own
    if other is None and len(own) < 2:
        return
    by_id = {record.record_id: record for record in (*own, *theirs)}
    left, right = st.columns(2)
    a = left.selectbox(
        "This record", [r.record_id for r in own], format_func=lambda r: by_id[r].label
    )
    b = right.selectbox(
        "That record",
        [r.record_id for r in theirs if r.record_id != a],
        format_func=lambda r: by_id[r].label,
    )
    if other and st.button(f"Merge {master_id(person)} and {master_id(other)}"):
        names = " and ".join(
            ", ".join(record.label for record in side[:4]) for side in (own, theirs)
        )
        question = f"Make {names} one person, under the older id? History can undo this."
        session.confirm(
            question,
            "They are one person",
            partial(workspace.merge, person, other),
        )
    with st.spinner("Comparing"):
        found = session.explanation(workspace, a, b)
    outcome, *reasons = map(plain, found.words)
    st.markdown("  \n".join([f"**{outcome}**", *reasons]))
    signals = found.weighed.signals
    if signals:
        why.show(signals, found.adjustments)
    st.subheader("As the files write them")
    lines = side_by_side.side_by_side([by_id[a]], [by_id[b]], signals)
    markup.table(
        ["", by_id[a].label, by_id[b].label],
        [(line.field, [(line.left, ""), (line.right, line.verdict)]) for line in lines],
    )
