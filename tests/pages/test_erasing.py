"""Erased work is gone, though Streamlit keeps what its widgets were given."""

import gc
import weakref

import pytest

from tests.pages.visitor import Visitor


def references(session):
    analysis = session.analysis
    return [weakref.ref(x) for x in (session.table, session.data.upload, analysis, analysis.model)]


@pytest.mark.parametrize("goal", ["predict", "explain"])
def test_no_page_keeps_the_data_or_the_model_of_expired_work(goal):
    visitor = Visitor()
    visitor.click("Customer churn")
    visitor.session.change(goal=goal)
    visitor.train()
    visitor.open("predict")
    visitor.click("Use the rows of")
    for page in ("data", "train", "results", "explain", "predict", "learn"):
        visitor.open(page)
        for tab in [tab.label for tab in visitor.app.tabs]:
            visitor.open(page, **{f"{page}-tab": tab})
            assert visitor.text
    held = references(visitor.session)
    visitor.session.expire()
    gc.collect()
    assert [type(reference()) for reference in held] == [type(None)] * len(held)
