"""Each step of a visit in Chromium: the server's processor time, and the wait in the browser.

Run `python -m benchmarks.pages [SHAPE ...]`.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks import browser as app
from benchmarks.tables import SHAPES, write

BARE_APP = "import pandas\nimport streamlit as st\n\nst.title('Bare')\nst.file_uploader('File')\n"


def steps(page: Page, file: Path) -> Iterator[tuple[str, Callable[[], object] | None]]:
    def report(label: str) -> None:
        page.get_by_role("button", name="Download a report").click()
        app.download(page, label)
        page.keyboard.press("Escape")

    yield "Upload and read", lambda: app.upload(page, file, "Your data")
    yield "Open Train", lambda: app.open_page(page, "Train")
    yield "Train to Results", lambda: app.press_train(page)
    yield "Mistakes tab", page.get_by_role("tab", name="Mistakes").click
    slider, has_cutoff = page.get_by_role("slider"), page.get_by_role("tab", name="cut-off").count()
    yield "Move the cut-off", (lambda: slider.press("ArrowLeft")) if has_cutoff else None
    yield "Validation tab", page.get_by_role("tab", name="validation").click
    for name in ("Explain", "Data", "Results", "Predict"):
        yield f"Open {name}", lambda name=name: app.open_page(page, name)  # type: ignore[misc]
    yield "Upload and score", lambda: app.upload(page, file, "New rows")
    yield "Download predictions", lambda: app.download(page, "Download CSV")
    yield "One case", page.get_by_role("tab", name="One case").click
    yield "Open Learn", lambda: app.open_page(page, "Learn")
    app.open_page(page, "Results")
    for label in ("HTML", "Word", "Excel"):
        yield f"{label} report", lambda label=label: report(label)  # type: ignore[misc]


def visit(browser: Browser, server: app.Server, file: Path) -> dict[str, str]:
    process, times = psutil.Process(server.pid), {}
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(server.url)
        page.get_by_test_id("stFileUploader").wait_for()
        for name, step in steps(page, file):
            times[name] = ""
            if step is not None:
                busy, start = sum(process.cpu_times()[:2]), time.perf_counter()
                step()
                app.settled(page)
                waited, busy = time.perf_counter() - start, sum(process.cpu_times()[:2]) - busy
                times[name] = f"{busy:.2f} / {waited:.1f}"
    return times


def first_paint(browser: Browser, script: Path) -> float:
    """Seconds until the uploader shows, for the first visitor of a new server."""
    with (
        app.serving((*app.STREAMLIT, script.name), script.parent) as server,
        browser.new_context() as context,
    ):
        page, start = context.new_page(), time.perf_counter()
        page.goto(server.url)
        page.wait_for_function("document.querySelector('[data-testid=stFileUploader]')")
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES), metavar="SHAPE")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=app.find_chromium())
        files = {shape: write(shape, folder, options.seed) for shape in options.shapes}
        if corpus := os.environ.get("LOGIT_LAB_CORPUS"):
            files = {"Telco": Path(corpus, "telco_churn.csv"), **files}
        with app.serving() as server:
            visit(browser, server, app.ROOT / "data" / "churn.csv")  # loads the libraries
            visits = [visit(browser, server, file) for file in files.values()]
        print(f"| Step | {' | '.join(files)} |\n|---|{'--:|' * len(files)}")
        for step in visits[0]:
            print(f"| {step} | {' | '.join(times[step] for times in visits)} |")

        bare = Path(folder, "bare.py")
        bare.write_text(BARE_APP)
        rounds = [
            [first_paint(browser, s) for s in (app.ROOT / "streamlit_app.py", bare)]
            for _ in range(5)
        ]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        print(f"\nFirst paint: {ours:.2f} s; a bare app {theirs:.2f} s; ratio {ours / theirs:.2f}.")


if __name__ == "__main__":
    main()
