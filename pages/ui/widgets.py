"""Widgets that show and change the session, which stays the one source of truth."""

import time
import weakref
from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from logit_lab.storage.project import Upload
from pages.ui.job_queue import QueueSlot
from pages.ui.session import get_session, guarded, weak_callback

# A number that was typed just before a click reaches the server with it.
_TYPING_SECONDS = 0.3
_DRAWING_SECONDS = 60


def bind(name: str, value: Any, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments that make a widget show `value` and hand a new one to `on_change`."""
    table = get_session().table
    key = f"{name}-{table.digest[:8] if table else ''}"
    st.session_state[key] = value
    change = weak_callback(name, on_change)
    return {"key": key, "on_change": guarded(lambda: change(st.session_state[key]))}


def bind_recipe(name: str, shown: Any = None) -> dict[str, Any]:
    """`bind` for a field of the recipe. `shown` stands in for a value left to be decided."""
    value = getattr(get_session().recipe, name) if shown is None else shown
    if isinstance(value, tuple):
        return bind(name, list(value), lambda new: get_session().change(**{name: tuple(new)}))
    return bind(name, value, lambda new: get_session().change(**{name: new}))


def dropdown(
    place: Any, label: str, titles: Mapping[Any, str], detected: str | None = None, **options: Any
) -> None:
    """A select box, in a container or `st`, of the keys of `titles` and any value `detected`."""
    if detected and detected not in titles:
        titles = {**titles, detected: detected}
    place.selectbox(label, list(titles), format_func=titles.get, **options)


def lazy_tabs(key: str, views: Mapping[str, Callable[[], object]]) -> None:
    """Tabs, by title, of which only the open one is computed and drawn."""
    tabs = st.tabs(list(views), key=key, on_change="rerun")
    for tab, draw in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                draw()


def lazy_section(title: str, key: str, draw: Callable[[], object]) -> None:
    """A folded section, which is computed and drawn only while it is open."""
    # It is to be found as it was left, after a visit to another page.
    name = f"{key}-section"
    st.session_state.setdefault(name, get_session().widgets.get(name, False))
    if (section := st.expander(title, key=name, on_change="rerun")).open:
        with section:
            draw()


def file_drop(name: str, label: str, on_upload: Callable[[Upload], object]) -> None:
    """An uploader that hands its file over and empties, so that Streamlit keeps no second copy."""
    key = f"{name}-{st.session_state.setdefault(f'{name}-uploads', 0)}"
    on_upload = weak_callback(f"upload-{name}", on_upload)

    def receive() -> None:
        file, context = st.session_state[key], get_script_run_ctx()
        if file is None or context is None:
            return
        st.session_state[f"{name}-uploads"] += 1
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
        on_upload(Upload(file.name, file.getvalue()))

    st.file_uploader(label, key=key, on_change=guarded(receive))


def download(label: str, name: str, mime: str, build: Callable[[], bytes], **options: Any) -> None:
    """A file that is built only when it is asked for, in its turn in the server's queue."""
    build = weak_callback(f"download-{options.get('key', label)}", build)
    owner = weakref.ref(get_session())

    def build_queued() -> bytes:
        # Once the page is drawn again, `build` is that of the screen.
        time.sleep(_TYPING_SECONDS)
        n_bytes = 0
        if (session := owner()) is not None:
            session.drawn.wait(_DRAWING_SECONDS)
            sources = session.data, session.new_rows.source if session.new_rows else None
            n_bytes = max(len(source.upload.data) if source else 0 for source in sources)
        with QueueSlot(False, 3 * n_bytes, session).turn(n_bytes):
            return build()

    icon = ":material/download:"
    st.download_button(label, build_queued, name, mime, on_click="ignore", icon=icon, **options)
