import streamlit as st

from pages.ui.shell import run_page


def draw() -> None:
    st.title("Data", anchor=False)


if __name__ == "__main__":
    run_page("Data", draw)
