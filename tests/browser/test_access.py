"""Results on a laptop, on a phone and by keyboard, and its charts as files."""

import io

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
    for part in (page.locator(".st-key-verdict"), page.get_by_role("table")):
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
