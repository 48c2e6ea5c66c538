"""What newcomers do, in a real browser."""

import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.browser import choose, download, open_page, settled, train, upload
from benchmarks.visitors import crowd


def downloaded(page):
    return pd.read_csv(io.BytesIO(download(page, "Download CSV")))


def fill(page, label, text):
    page.get_by_role("spinbutton", name=label).fill(text)
    page.keyboard.press("Enter")
    settled(page)


def test_titanic_from_upload_to_predictions(page, app_url, corpus, tmp_path):
    page.goto(app_url)
    upload(page, corpus / "titanic_train.csv", "Your data")
    train(page)
    verdict = page.locator(".st-key-verdict").inner_text()
    assert float(re.search(r"AUC ([\d.]+)", verdict)[1]) >= 0.84
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    open_page(page, "Predict")
    upload(page, corpus / "titanic_test.csv", "New rows")
    rows = downloaded(page)
    assert rows.PassengerId.tolist() == list(range(892, 1310))
    assert rows.probability.between(0, 1).all() and set(rows.predicted) == {0, 1}

    page.get_by_role("button", name="Project").click()
    (tmp_path / "model.json").write_bytes(download(page, "Save the model"))
    page = page.context.new_page()
    page.goto(f"{app_url}/predict")
    upload(page, tmp_path / "model.json", "open a model")
    upload(page, corpus / "titanic_test.csv", "New rows")
    pd.testing.assert_frame_equal(downloaded(page), rows)


@pytest.mark.parametrize(("name", "rows"), [("heart_scale", 270), ("penguins.csv", 344)])
def test_other_public_files_go_through(page, app_url, corpus, name, rows):
    page.goto(app_url)
    upload(page, corpus / name, "Your data")
    train(page)
    expect(page.locator(".st-key-verdict")).to_contain_text(f"Tested on {rows} rows")
    open_page(page, "Predict")
    upload(page, corpus / name, "New rows")
    assert len(downloaded(page)) == rows


def test_a_column_is_unticked_and_another_read_as_a_category(page, app_url):
    page.goto(app_url)
    page.get_by_role("button", name="Customer churn").click()
    page.get_by_role("checkbox", name="Use age").click()
    expect(page.get_by_text("left out by you")).to_be_visible()
    page.get_by_role("combobox", name="Read support_calls as").select_option("category")
    calls = page.get_by_role("listitem").filter(has_text="support_calls")
    expect(calls).to_contain_text("categories")
    train(page)
    open_page(page, "Predict")
    page.get_by_role("tab", name="One case").click()
    expect(page.get_by_role("combobox", name="calls")).to_be_visible()
    expect(page.get_by_role("textbox", name="age", exact=True)).to_have_count(0)


def test_telco_from_upload_to_a_ranked_call_list(page, app_url, corpus):
    page.goto(app_url)
    upload(page, corpus / "telco_churn.csv", "Your data")
    train(page)
    page.get_by_role("tab", name="cut-off").click()
    choose(page, "Set the cut-off", "By what acting costs and earns")
    for label, amount in (("Cost of acting", "20"), ("Success rate", "30"), ("Value of a", "400")):
        fill(page, label, amount)
    # One sixth, to as many digits as it takes to flag the same rows.
    expect(page.get_by_text(re.compile(r"The cut-off is 0\.16+7:.*each worth 400"))).to_be_visible()
    said = page.locator(".st-key-verdict").inner_text().split("is worth")[1].split("at 0.5")[0]
    worth = [int(amount.replace(",", "")) for amount in re.findall(r"\d+,\d{3}", said)]
    assert worth == pytest.approx([127_000, 92_000], rel=0.04)
    page.get_by_role("button", name="Classify new rows").click()
    page.get_by_role("button", name="Use the rows of").click()
    page.get_by_text("top three reasons").click()
    page.get_by_text("Leave out the 1,869 rows").click()
    expect(page.get_by_text("5,174 rows of")).to_be_visible()
    settled(page)
    calls = downloaded(page)
    assert (
        len(calls) == 5174
        and set(calls.Churn) == {"No"}
        and calls.probability.is_monotonic_decreasing
    )
    assert ((calls.predicted == "Yes") == (calls.probability >= 1 / 6)).all()
    assert calls.reason_1[0].endswith("(raises)")


def test_a_long_run_survives_clicks_and_can_be_stopped(page, app_url):
    page.goto(app_url)
    page.get_by_role("button", name="Customer churn").click()
    page.get_by_role("button", name="Choose settings first").click()
    page.get_by_text("(solver)").click()
    choose(page, "Solver", "Batch: all rows in each step")
    fill(page, "learning rate", "0.00001")
    fill(page, "epochs", "10000000")
    page.get_by_role("button", name="Train the model").click()
    chart = page.get_by_test_id("stVegaLiteChart")
    drawing, before = chart.locator("svg.marks, canvas").element_handle(), chart.screenshot()
    page.wait_for_timeout(2000)
    assert drawing.evaluate("node => node.isConnected") and chart.screenshot() != before
    page.reload()
    expect(chart).to_be_visible()
    open_page(page, "Data")
    page.locator(".st-key-steps").get_by_role("link", name="Train").click()
    page.get_by_role("button", name="Stop").last.click()
    expect(page.get_by_text("Training was stopped")).to_be_visible()
    expect(page.get_by_role("cell", name="Stopped by you")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(1)
    expect(page.get_by_role("button", name="Train the model")).to_be_enabled()


def test_the_users_text_stays_text_on_every_page(page, app_url, samples, tmp_path):
    names = [
        "<b>x</b>",
        "**x**",
        "> 50",
        "=1+1",
        "$a$ and $b$",
        ":red[x] :smile:",
        "www.example.com",
    ]
    rows = pd.read_csv(samples / "churn.csv").iloc[:400, 3:]
    rows.columns = names
    rows[names[-1]] = rows[names[-1]].map({"Yes": "<i>y</i> %{x}", "No": "_n_ [a](b) -> c"})
    rows.to_csv(tmp_path / "_odd_.csv", index=False)
    page.goto(app_url)
    upload(page, tmp_path / "_odd_.csv", "Your data")
    choose(page, "What do you want to predict", names[-1])
    train(page)

    def shown():
        settled(page)
        main = page.get_by_test_id("stMain")
        assert main.locator("a[href*=example], a[href=b], .katex, i, em").count() == 0
        return main.inner_text().replace("\N{WORD JOINER}", "")

    assert "where “www.example.com” is" in shown() and "guessing “_n_ [a](b) -> c”" in shown()
    expect(page.get_by_role("cell", name="<i>y</i> %{x}")).to_be_visible()
    page.get_by_role("tab", name="Mistakes").click()
    expect(page.locator(".xtick").filter(has_text="<i>y</i> %{x}")).to_have_count(1)
    open_page(page, "Explain")
    assert all(name in shown() for name in names[1:3])
    open_page(page, "Predict")
    page.get_by_role("tab", name="One case").click()
    expect(page.locator(".ytick")).to_have_count(8)
    assert set(names[:-1]) < {
        tick.rsplit(": ", 1)[0] for tick in page.locator(".ytick").all_text_contents()
    }
    assert all(name in shown() for name in names)


def test_visitors_at_once_each_get_their_own_result(browser, app_url, tmp_path):
    assert crowd(browser, app_url, tmp_path, n_visitors=4, n_rows=1_000) > 0
