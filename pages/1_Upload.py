import streamlit as st

from idres.ui import columns_page, frame, upload_page
from idres.ui.markup import plain

with frame.page("Upload") as workspace:
    label = "Add files. One with the name of a file that is already here replaces it."
    upload_page.add_and_redraw(workspace, upload_page.drop_zone(label))
    upload_page.refusals(workspace)

    recipe, files = workspace.recipe(), workspace.files()
    if files:
        columns_page.ask_date_orders(workspace, files, recipe, answered_too=False)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            upload_page.choose_anchor(workspace, recipe)
            frame.next_steps(workspace, "Columns", "Or check the columns first")
        for tab, file in zip(st.tabs([plain(file.source) for file in files]), files, strict=True):
            with tab:
                upload_page.show_file(workspace, file, recipe, files)
