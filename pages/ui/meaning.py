"""The offer to read free text by meaning, and the download that it needs."""

import streamlit as st

from logit_lab.embedding import files
from logit_lab.findings import InputError, listed, quoted
from logit_lab.modelling.plan import Plan
from pages.ui.session import get_session
from pages.ui.show import escape_markdown, show_caption
from pages.ui.widgets import bind


def offer_meaning(plan: Plan) -> None:
    """Draw the choice, if the model reads any free text."""
    session = get_session()
    texts = [quoted(format.name) for format in plan.predictors if format.kind == "text"]
    if not texts or plan.recipe.method == "none":
        return
    is_chosen = session.recipe.text == "meaning"
    st.checkbox(
        escape_markdown(f"Read {listed(texts, 3)} by meaning too (sentence embedding)"),
        **bind("meaning", is_chosen, lambda on: session.change(text="meaning" if on else "words")),
    )
    suits = "" if files.own_folder() else " For English text."
    show_caption(f"Slower, and often far more accurate with few labels.{suits}")
    if is_chosen:
        require_embedding("Until then, training goes on with words alone.")


def require_embedding(otherwise: str) -> bool:
    """Whether the embedding is installed. If not, draws its download and says what `otherwise`."""
    try:
        if files.installed():
            return True
        show_caption(
            f"Meaning needs a language model, {files.DEFAULT_NAME}, fetched once from "
            f"huggingface.co. It runs here: no text is sent anywhere. {otherwise}"
        )
        if st.button(f"Download it ({files.DOWNLOAD_MB} MB)", icon=":material/download:"):
            bar = st.progress(0.0, "Downloading")
            try:
                files.download(lambda done: bar.progress(done, "Downloading"))
            finally:
                bar.empty()
            st.rerun()
    except InputError as error:
        st.warning(escape_markdown(error), icon=":material/warning:")
    return False
