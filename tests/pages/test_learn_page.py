"""The page's wiring: the link, the lessons, the user's file and long runs."""

from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from logit_core import Status
from pages.ui.loading import load_data
from pages.ui.samples import sample_file
from pages.ui.session import Session

ROOT = Path(__file__).parents[2]


def opened(session=None, **query):
    app = AppTest.from_file(ROOT / "streamlit_app.py", default_timeout=60)
    app.switch_page("pages/learn.py")
    app.query_params.update(query)
    if session:
        app.session_state.session = session
    return checked(app.run())


def checked(app):
    assert not app.exception and not app.error
    return app


def labelled(widgets, start):
    return next(widget for widget in widgets if widget.label.startswith(start))


def words(app):
    return " ".join(part.value for part in app.markdown).replace("\\", "")


def test_a_link_sets_the_controls_and_a_control_sets_the_link():
    app = opened(data="iris", rate="0.37", epochs="nan")
    assert labelled(app.select_slider, "Step length").value == 0.37
    checked(labelled(app.select_slider, "Passes").set_value(20).run())
    assert app.query_params == {"data": "iris", "rate": "0.37", "epochs": "20"}
    assert "after 20 epochs" in words(app)


def test_the_users_columns_and_classes_stay_out_of_the_link():
    session = Session()
    load_data(session, sample_file("iris.csv"))
    app = opened(session, data="upload")
    labelled(app.selectbox, "Up").set_value("petal_width").run()
    checked(labelled(app.selectbox, "Class").set_value("setosa").run())
    assert "No best fit exists" in words(app)
    assert app.query_params == {"data": "upload"}


def test_a_link_to_someone_elses_upload_says_what_to_do():
    app = opened(data="upload")
    assert "no file open" in app.info[0].value
    assert "What happened" in [
        title.value for title in labelled(app.selectbox, "Data").set_value("ring").run().subheader
    ]


@pytest.mark.parametrize("ending", ["stop", "change"])
def test_a_long_run_needs_a_click_and_ends_with_stop_or_a_change(ending):
    app = opened(data="iris", rate="0.0001", epochs="5000000")
    assert app.session_state.session.learn.long_run is None
    checked(labelled(app.button, "Run all 5,000,000").click().run())
    job = app.session_state.session.learn.long_run[2]
    if ending == "stop":
        labelled(app.button, "Stop").click().run()
    else:
        labelled(app.select_slider, "Passes").set_value(20).run()
    trial = job.result.result(timeout=10)
    assert trial is None or trial.runs[0].status is Status.STOPPED
    assert "Stop" not in [button.label for button in checked(app.run()).button]
