"""Many visitors train at once, each on a file of their own, and go on to use their model.

Every result is checked.

Run `python -m benchmarks.visitors [--visitors 20] [--rows 7000]`, on Linux.
"""

import argparse
import io
import re
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks import browser as app
from benchmarks.tables import customers
from logit_lab.analysis import analyze
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import read_table


def review(page: Page, folder: Path) -> None:
    app.open_tab(page, "Review labels")
    page.get_by_text("Labels that the model doubts").wait_for()


def validate(page: Page, folder: Path) -> None:
    app.open_page(page, "Results")
    app.open_tab(page, "validation")
    page.get_by_text("the model's ranking is").wait_for()


def save_and_reopen(page: Page, folder: Path) -> None:
    (project := folder / "saved.logitlab").write_bytes(
        app.from_menu(page, "Project", "Save project")
    )
    app.reopen(page, project)


def compare_with_card(page: Page, folder: Path) -> None:
    app.open_page(page, "Results")
    app.make_card(page)
    app.compare_runs(page)


# Each visitor goes on to one of these, once their predictions are checked.
SEQUELS = (review, validate, save_and_reopen, compare_with_card)


def visitors_named(page: Page) -> set[int]:
    return set(map(int, re.findall(r"visitor (\d+)", page.inner_text("body"))))


def crowd(browser: Browser, url: str, folder: Path, n_visitors: int, n_rows: int) -> float:
    """The seconds from the first click on Train to the last result."""
    files, pages = [], []
    for number in range(n_visitors):
        rows = customers(n_rows, np.random.default_rng(number))
        rows["Churn"] += f" of visitor {number}"
        files.append(folder / f"visitor {number}.csv")
        rows.to_csv(files[-1], index=False)
        pages.append(browser.new_page())
        pages[-1].goto(url)
    for page, file in zip(pages, files, strict=True):
        app.upload(page, file, "Your data")
        app.open_page(page, "Train")
    buttons = [
        page.get_by_role("button", name="Train the model").element_handle() for page in pages
    ]
    start, moment = time.perf_counter(), time.time() * 1000 + 50 * n_visitors
    for button in buttons:
        button.evaluate("(button, at) => setTimeout(() => button.click(), at - Date.now())", moment)
    for page in pages:
        app.appears(page, ".st-key-verdict", 5 * app.PATIENCE_MS)
    seconds = time.perf_counter() - start
    for number, (page, file) in enumerate(zip(pages, files, strict=True)):
        assert visitors_named(page) == {number}
        app.open_page(page, "Predict")
        app.upload(page, file, "New rows")
        scored = pd.read_csv(io.BytesIO(app.download(page, "Download CSV")))
        alone = analyze(read_table(file.read_bytes(), file.name), Recipe()).training
        assert np.allclose(
            scored.probability, alone.model.probabilities(alone.encoded)[:, 1], atol=1e-5
        )
        assert scored.predicted.str.endswith(f"visitor {number}").all()
        SEQUELS[number % len(SEQUELS)](page, folder)
        assert visitors_named(page) == {number}
    for page in pages:
        page.close()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=20)
    parser.add_argument("--rows", type=int, default=7_000)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        sync_playwright() as playwright,
        app.serving() as server,
    ):
        browser = playwright.chromium.launch(executable_path=app.find_chromium())
        seconds = crowd(browser, server.url, Path(folder), options.visitors, options.rows)
        peak = app.megabytes(server.pid)
    print(
        f"{options.visitors} visitors with {options.rows:,} rows each: all results right, the last "
        f"after {seconds:.0f} s. The server peaked at {peak:.0f} MB."
    )


if __name__ == "__main__":
    main()
