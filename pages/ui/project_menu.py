"""The menu that saves the visitor's project, or drops it."""

from pathlib import PurePath

import streamlit as st

from logit_lab.storage.project_file import save_project
from logit_lab.storage.project_schema import SUFFIX
from pages.ui import store
from pages.ui.session import get_session
from pages.ui.show import button
from pages.ui.tab_key import forget_widgets
from pages.ui.widgets import download


def project_menu() -> None:
    """Draw the menu, once there is work."""
    session = get_session()
    if not session.has_work:
        return

    def build() -> bytes:
        from logit_lab.reporting.saved import model_file

        return save_project(session.project, model_file)

    with st.popover("Project", icon=":material/save:", type="tertiary", key="project-menu"):
        if session.table is not None:
            name = PurePath(session.table.name).stem + SUFFIX
            download("Save project", name, "application/octet-stream", build, type="primary")
            st.caption(
                "One file with your settings, model and runs. **It contains your data**, so share "
                "it as you would the data. Drop it on the Data page to go on."
            )
        button("Start over", _start_over, icon=":material/delete:")
        st.caption(
            "This erases your data, settings and models from the app at once. Otherwise they are "
            f"kept in this tab {store.lifetime()}."
        )


def _start_over() -> None:
    get_session().reset()
    forget_widgets()
    store.free_memory()
    st.session_state["start-over"] = True
