"""The wheel, installed in a clean environment outside the checkout. Slow, so it runs in CI."""

import os
import subprocess
import sys
import venv

import pytest
from playwright.sync_api import expect

from benchmarks.browser import ROOT, serving, train


@pytest.mark.skipif(not os.environ.get("CI"), reason="installs every dependency; set CI to run it")
def test_the_wheel_fits_predicts_and_serves_the_app(browser, samples, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)

    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)
    venv.create(tmp_path / "env", with_pip=True)
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    run(
        programs / "python",
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-compile",
        *tmp_path.glob("*.whl"),
    )
    command = programs / "logit-lab"
    reports = [f"--report=report.{suffix}" for suffix in ("html", "docx", "xlsx")]
    assert "Tested on" in run(command, "fit", samples / "churn.csv", "--model", "m.json", *reports)
    assert run(command, "predict", "m.json", samples / "churn_new.csv").count("\n") == 201

    with serving([command, "app"], tmp_path) as server, browser.new_context() as context:
        page = context.new_page()
        page.goto(server.url)
        page.get_by_role("button", name="Iris flowers").click()
        train(page)
        expect(page.get_by_test_id("stApp")).to_have_css("background-color", "rgb(253, 253, 252)")
        page.goto(f"{server.url}/learn?data=tutorial")
        expect(page.locator(".player .js-plotly-plot")).to_have_count(3)
