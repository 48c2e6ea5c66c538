"""Visitors who each upload a large file and leave: the server's peak memory, and what remains.

Run `python -m benchmarks.departures [--visitors 50] [--megabytes 27] [--budget 1000]`, on Linux.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks import browser as app
from benchmarks.tables import customers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=50)
    parser.add_argument("--megabytes", type=float, default=27)
    parser.add_argument("--budget", default="1000", help="in MB")
    parser.add_argument("--idle", default="2", help="in minutes")
    options = parser.parse_args()
    rng = np.random.default_rng(0)
    row_bytes = len(customers(1_000, rng).to_csv(index=False)) / 1_000
    rows = customers(int(options.megabytes * 2**20 / row_bytes), rng)
    limits = {"LOGIT_LAB_MEMORY_MB": options.budget, "LOGIT_LAB_IDLE_MINUTES": options.idle}
    with (
        tempfile.TemporaryDirectory() as folder,
        sync_playwright() as playwright,
        app.serving(**limits) as server,
    ):
        rows.to_csv(file := Path(folder) / "customers.csv", index=False)
        browser = playwright.chromium.launch(executable_path=app.find_chromium())
        with browser.new_context() as context:
            for number in range(options.visitors):
                with context.new_page() as page:
                    page.goto(server.url)
                    page.get_by_test_id("stFileUploader").wait_for(timeout=app.PATIENCE_MS)
                    if not number:
                        start = app.megabytes(server.pid, "VmRSS")
                    app.upload(page, file, "Your data")
                    page.get_by_text(f"{len(rows):,} rows and").wait_for()
        time.sleep(60 * float(options.idle) + 20)
        peak, end = app.megabytes(server.pid), app.megabytes(server.pid, "VmRSS")
    print(
        f"{options.visitors} visitors with {options.megabytes:g} MB each, under a budget of "
        f"{options.budget} MB: {start:.0f} MB at the start, {peak:.0f} MB at the peak, and "
        f"{end:.0f} MB once their time was up."
    )


if __name__ == "__main__":
    main()
