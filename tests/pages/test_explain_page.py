from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from logit_lab.analysis import analyze
from logit_lab.modelling.recipe import Recipe
from logit_lab.storage.project import Upload
from pages.ui.session import Session

PAGE = Path(__file__).parents[2] / "streamlit_app.py"


def opened(frame, goal):
    data = Upload("generated.csv", frame.to_csv(index=False).encode()).read()
    recipe = Recipe(goal=goal, target="y")
    app = AppTest.from_file(PAGE, default_timeout=60)
    app.session_state["session"] = Session(
        data=data, recipe=recipe, analysis=analyze(data.table, recipe)
    )
    return app.switch_page("pages/explain.py").run()


def open_tab(app, label):
    app.session_state["explain-tab"] = label
    return app.run()


@pytest.mark.parametrize("goal", ["explain", "predict"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_every_tab_draws(generate, goal, n_classes):
    app = opened(generate(n_classes=n_classes).rename(columns={"age": "*age* <b>"}), goal)
    assert any("percentage points" in text.value for text in app.markdown)
    assert any(r"\*age\* \<b\>" in title.value for title in app.subheader)
    for label in [tab.label for tab in app.tabs][1:]:
        open_tab(app, label)
        assert (list(app.exception), list(app.error)) == ([], [])
        assert len(app.get("plotly_chart") if "nomogram" in label else app.dataframe) > 0


def test_one_click_gets_intervals(generate):
    app = open_tab(opened(generate(), "predict"), "Odds ratios")
    assert "Adjusted p" not in app.dataframe[0].value
    app.button(key="fix-intervals-0").click().run()
    assert "Adjusted p" in open_tab(app, "Odds ratios").dataframe[0].value
