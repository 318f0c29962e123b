from collections.abc import Callable
from functools import partial

import streamlit as st

from idres.merging.plan import for_result
from idres.recipe import Job
from idres.reports.summary import cautions
from idres.reports.warnings import about_merging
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
from idres.workspace import Workspace

with frame.page("Results", needs_result=True) as workspace:
    questions = results_page.headline(workspace)
    plan, recipe = workspace.read(for_result), workspace.recipe()
    # With checks, findings come first, and what concerns only the merged table waits in its tab.
    aside = about_merging(recipe, plan.files) if recipe.checks else []
    with st.container():
        checks_page.invitation(workspace)
        markup.warnings([said for said in workspace.read(cautions) if said not in aside])
        policies_page.ask_which_is_newer(workspace, recipe, plan)
        if not recipe.checks:  # checks add up for themselves, and findings come first
            policies_page.offer_totals(workspace, plan)

    sections: dict[str, Callable[[Workspace], None]] = {
        "Review": review.one_at_a_time,
        "All questions": review.many_at_a_time,
        "Overview": results_page.overview,
        "Merged table": partial(results_page.merged_table, cautions=aside),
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
