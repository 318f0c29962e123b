"""Adding, previewing, re-reading, replacing and removing files."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import streamlit as st

from idres.base.errors import IdresError
from idres.intake import health
from idres.intake.uploads import Upload
from idres.recipe import Reading, Recipe
from idres.reports import warnings
from idres.ui import home, markup, session, skipped_rows
from idres.ui.markup import counted, plain
from idres.workspace import StoredFile, Workspace

_ENCODINGS = {
    "UTF-8": "utf_8_sig",
    "UTF-16": "utf_16",
    "Western (Windows-1252)": "cp1252",
    "Central European (Windows-1250)": "cp1250",
    "Cyrillic (Windows-1251)": "cp1251",
    "Japanese (Shift JIS)": "cp932",
    "Mac Roman": "mac_roman",
}
_SEPARATORS = {"Comma": ",", "Semicolon": ";", "Tab": "\t", "Pipe": "|"}
_HEADERS = {"One row": 1, "Two rows": 2, "None: the first row is data": 0}
# A file's bytes may hold government ids, so they are kept in memory and never in the workspace.
_ORIGINALS: dict[tuple[object, str], Upload] = {}
_KEPT = 10

T = TypeVar("T")
Refusal = tuple[Upload, str]


def drop_zone(label: str, key: str = "drop", source: str | None = None) -> list[Upload]:
    """Files that have just been dropped. The zone is empty again when the page is next drawn."""
    full_key = f"{key}-{st.session_state.get('drops', 0)}"
    if source is None:
        dropped = st.file_uploader(label, accept_multiple_files=True, key=full_key)
    else:
        dropped = [one] if (one := st.file_uploader(label, key=full_key)) else []
    if dropped:
        st.session_state["drops"] = st.session_state.get("drops", 0) + 1
    return [
        replace(Upload.of_bytes(file.name, file.getvalue(), source), roles_later=True)
        for file in dropped
    ]


def add_each(workspace: Workspace, uploads: Sequence[Upload], *added: Upload) -> list[Refusal]:
    """One bad file does not hold up the others. `added` came in the same drop."""
    refused, seen = [], {upload.source.lower() for upload in added}
    sources = workspace.recipe().sources
    for upload in uploads:
        if all(source.name.lower() != upload.source.lower() for source in sources):
            # A source that has been renamed is still replaced by a file of its file's name.
            renamed = (source.name for source in sources if source.file == upload.file_name)
            upload = replace(upload, source=next(renamed, upload.source))
        try:
            if upload.source.lower() in seen:
                raise IdresError(
                    f"{upload.file_name}: another of these files has the same name. Rename one."
                )
            with st.spinner(f"Reading {plain(upload.file_name)}"):
                workspace.add([upload])
        except IdresError as error:
            refused.append((upload, str(error)))
            continue
        seen.add(upload.source.lower())
        _ORIGINALS[workspace.folder, upload.file_name] = upload
        while len(_ORIGINALS) > _KEPT:
            del _ORIGINALS[next(iter(_ORIGINALS))]
    session.reset_editors()
    return refused


def add_and_redraw(workspace: Workspace, uploads: Sequence[Upload]) -> None:
    if uploads:
        st.session_state["refused"] = add_each(workspace, uploads)
        st.rerun()


def add_to_new_workspace(uploads: Sequence[Upload]) -> tuple[str | None, list[Refusal]]:
    """The workspace is named after the first file that is accepted, if any is."""
    refused: list[Refusal] = []
    for number, upload in enumerate(uploads):
        name = home.free_name(f"{upload.source} {dt.date.today()}")
        workspace = session.workspace_at(home.folder(name))
        refused += add_each(workspace, [upload])
        if workspace.exists:
            return name, refused + add_each(workspace, uploads[number + 1 :], upload)
    return None, refused


def refusals(workspace: Workspace | None) -> str | None:
    """Show why files were refused, and offer to read them another way. Returns a new workspace's name."""
    refused: list[Refusal] = st.session_state.get("refused" if workspace else "all refused", [])
    if not refused:
        return None
    st.error("  \n".join(plain(message) for _, message in refused))
    with st.container(horizontal=True):
        with st.popover("Try reading one another way"):
            at = st.selectbox(
                "File", range(len(refused)), format_func=lambda n: refused[n][0].file_name
            )
            reading = _overrides("refused-reading", Reading(), ())
        st.button("Dismiss", on_click=refused.clear)
    if reading is None:
        return None
    again = [replace(refused[at][0], reading=reading)]
    created, refused[at : at + 1] = (
        (None, add_each(workspace, again)) if workspace else add_to_new_workspace(again)
    )
    if created is None:
        st.rerun()
    st.session_state.pop("all refused", None)
    return created


def choose_anchor(workspace: Workspace, recipe: Recipe) -> None:
    st.selectbox(
        "Anchor: the file whose values come first",
        [source.name for source in recipe.sources],
        help="Usually the HRIS. People who are only in other files are still included.",
        width=340,
        **session.saving(
            workspace, "anchor", recipe.anchor, lambda name: lambda r: replace(r, anchor=name)
        ),
    )


def show_file(
    workspace: Workspace, file: StoredFile, recipe: Recipe, files: Sequence[StoredFile]
) -> None:
    how = file.reading
    facts = [
        file.file_name,
        counted(file.row_count, "row"),
        counted(len(file.layout.columns), "column"),
    ]
    facts += [f"sheet {how.sheet}"] * bool(how.sheet) + [f"header in row {how.header_row}"] * bool(
        how.header_row
    )
    hidden = [column.name for column in file.layout.columns if column.hashed]
    notes = [*file.notes, *([f"Hidden as a government id: {', '.join(hidden)}."] if hidden else [])]
    st.caption(plain(" · ".join(facts) + ". " + " ".join(notes)))
    markup.warnings(warnings.about_file(recipe, file, files, date_orders=False))
    st.dataframe(
        workspace.read(health.preview, file.cells, file.layout),
        hide_index=True,
        placeholder="",
        row_height=28,
    )
    chosen = recipe.source(file.source).reading
    again = _read_again(workspace, file, skipped_rows.show(file, chosen))
    with st.container(horizontal=True):
        with st.popover("Replace with a newer export"):
            st.caption("Roles, policies, ids and answers carry over.")
            newer = drop_zone("The newer file", f"replace-{file.file_id}", file.source)
        with st.popover("Read it another way"):
            reading = _overrides(f"reading-{file.file_id}", chosen, file.sheets)
            again += _read_again(workspace, file, reading)
        with st.popover("Rename"):
            _rename(workspace, file)
        with st.popover("Remove"):
            st.caption(
                "Its rows leave the result at the next run. The workspace keeps them, with their ids and answers, "
                "until you erase them under History."
            )
            st.button(
                "Remove this file",
                key=f"remove-{file.file_id}",
                on_click=_remove,
                args=(workspace, file.source),
            )
    add_and_redraw(workspace, newer or again)


def _rename(workspace: Workspace, file: StoredFile) -> None:
    with st.form(f"rename-{file.file_id}", border=False):
        name = st.text_input("The source's name", file.source)
        st.caption("Ids, answers, notes and rules are kept. Output columns take the new name.")
        if st.form_submit_button("Rename this source"):
            session.forget_cached()
            session.act(lambda: workspace.rename(file.source, name), "Renamed.")


def _read_again(workspace: Workspace, file: StoredFile, reading: Reading | None) -> list[Upload]:
    original = _ORIGINALS.get((workspace.folder, file.file_name))
    if reading is not None and original:
        return [replace(original, source=file.source, reading=reading)]
    if reading is not None:
        workspace.update(lambda r: r.with_source(replace(r.source(file.source), reading=reading)))
        st.info(
            "Saved. Now drop the file again: idres keeps no copy of the original, as it may hold government ids."
        )
    return []


def _overrides(key: str, chosen: Reading, sheets: Sequence[str]) -> Reading | None:
    def choice(label: str, options: dict[str, T], value: T | None) -> T | None:
        at = next((n for n, option in enumerate(options.values()) if option == value), None)
        picked = st.selectbox(label, list(options), at, placeholder="Automatic")
        return options.get(picked or "")

    with st.form(key, border=False):
        header_row = st.number_input(
            "Header row", 1, 10_000, chosen.header_row, placeholder="Automatic"
        )
        reading = replace(
            chosen,
            header_row=header_row,
            header_rows=choice("Header", _HEADERS, chosen.header_rows),
        )
        if sheets:
            sheet = choice("Sheet", {sheet: sheet for sheet in sheets}, chosen.sheet)
            reading = replace(reading, sheet=sheet)
        else:
            encoding = choice("Encoding", _ENCODINGS, chosen.encoding)
            separator = choice("Separator", _SEPARATORS, chosen.separator)
            reading = replace(reading, encoding=encoding, separator=separator)
        if reading.sheet != chosen.sheet:  # the chosen rows were another sheet's
            reading = replace(reading, keep_rows=None, skip_rows=None)
        return reading if st.form_submit_button("Read again") else None


def _remove(workspace: Workspace, source: str) -> None:
    def without(recipe: Recipe) -> Recipe:
        kept = tuple(s for s in recipe.sources if s.name != source)
        return replace(
            recipe, sources=kept, anchor=None if recipe.anchor == source else recipe.anchor
        )

    session.attempt(lambda: workspace.update(without))
    session.reset_editors()
