from functools import partial

import streamlit as st

from idres.merging.plan import for_result
from idres.reports.summary import cautions
from idres.ui import conflict_tabs, frame, markup, policies_page, results_page, review

with frame.page("Results", needs_result=True) as workspace:
    questions = results_page.headline(workspace)
    plan = workspace.read(for_result)
    with st.container():
        markup.warnings(workspace.read(cautions))
        policies_page.ask_which_is_newer(workspace, workspace.recipe(), plan)
        policies_page.offer_totals(workspace, plan)

    sections = {
        "Review": review.one_at_a_time,
        "All questions": review.many_at_a_time,
        "Overview": results_page.overview,
        "Merged table": results_page.merged_table,
        "Values that differ": conflict_tabs.values,
        "Duplicates": conflict_tabs.duplicates,
        "Matched nobody": results_page.unmatched,
    }
    if plan.hold_unmatched:
        sections["Held"] = conflict_tabs.held
    first = "Review" if questions or st.session_state.get("answered") else "Overview"
    frame.sections(
        {name: partial(show, workspace) for name, show in sections.items()}, "section", first
    )
