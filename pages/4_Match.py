import streamlit as st

from idres.reports.warnings import before_run
from idres.ui import frame, markup, match_page, running

with frame.page("Match") as workspace:
    if running.follow(workspace):
        st.stop()

    unsaved = [why for draft in match_page.drafts(workspace) if (why := draft.save())]
    recipe = workspace.recipe()
    with st.container(horizontal=True, vertical_alignment="center"):
        if running.is_asked_for() and not unsaved:
            running.start(workspace)
            st.rerun()
        why = workspace.stale()
        st.caption(
            f"{why} since the last run. Your answers are kept."
            if why
            else "The defaults suit most files."
        )
    with st.container():
        for problem in unsaved:
            st.error(markup.plain(f"{problem} Matching waits until that is mended."))
        markup.warnings(before_run(recipe, workspace.files()))

    left, right = st.columns([3, 2], gap="large")
    with left:
        match_page.thresholds(workspace, recipe.matching)
    with right:
        match_page.passes(workspace, recipe)
        match_page.more(workspace, recipe)
    match_page.learned_weights(workspace, recipe.matching)
