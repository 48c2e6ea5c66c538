import os

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.browser import find_chromium, serving


@pytest.fixture(scope="session")
def browser():
    chromium = find_chromium()
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def app_url(browser):
    with serving() as server:
        yield server.url


@pytest.fixture
def page(browser, app_url):
    """A new visitor. Any request that leaves the app's own server fails the test."""
    with browser.new_context(viewport={"width": 1366, "height": 900}) as context:
        requests = []
        context.on("request", lambda request: requests.append(request.url))
        yield context.new_page()
    assert [url for url in requests if not url.startswith((app_url, "data:", "blob:"))] == []
