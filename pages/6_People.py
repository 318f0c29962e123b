from functools import partial

from idres.ui import frame, people_page

PURPOSE = "Look someone up to see why their records are linked, and to put it right if they should not be."

with frame.page("People", PURPOSE, needs_result=True) as workspace:
    if person := people_page.find(workspace, "Search", "search"):
        sections = {
            "Records": people_page.show_records,
            "Merged values": people_page.show_values,
            "Compare or merge": people_page.compare_and_merge,
        }
        frame.sections(
            {name: partial(show, workspace, person) for name, show in sections.items()}, "person"
        )
