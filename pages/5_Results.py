from functools import partial

import streamlit as st

from idres.merging.plan import for_result
from idres.reports.summary import cautions
from idres.ui import conflicts, frame, policies, results, review, text

with frame.page("Results", needs_result=True) as workspace:
    questions = results.headline(workspace)
    plan = workspace.read(for_result)
    with st.container():
        text.warnings(workspace.read(cautions))
        policies.ask_which_is_newer(workspace, workspace.recipe(), plan)

    sections = {
        "Review": review.one_at_a_time,
        "All questions": review.many_at_a_time,
        "Overview": results.overview,
        "Merged table": results.merged_table,
        "Values that differ": conflicts.values,
        "Duplicates": conflicts.duplicates,
        "Matched nobody": results.unmatched,
    }
    if plan.hold_unmatched:
        sections["Held"] = conflicts.held
    first = "Review" if questions or st.session_state.get("answered") else "Overview"
    frame.sections(
        {name: partial(show, workspace) for name, show in sections.items()}, "section", first
    )
