import streamlit as st

from idres.ui import frame, history_page

with frame.page("History") as workspace:
    decisions, runs, erasing = st.tabs(["Decisions", "Runs", "Erase"])
    with decisions:
        history_page.decision_log(workspace)
    with runs:
        history_page.run_list(workspace)
    with erasing:
        history_page.erasing(workspace)
