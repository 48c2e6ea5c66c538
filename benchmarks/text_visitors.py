"""The server's memory while five visitors train by meaning at once, then review their rows.

Run `python -m benchmarks.text_visitors` on Linux, with LOGIT_LAB_CORPUS set.
"""

import os
import tempfile
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks import browser as app
from logit_lab.embedding.files import download


def tickets(folder: Path, visitor: int) -> Path:
    """15 classes of banking77: ten labelled rows of each, and the others blank."""
    rows = pd.read_csv(Path(os.environ["LOGIT_LAB_CORPUS"]) / "banking77_train.csv")
    rows = rows[rows.category.isin(rows.category.unique()[visitor::5][:15])]
    rows = rows.sample(frac=1, random_state=0)
    rows.loc[rows.groupby("category").cumcount() >= 10, "category"] = ""
    rows.to_csv(file := folder / f"tickets {visitor}.csv", index=False)
    return file


def main() -> None:
    """Print the server's peak."""
    download()
    with (
        tempfile.TemporaryDirectory() as folder,
        sync_playwright() as playwright,
        app.serving() as server,
    ):
        browser = playwright.chromium.launch(executable_path=app.find_chromium())
        pages = [browser.new_page() for _ in range(5)]
        for visitor, page in enumerate(pages):
            page.set_default_timeout(5 * app.PATIENCE_MS)
            page.goto(server.url)
            app.upload(page, tickets(Path(folder), visitor), "Your data")
            app.open_page(page, "Train")
            page.get_by_text("by meaning too").click()
            app.settled(page)
        for page in pages:
            page.get_by_role("button", name="Train the model").click()
        for page in pages:
            page.locator(".st-key-verdict").wait_for()
            app.open_page(page, "Predict")
            page.get_by_role("tab", name="Review labels").click()
        for page in pages:
            page.get_by_text("Labels that the model doubts").wait_for()
        peak = app.megabytes(server.pid)
    print(f"Five visitors by meaning: the server peaked at {peak:.0f} MB.")


if __name__ == "__main__":
    main()
