from functools import partial

import streamlit as st

from idres.merging.plan import for_result
from idres.recipe import Job
from idres.reports.summary import cautions
from idres.ui import (
    checks_page,
    conflict_tabs,
    findings_view,
    frame,
    markup,
    policies_page,
    results_page,
    review,
)

with frame.page("Results", needs_result=True) as workspace:
    questions = results_page.headline(workspace)
    plan, recipe = workspace.read(for_result), workspace.recipe()
    with st.container():
        checks_page.invitation(workspace)
        markup.warnings(workspace.read(cautions))
        policies_page.ask_which_is_newer(workspace, recipe, plan)
        if not recipe.checks:  # checks add up for themselves, and findings come first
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
    if recipe.job == Job.CLEAN_UP and first == "Overview":
        first = "Duplicates"
    if recipe.checks:
        sections, first = {findings_view.TAB: findings_view.show} | sections, findings_view.TAB
    frame.sections(
        {name: partial(show, workspace) for name, show in sections.items()}, "section", first
    )
