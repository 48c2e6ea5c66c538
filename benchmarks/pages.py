"""Each step of a visit in Chromium: the server's processor time, and the wait in the browser.

Run `python -m benchmarks.pages [SHAPE ...]`.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks import browser as app
from benchmarks.tables import SHAPES, write

BARE_APP = "import pandas\nimport streamlit as st\n\nst.title('Bare')\nst.file_uploader('File')\n"


def steps(page: Page, file: Path, folder: str) -> Iterator[tuple[str, Callable[[], object] | None]]:
    """Each step's name and action, or None where the file has no such step."""
    project = Path(folder, "saved.logitlab")
    yield "Upload and read", partial(app.upload, page, file, "Your data")
    yield "Open Train", partial(app.open_page, page, "Train")
    yield "Train to Results", lambda: (app.press_train(page), app.appears(page, ".js-plotly-plot"))
    yield "Mistakes tab", page.get_by_role("tab", name="Mistakes").click
    slider, has_cutoff = page.get_by_role("slider"), page.get_by_role("tab", name="cut-off").count()
    yield "Move the cut-off", partial(slider.press, "ArrowLeft") if has_cutoff else None
    yield "Validation tab", page.get_by_role("tab", name="validation").click
    for name in ("Explain", "Data", "Results", "Predict"):
        yield f"Open {name}", partial(app.open_page, page, name)
    yield "Upload and score", partial(app.upload, page, file, "New rows")
    yield "Download predictions", partial(app.download, page, "Download CSV")
    for name in ("One case", "Review labels"):
        yield name, page.get_by_role("tab", name=name).click
    yield "Open Learn", partial(app.open_page, page, "Learn")
    app.open_page(page, "Results")
    for label in ("HTML", "Word", "Excel"):
        yield f"{label} report", partial(app.from_menu, page, "Download a report", label)
    yield (
        "Save project",
        lambda: project.write_bytes(app.from_menu(page, "Project", "Save project")),
    )
    yield "Reopen project", partial(app.reopen, page, project)
    has_card = has_cutoff and page.get_by_role("tab", name="simpler").count()
    yield "Points card", partial(app.make_card, page) if has_card else None
    yield "Compare two runs", partial(app.compare_runs, page) if has_card else None


def visit(browser: Browser, server: app.Server, file: Path, folder: str) -> dict[str, str]:
    process, times = psutil.Process(server.pid), {}
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(server.url)
        page.wait_for_function("window.Plotly")  # it loads while a visitor looks for their file
        for name, step in steps(page, file, folder):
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
        app.appears(page, "[data-testid=stFileUploader]")
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=app.find_chromium())
        corpus = os.environ.get("LOGIT_LAB_CORPUS")
        files = {"Telco": Path(corpus, "telco_churn.csv")} if corpus else {}
        # Telco, where it is at hand, stands for the smallest shape.
        for shape in options.shapes or list(SHAPES)[len(files) :]:
            files[shape] = write(shape, folder, options.seed)
        with app.serving() as server:
            visit(browser, server, app.ROOT / "data" / "churn.csv", folder)  # loads the libraries
            visits = [visit(browser, server, file, folder) for file in files.values()]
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
