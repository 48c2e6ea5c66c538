"""The menu that saves the visitor's project or model, or drops them."""

from __future__ import annotations

from functools import partial
from pathlib import PurePath
from typing import TYPE_CHECKING

import streamlit as st

from logit_lab.storage.project import SavedModel
from logit_lab.storage.project_file import save_project
from logit_lab.storage.project_schema import SUFFIX
from pages.ui import store
from pages.ui.session import Session, get_session
from pages.ui.show import button
from pages.ui.tab_key import forget_widgets
from pages.ui.widgets import download

if TYPE_CHECKING:
    from logit_lab.analysis import Analysis


def project_menu() -> None:
    """Draw the menu, once there is work."""
    session = get_session()
    if not session.has_work:
        return

    with st.popover("Project", icon=":material/save:", type="tertiary", key="project-menu"):
        if session.table is not None:
            name = PurePath(session.table.name).stem + SUFFIX
            build = partial(_project_file, session)
            download("Save project", name, "application/octet-stream", build, type="primary")
            st.caption(
                "To go on later, or to repeat this on next month's file: drop it on the Data page. "
                "**It contains your data**, so share it as you would the data."
            )
        if holder := session.opened or session.current:
            source = holder if isinstance(holder, SavedModel) else holder.table
            name = f"{PurePath(source.name).stem.removesuffix('-model')}-model.json"
            download("Save the model", name, "application/json", partial(_model_file, holder))
            st.caption(
                "To classify rows without your data. It holds the equation, settings, scores and "
                "effects, category names and each column's usual values, but no rows."
            )
        button("Start over", _start_over, icon=":material/delete:")
        st.caption(
            "This erases your data, settings and models from the app at once. Otherwise they are "
            f"kept in this tab {store.lifetime()}."
        )


def _project_file(session: Session) -> bytes:
    return save_project(session.project, _model_file)


def _model_file(holder: SavedModel | Analysis) -> bytes:
    from logit_lab.reporting.saved import model_file

    return holder.file if isinstance(holder, SavedModel) else model_file(holder)


def _start_over() -> None:
    get_session().reset()
    forget_widgets()
    store.free_memory()
    st.session_state["start-over"] = True
