"""Running the app on loopback and using it as a visitor, for benchmarks and browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Page

ROOT = Path(__file__).parent.parent
STREAMLIT = (sys.executable, "-m", "streamlit", "run")
PATIENCE_MS = 60_000


@dataclass(frozen=True)
class Server:
    url: str
    pid: int


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)


@contextmanager
def serving(
    command: Sequence[str] = (*STREAMLIT, "streamlit_app.py"), folder: Path = ROOT, **variables: str
) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = ["--server.address", "127.0.0.1", "--server.port", str(port)]
    flags += ["--server.headless", "true", "--browser.gatherUsageStats", "false"]
    with subprocess.Popen(
        [*command, *flags], cwd=folder, env=os.environ | variables, stdout=subprocess.DEVNULL
    ) as process:
        try:
            while not _answers(port):
                if process.poll() is not None:
                    raise RuntimeError("The server did not start.")
                time.sleep(0.05)
            yield Server(f"http://127.0.0.1:{port}", process.pid)
        finally:
            process.kill()


def _answers(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def settled(page: Page) -> None:
    """Wait until the script has run to its end."""
    page.wait_for_timeout(100)
    page.locator("[data-test-script-state=notRunning]").wait_for(timeout=PATIENCE_MS)


def upload(page: Page, file: Path, label: str) -> None:
    """Drop a file on the uploader with this label, and wait until the app has taken it."""
    uploader = page.get_by_test_id("stFileUploader").filter(has_text=label)
    field = uploader.locator("input[type=file]").element_handle()
    field.set_input_files(file)
    page.wait_for_function("field => !field.isConnected", arg=field, timeout=PATIENCE_MS)
    settled(page)


def choose(page: Page, label: str, option: str) -> None:
    entry = page.get_by_role("option", name=option, exact=True)
    # The list closes again if the page is still moving, as when a section unfolds.
    for _ in range(5):
        if not entry.is_visible():
            page.get_by_role("combobox", name=label).click()
            page.wait_for_timeout(500)
    entry.click()
    settled(page)


def open_page(page: Page, name: str) -> None:
    page.locator(".st-key-steps").get_by_role("link", name=name).click()
    page.locator(".st-key-here").get_by_role("link", name=name).wait_for()
    settled(page)


def train(page: Page) -> None:
    """The one click from a loaded file to its results."""
    press_train(page, "Get the results")


def press_train(page: Page, label: str = "Train the model") -> None:
    page.get_by_role("button", name=label).click()
    page.locator(".st-key-verdict").wait_for(timeout=PATIENCE_MS)
    settled(page)


def download(page: Page, label: str) -> bytes:
    with page.expect_download(timeout=PATIENCE_MS) as waiting:
        page.get_by_role("button", name=label).click()
    return Path(waiting.value.path()).read_bytes()
