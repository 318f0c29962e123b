from idres.ui import check_builder, checks_page, frame

PURPOSE = "A check is something that should hold for nobody. It looks at every row of your files, and needs no new run."

with frame.page("Checks", PURPOSE, needs_result=True) as workspace:
    if check_builder.is_open():
        check_builder.show(workspace)
    else:
        checks_page.held(workspace)
        checks_page.offered(workspace)
