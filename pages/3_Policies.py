import streamlit as st

from idres.merging.plan import for_files
from idres.ui import frame, places, policies_page, winning_row

PURPOSE = (
    "The anchor's values come first. **FILL_HOLES** uses a value only where there is none yet, "
    "**OVERWRITE** replaces what is there (never with a blank), and **IGNORE** leaves a column out."
)

with frame.page("Policies", PURPOSE) as workspace:
    recipe = workspace.recipe()
    plan = for_files(recipe, workspace.files())
    with st.container():
        policies_page.ask_which_is_newer(workspace, recipe, plan)
    policies_page.shortcuts(workspace, recipe)
    policies_page.table(workspace, plan)
    winning_row.show(workspace, recipe, plan)
    policies_page.preview(workspace)

    if workspace.has_result() and not workspace.stale():
        places.link("Results", "See the results")
    else:
        frame.next_steps(workspace, "Match", "Or set the thresholds first")
