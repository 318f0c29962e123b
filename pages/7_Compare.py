from idres.ui import comparing, frame

with frame.page("Compare", needs_result=True) as workspace:
    if found := comparing.choose(workspace):
        comparing.bridge(workspace, found)
        comparing.lists(workspace, found)
