import streamlit as st

from idres.ui import adapter_parts, columns_page, frame, short_names, upload_page

with frame.page("Upload") as workspace:
    upload_page.add_files(workspace)

    recipe, files = workspace.recipe(), workspace.files()
    if files:
        with st.container():
            adapter_parts.offers(workspace, recipe, files)
            columns_page.ask_date_orders(workspace, files, recipe, answered_too=False)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            upload_page.choose_anchor(workspace, recipe)
            frame.next_steps(workspace, "Columns", "Or check the columns first")
        with st.container():
            short_names.offer(workspace)
        upload_page.show_files(workspace, recipe, files)
