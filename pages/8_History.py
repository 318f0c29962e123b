import streamlit as st

from idres.ui import frame, history

with frame.page("History") as workspace:
    decisions, runs = st.tabs(["Decisions", "Runs"])
    with decisions:
        history.decision_log(workspace)
    with runs:
        history.run_list(workspace)
