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


def megabytes(pid: int, field: str = "VmHWM") -> float:
    """A process's resident memory at its peak (VmHWM) or now (VmRSS), on Linux."""
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{field}:")[1].split()[0]) / 1024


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
    appears(page, "[data-test-script-state=notRunning]")


def appears(page: Page, selector: str, timeout: float = PATIENCE_MS) -> None:
    """Wait for an element. A locator looks only twice a second, which would spoil a timing."""
    page.wait_for_function("s => document.querySelector(s)", arg=selector, timeout=timeout)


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
    is_here = "name => document.querySelector('.st-key-here')?.textContent.includes(name)"
    page.wait_for_function(is_here, arg=name, timeout=PATIENCE_MS)
    settled(page)


def train(page: Page) -> None:
    """The one click from a loaded file to its results."""
    press_train(page, "Get the results")


def press_train(page: Page, label: str = "Train the model") -> None:
    page.get_by_role("button", name=label).click()
    appears(page, ".st-key-verdict")
    settled(page)


def open_tab(page: Page, name: str) -> None:
    page.get_by_role("tab", name=name).click()
    settled(page)


def from_menu(page: Page, menu: str, label: str) -> bytes:
    """Download a file that a menu offers."""
    page.get_by_role("button", name=menu).first.click()
    file = download(page, label)
    page.keyboard.press("Escape")
    return file


def reopen(page: Page, project: Path) -> None:
    """Open a project, and wait until its charts are restored."""
    open_page(page, "Data")
    upload(page, project, "Your data")
    open_page(page, "Results")
    appears(page, ".js-plotly-plot")


def make_card(page: Page) -> None:
    open_tab(page, "Make it simpler")
    page.get_by_role("button", name="Turn it into a points score").click()
    appears(page, ".st-key-numbers-from-total-to-risk")


def compare_runs(page: Page) -> None:
    open_page(page, "Train")
    page.get_by_role("button", name="Compare them").click()
    appears(page, ".st-key-overlaid-section")


def download(page: Page, label: str) -> bytes:
    with page.expect_download(timeout=PATIENCE_MS) as waiting:
        page.get_by_role("button", name=label).click()
    return Path(waiting.value.path()).read_bytes()
