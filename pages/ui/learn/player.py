"""The animation's player, a component that runs in the browser."""

from pathlib import Path

import streamlit as st

_HERE = Path(__file__).parent
_SOURCES = {
    "html": (_HERE / "player.html").read_text(encoding="utf-8"),
    "css": (_HERE / "player.css").read_text(encoding="utf-8"),
    "js": "\n".join((_HERE / f).read_text(encoding="utf-8") for f in ("paint.js", "player.js")),
}


def show_player(animation: str, cue: int) -> None:
    """Draw the player. It plays whenever `cue` changes, and otherwise opens on the last frame."""
    # Plotly's styles are global, so the player cannot live in a shadow root.
    player = st.components.v2.component("learn_player", isolate_styles=False, **_SOURCES)
    player(key="learn-player", data={"animation": animation, "cue": cue})
