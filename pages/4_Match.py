import streamlit as st

from idres.reports.warnings import before_run
from idres.ui import frame, markup, match_page, running

with frame.page("Match") as workspace:
    if running.follow(workspace):
        st.stop()

    recipe = workspace.recipe()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Run",
            type="primary",
            icon=":material/play_arrow:",
            on_click=running.start,
            args=(workspace,),
        )
        why = workspace.stale()
        st.caption(
            f"{why} since the last run. Your answers are kept."
            if why
            else "The defaults suit most files."
        )
    with st.container():
        markup.warnings(before_run(recipe, workspace.files()))

    left, right = st.columns([3, 2], gap="large")
    with left:
        match_page.thresholds(workspace, recipe.matching)
    with right:
        match_page.passes(workspace, recipe)
        match_page.more(workspace, recipe)
    match_page.learned_weights(workspace, recipe.matching)
