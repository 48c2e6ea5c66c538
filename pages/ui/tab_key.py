"""Finding a tab's work again by a random key, which its browser keeps and no link carries."""

import re
from pathlib import Path
from secrets import token_hex

import streamlit as st

from pages.ui import store
from pages.ui.session import get_session

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_COMPONENT = "tab-key-component"
# The widgets, by their keys, whose values are not in the project and must outlast a refresh.
_KEPT = re.compile(r"(axes|fixed|case)-(?!columns$).*|.*-(tab|section)", re.DOTALL)


def find_session() -> bool:
    """Make this tab's work the session. False while the browser has yet to send its key."""
    state = st.session_state
    if "tab-key" not in state and not st.context.headers:  # no browser, as under AppTest
        state["tab-key"] = token_hex(32)
    keep_session()
    # The token makes the data new, so that the script runs again for each Streamlit session.
    data = {"known": "tab-key" in state, "token": state.setdefault("tab-token", token_hex(4))}
    component = st.components.v2.component("tab_key", js=_SCRIPT)
    with st.container(key="unseen"):
        component(
            key=_COMPONENT,
            data=data | {"has_work": get_session().has_work},
            on_greeting_change=_receive,
        )
    return "tab-key" in state


def keep_session() -> None:
    """Count this tab's work as used now."""
    if "tab-key" in st.session_state:
        st.session_state["session"] = store.visit(st.session_state["tab-key"], get_session())


def remember_widgets() -> None:
    """Copy the kept widgets' values into the session."""
    state = st.session_state
    get_session().widgets |= {key: state[key] for key in state if _KEPT.fullmatch(str(key))}


def forget_widgets() -> None:
    """Drop the kept widgets' values, which belong to work that has gone."""
    for key in filter(_KEPT.fullmatch, list(map(str, st.session_state))):
        del st.session_state[key]


def _receive() -> None:
    state = st.session_state
    greeting = state[_COMPONENT].get("greeting")
    if "tab-key" in state or not isinstance(greeting, dict):
        return
    key = str(greeting.get("key"))
    state["tab-key"] = key if re.fullmatch("[0-9a-f]{64}", key) else token_hex(32)
    # This new session stays only if the store has none under the key.
    get_session().expired = bool(greeting.get("had_work"))
    keep_session()
    state.update(get_session().widgets)
