"""Work outlasts a refresh and a lost connection, stays with its tab, and ends when it should."""

import io
import os

import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.browser import download, open_page, serving, settled, train, upload

TRACK_SOCKETS = """
window.sockets = [];
window.WebSocket = class extends WebSocket {
  constructor(...given) { super(...given); sockets.push(this); }
};"""


def trained(page, url, sample="Customer churn"):
    page.goto(url)
    page.get_by_role("button", name=sample).click()
    train(page)
    return page.locator(".st-key-verdict").text_content()


def shown(page):
    page.locator("h1").wait_for()
    page.wait_for_timeout(700)
    settled(page)
    return page.get_by_test_id("stMain").locator("h1, h3, p").all_inner_texts()


def expect_no_work(page):
    expect(page.get_by_text("Start with some data")).to_be_visible()
    expect(page.get_by_text("expired")).to_have_count(0)


def test_a_refresh_on_any_page_and_back_lose_nothing(page, app_url):
    verdict = trained(page, app_url)
    page.get_by_role("tab", name="Make it simpler").click()
    open_page(page, "Predict")
    page.get_by_role("button", name="sample's new rows").click()
    page.get_by_text("top three reasons").click()
    settled(page)
    scored = download(page, "Download CSV")
    for name in ("Data", "Train", "Results", "Explain", "Learn", "Predict"):
        open_page(page, name)
        before = shown(page)
        page.reload()
        assert shown(page) == before, name
        assert page.evaluate("sessionStorage['logit-lab-key']") not in page.url
    assert download(page, "Download CSV") == scored and b"reason_1" in scored
    page.get_by_role("tab", name="One case").click()
    page.get_by_role("textbox", name="support").fill("7")
    before = shown(page)
    page.reload()
    assert shown(page) == before
    open_page(page, "Results")
    page.get_by_role("tab", name="The model at work").click()
    page.goto("about:blank")
    page.go_back()
    expect(page.locator(".st-key-verdict")).to_have_text(verdict)


def test_a_connection_cut_for_longer_than_streamlit_waits_loses_nothing(browser):
    with serving(STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="1") as server:
        context = browser.new_context()
        page = context.new_page()
        page.add_init_script(TRACK_SOCKETS)
        trained(page, server.url)
        open_page(page, "Predict")
        context.set_offline(True)
        page.evaluate("sockets.forEach(socket => socket.close())")
        expect(page.locator("[data-test-connection-state=CONNECTED]")).to_have_count(0)
        page.wait_for_timeout(3000)
        context.set_offline(False)
        expect(page.locator("[data-test-connection-state=CONNECTED]")).to_have_count(1)
        page.wait_for_timeout(1500)
        page.get_by_role("button", name="sample's new rows").click()
        expect(page.get_by_text("200 rows of")).to_be_visible()
        context.close()


def test_a_link_another_tab_and_a_duplicated_tab_show_nothing_of_the_work(page, app_url, browser):
    verdict = trained(page, app_url)
    with browser.new_context() as context:
        stranger = context.new_page()
        stranger.goto(page.url)
        expect_no_work(stranger)
    # A window that a page opens starts with a copy of its storage, as a duplicated tab does.
    with page.expect_popup() as opened:
        page.evaluate("window.open(location.href)")
    expect_no_work(opened.value)
    second = page.context.new_page()
    other = trained(second, app_url, "Iris flowers")
    for tab, own in ((page, verdict), (second, other)):
        tab.reload()
        expect(tab.locator(".st-key-verdict")).to_have_text(own)


def test_expired_work_is_erased_and_its_visitor_told(browser, tmp_path):
    with serving(LOGIT_LAB_IDLE_MINUTES="0.1") as server, browser.new_context() as context:
        stays, returns = context.new_page(), context.new_page()
        for page in (stays, returns):
            page.goto(server.url)
            page.get_by_role("button", name="Iris flowers").click()
            page.get_by_role("button", name="Choose settings first").wait_for()
        returns.wait_for_timeout(9000)
        stays.get_by_role("button", name="Choose settings first").click()
        returns.reload()
        for page in (stays, returns):
            expect(page.get_by_text("Your work has expired")).to_be_visible()
            expect(page.get_by_text("iris.csv")).to_have_count(0)


def test_a_project_is_saved_erased_and_opened_again(page, app_url, tmp_path):
    verdict = trained(page, app_url)
    page.get_by_role("button", name="Project").click()
    expect(page.get_by_text("It contains your data")).to_be_visible()
    (tmp_path / "churn.logitlab").write_bytes(download(page, "Save project"))
    page.get_by_role("button", name="Start over").click()
    expect(page.get_by_role("button", name="Iris flowers")).to_be_visible()
    page.goto(f"{app_url}/results")
    expect_no_work(page)
    open_page(page, "Data")
    upload(page, tmp_path / "churn.logitlab", "Your data")
    page.get_by_role("button", name="See the results").click()
    expect(page.locator(".st-key-verdict")).to_have_text(verdict)
    expect(page.locator(".js-plotly-plot")).to_have_count(2)


def test_a_download_holds_a_number_that_was_only_just_typed(page, app_url):
    trained(page, app_url)
    open_page(page, "Predict")
    page.get_by_role("button", name="sample's new rows").click()
    page.get_by_text("Flag a set number").click()
    for room in (10, 33):
        page.get_by_role("spinbutton", name="Flag only").fill(str(room))
        rows = pd.read_csv(io.BytesIO(download(page, "Download CSV")))
        assert (rows.predicted == "Yes").sum() == room
        expect(page.get_by_text(f"“Yes” for {room} ")).to_be_visible()


@pytest.mark.skipif(os.name != "posix", reason="reads a folder's time of change")
def test_a_large_upload_touches_no_temporary_file(browser, generate, tmp_path):
    generate(150_000).to_csv(tmp_path / "large.csv", index=False)
    (temporary := tmp_path / "temporary").mkdir()
    with serving(TMPDIR=str(temporary)) as server, browser.new_context() as context:
        page = context.new_page()
        page.goto(server.url)
        page.get_by_role("button", name="Iris flowers").wait_for()
        changed = temporary.stat().st_mtime_ns
        upload(page, tmp_path / "large.csv", "Your data")
        expect(page.get_by_text("150,000 rows")).to_be_visible()
        assert temporary.stat().st_mtime_ns == changed


def test_a_download_outlasts_other_visitors_clicks_until_it_is_fetched(page, app_url):
    trained(page, app_url)
    other = page.context.new_page()
    other.goto(app_url)
    page.get_by_role("button", name="Project").click()
    with page.expect_download() as waiting:
        saved = download(page, "Save project")
    for name in ("Train", "Results", "Data"):
        open_page(other, name)
    assert page.request.get(waiting.value.url).body() == saved
