import pytest

from benchmarks.browser import serving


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
