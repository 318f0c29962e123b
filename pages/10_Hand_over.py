from collections.abc import Callable
from functools import partial

import streamlit as st

from idres.export import value_sources
from idres.ui import excel_round, frame, load_page, preparing, spot_check_page

with frame.page("Hand over", needs_result=True) as workspace:

    def origins() -> None:
        st.markdown(
            "Every value of the merged table, with the file, column and rows that it came from."
        )
        name, build = value_sources.VALUE_SOURCES, value_sources.as_download
        preparing.offer(workspace, "Download each value's source", name, build, primary=True)

    sections: dict[str, Callable[[], None]] = {
        "Questions in Excel": partial(excel_round.questions, workspace),
        "Spot check": partial(spot_check_page.show, workspace),
        "Load file": partial(load_page.show, workspace),
        "Where values came from": origins,
    }
    frame.sections(sections, "handing over")
