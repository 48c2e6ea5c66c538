"""Widgets that show and change the visitor's work, which stays the one source of truth."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.ui.errors import guarded
from pages.ui.state import Upload, held, work
from pages.ui.turns import Turn


def bound(name: str, value: Any, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments that make a widget show `value` and hand a new one to `on_change`."""
    table = work().table
    key = f"{name}-{table.digest[:8] if table else ''}"
    st.session_state[key] = value
    change = held(name, on_change)
    return {"key": key, "on_change": guarded(lambda: change(st.session_state[key]))}


def setting(name: str, shown: Any = None) -> dict[str, Any]:
    """`bound` for a field of the recipe. `shown` stands in for a value left to be decided."""
    value = getattr(work().recipe, name) if shown is None else shown
    if isinstance(value, tuple):
        return bound(name, list(value), lambda new: work().change(**{name: tuple(new)}))
    return bound(name, value, lambda new: work().change(**{name: new}))


def ascent_setting(name: str) -> dict[str, Any]:
    def change(new: Any) -> None:
        work().change(ascent=replace(work().recipe.ascent, **{name: new}))

    return bound(f"ascent-{name}", getattr(work().recipe.ascent, name), change)


def file_drop(name: str, label: str, on_upload: Callable[[Upload], object], **options: Any) -> None:
    """An uploader that hands its file over and empties, so that Streamlit keeps no second copy."""
    turn = st.session_state.setdefault(f"{name}-turn", 0)

    on_upload = held(f"upload-{name}", on_upload)

    def receive() -> None:
        file, context = st.session_state[f"{name}-{turn}"], get_script_run_ctx()
        if file is None or context is None:
            return
        st.session_state[f"{name}-turn"] += 1
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
        on_upload(Upload(file.name, file.getvalue()))

    st.file_uploader(label, key=f"{name}-{turn}", on_change=guarded(receive), **options)


def download(label: str, name: str, mime: str, build: Callable[[], bytes], **options: Any) -> None:
    """A file that is built only when it is asked for, in its turn on the server."""

    build = held(f"download-{label}", build)

    def build_in_turn() -> bytes:
        with Turn(large=False).taken():
            return build()

    icon = ":material/download:"
    st.download_button(label, build_in_turn, name, mime, on_click="ignore", icon=icon, **options)
