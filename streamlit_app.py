"""Logit Lab's entry point: `streamlit run streamlit_app.py`. It opens on the Data page."""

from pages.data import draw
from pages.ui.shell import run_page

run_page("Data", draw)
