from idres.ui import compare_page, frame

with frame.page("Compare", needs_result=True) as workspace:
    if found := compare_page.choose(workspace):
        compare_page.bridge(workspace, found)
        compare_page.lists(workspace, found)
