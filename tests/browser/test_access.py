"""Results on a laptop, on a phone and by keyboard, and its charts as files."""

import io

import pandas as pd
from PIL import Image
from playwright.sync_api import expect

from benchmarks.browser import choose, download, open_page, press_train, settled, train


def results(page, app_url):
    page.goto(app_url)
    page.get_by_role("button", name="Customer churn").click()
    train(page)
    expect(page.locator(".js-plotly-plot")).to_have_count(2)


def test_the_answer_and_the_report_fit_a_laptop_and_a_chart_saves_by_keyboard(page, app_url):
    page.set_viewport_size({"width": 1366, "height": 680})
    results(page, app_url)
    curve = page.locator(".js-plotly-plot").last
    for part in (page.locator(".st-key-verdict"), page.get_by_role("table"), curve):
        expect(part).to_be_in_viewport(ratio=1)
    page.get_by_role("tab", name="The model at work").focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.get_by_role("combobox", name="Set the cut-off")).to_be_visible()
    settled(page)
    page.get_by_role("tabpanel").get_by_role("button", name="Save").focus()
    page.keyboard.press("Enter")
    assert b"Predicted churned" in download(page, "SVG")
    assert round(Image.open(io.BytesIO(download(page, "PNG"))).info["dpi"][0]) == 300


def test_a_phone_scrolls_over_a_chart_and_shows_the_whole_report(browser, app_url):
    size = {"width": 390, "height": 800}
    with browser.new_context(viewport=size, has_touch=True, is_mobile=True) as context:
        results(page := context.new_page(), app_url)
        last = page.get_by_role("columnheader", name="Rows").bounding_box()
        assert last["x"] + last["width"] <= size["width"]
        chart = page.locator(".js-plotly-plot").first
        chart.scroll_into_view_if_needed()
        before, touch = chart.bounding_box(), context.new_cdp_session(page)
        y = before["y"] + 0.6 * before["height"]
        for step, kind in enumerate(["touchStart", *["touchMove"] * 10]):
            points = [{"x": 220, "y": y - 15 * step}]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        page.wait_for_timeout(500)
        assert chart.bounding_box()["y"] < before["y"] - 50


def test_the_solver_section_stays_open_after_a_run(page, app_url):
    page.goto(app_url)
    page.get_by_role("button", name="Iris flowers").click()
    settled(page)
    open_page(page, "Train")
    page.get_by_text("(solver)").click()
    choose(page, "Solver", "Batch: all rows in each step")
    press_train(page)
    open_page(page, "Train")
    expect(page.get_by_role("spinbutton", name="learning rate")).to_be_visible()


def press(page, role, name, key="Enter"):
    """Reach a control with Tab alone, and press a key on it."""
    control = page.get_by_role(role, name=name).first
    control.wait_for(state="attached")
    settled(page)
    for _ in range(120):
        if control.evaluate("node => node === document.activeElement"):
            return page.keyboard.press(key)
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {name}")


def test_the_whole_job_is_done_by_keyboard(page, app_url):
    page.goto(app_url)
    press(page, "button", "Customer churn")
    press(page, "button", "Get the results")
    press(page, "button", "Download a report")
    with page.expect_download():
        press(page, "button", "Report (HTML)")
    page.keyboard.press("Escape")
    press(page, "link", "Explain")
    expect(page.get_by_text("They do not show what causes what")).to_be_visible()
    press(page, "button", "Classify new rows")
    press(page, "button", "sample's new rows")
    press(page, "checkbox", "Likeliest first", "Space")
    with page.expect_download() as waiting:
        press(page, "button", "Download CSV")
    assert pd.read_csv(waiting.value.path()).probability.is_monotonic_decreasing
    press(page, "button", "Project")
    with page.expect_download():
        press(page, "button", "Save project")
    press(page, "button", "Start over")
    expect(page.get_by_role("button", name="Iris flowers")).to_be_visible()
