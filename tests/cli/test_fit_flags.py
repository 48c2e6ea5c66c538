"""Each flag of `logit-lab fit`, shown by its effect on generated rows."""

import json
import shlex
from dataclasses import replace
from io import StringIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_score, recall_score

from logit_lab.analysis import analyze

# The quickest model, for flags that do not bear on its terms.
PLAIN = "--goal explain "


@pytest.fixture
def fit(run, rows):
    def fit(flags="", frame=None, file="rows.csv"):
        if frame is not None:
            frame.to_csv(file, index=False)
        status, output, error = run("fit", file, "--json", *shlex.split(flags))
        assert status == 0, error
        return json.loads(output)

    return fit


def used(result):
    return [column["name"] for column in result["columns"] if column["used"]]


def terms(result, column):
    return [term for term in result["terms"] if term["column"] == column]


def coefficients(result):
    return [term["coefficient"] for term in result["terms"]]


def codes(result):
    return {finding["code"] for finding in result["findings"]}


def test_sheet(fit, rows):
    with pd.ExcelWriter("book.xlsx") as book:
        rows.to_excel(book, sheet_name="All", index=False)
        rows[:100].to_excel(book, sheet_name="Some", index=False)
    assert fit(PLAIN, file="book.xlsx")["rows"]["read"] == 300
    assert fit(PLAIN + "--sheet Some", file="book.xlsx")["rows"]["read"] == 100


@pytest.mark.parametrize(("encoding", "name"), [("cp1252", "âge"), ("cp1251", "вge")])
def test_encoding(fit, rows, encoding, name):
    rows.rename(columns={"age": "âge"}).to_csv("rows.csv", index=False, encoding="cp1252")
    assert used(fit(PLAIN + f"--encoding {encoding}"))[0] == name


def test_separator(fit, rows):
    rows.to_csv("rows.csv", index=False, sep="~")
    assert used(fit(PLAIN + "--separator ~")) == ["age", "dose", "city"]


def test_header_row(fit):
    assert used(fit(PLAIN + "--header-row 0"))[:2] == ["column_1", "column_2"]


def test_keep_total_row(fit, rows):
    rows = rows.astype(object)
    rows.loc[300] = ["Total", rows.dose.sum(), "", rows.y.sum()]
    assert fit(PLAIN, rows)["rows"]["read"] == 300
    assert fit("--shape straight --target y --keep-total-row")["rows"]["read"] == 301


def test_target_positive_and_classes(fit):
    every = fit(PLAIN + "--target city")
    assert (every["target"], sorted(every["classes"])) == ("city", ["Bern", "Oslo", "Rome"])
    one = fit(PLAIN + "--target city --positive Oslo")
    assert (one["positive"], len(one["classes"]), one["rows"]["used"]) == ("Oslo", 2, 300)
    two = fit(PLAIN + "--target city --classes Bern Rome")
    assert sorted(two["classes"]) == ["Bern", "Rome"]
    assert two["rows"]["used"] == 300 - every["validation"]["report"]["Oslo"]["support"]


def test_split_at(fit, rows):
    result = fit(PLAIN + "--target age --split-at 55")
    assert result["validation"]["report"][result["positive"]]["support"] == (rows.age > 55).sum()


def test_use_and_ignore(fit):
    assert used(fit(PLAIN + "--use age city")) == ["age", "city"]
    assert used(fit(PLAIN + "--ignore age city")) == ["dose"]


def test_categorical(fit, rows):
    rows["city"] = rows.city.map({"Bern": 1, "Oslo": 2, "Rome": 3})
    assert len(terms(fit(PLAIN, rows), "city")) == 1
    assert len(terms(fit(PLAIN + "--categorical city"), "city")) == 2


def test_missing(fit, rows):
    rows.loc[:9, "age"] = 0
    assert fit(PLAIN, rows)["rows"]["used"] == 300
    assert fit(PLAIN + "--missing age=0")["rows"]["used"] == 290


def test_decimal(fit, rows):
    rows["dose"] = rows.dose.map("{:.3f}".format).str.replace(".", ",")
    [comma] = terms(fit(PLAIN + "--decimal dose=,", rows), "dose")
    [point] = terms(fit(PLAIN + "--decimal dose=."), "dose")
    assert comma["coefficient"] == approx(1000 * point["coefficient"])


def test_date_order(fit, rows):
    first = np.clip(rows.dose.round(), 1, 12).astype(int)
    for order, iso in (("dmy", "2024-03-{:02}"), ("mdy", "2024-{:02}-03")):
        either = rows.assign(dose=first.map("{:02}/03/2024".format))
        expected = coefficients(fit(PLAIN, rows.assign(dose=first.map(iso.format))))
        assert coefficients(fit(PLAIN + f"--date-order dose={order}", either)) == approx(expected)


def test_goal_and_penalty(fit):
    assert fit("--goal predict")["method"] == "ridge"
    exact = fit("--goal explain")
    assert exact["method"] == "maximum-likelihood"
    assert fit("--penalty none --shape straight")["method"] == "maximum-likelihood"
    for penalty in ("ridge", "lasso", "elastic-net"):
        result = fit(PLAIN + f"--penalty {penalty}")
        assert result["method"] == penalty
        assert np.abs(coefficients(result)).sum() < np.abs(coefficients(exact)).sum()


def test_shape_and_curves(fit, rows):
    assert len(terms(fit(PLAIN + "--curves age"), "age")) > 1
    bent = rows.assign(y=(abs(rows.age - 50) + 3 * rows.y > 8).astype(int))
    assert len(terms(fit("", bent), "age")) > 1
    assert len(terms(fit("--shape straight"), "age")) == 1
    assert len(terms(fit("--no-curves age"), "age")) == 1


def test_rising_and_falling(fit, rows):
    bent = rows.assign(y=(abs(rows.age - 50) + 3 * rows.y > 8).astype(int))
    rising = [term["coefficient"] for term in terms(fit("--rising age", bent), "age")]
    falling = [term["coefficient"] for term in terms(fit("--falling age", bent), "age")]
    assert min(falling) < max(falling) == 0 == min(rising) < max(rising)


def test_interactions(fit, rows):
    assert len(terms(fit(PLAIN + "--interactions age:dose"), "age × dose")) == 1
    crossed = rows.assign(y=((rows.age - 50) * (rows.dose - 5.5) + 8 * rows.y > 4).astype(int))
    assert any(term["column"] in ("age × dose", "dose × age") for term in fit("", crossed)["terms"])
    assert not any("×" in str(term["column"]) for term in fit("--no-interactions age")["terms"])


def test_reference(fit):
    result = fit(PLAIN + "--reference city=Rome")
    assert [term["level"] for term in terms(result, "city")] == ["Bern", "Oslo"]


def test_units(run, fit):
    [age] = terms(fit(PLAIN), "age")
    per_ten = f"{age['odds_ratio'] ** 10:.2f}"
    for step in (1, 10):
        text = run("fit", "rows.csv", *PLAIN.split(), "--units", f"age={step}")[1]
        [line] = [line for line in text.splitlines() if line.startswith("  age")]
        assert (per_ten in line) == (step == 10)


def test_weights_and_their_kind(fit, rows):
    rows.insert(0, "n", np.arange(300) % 3 + 1)
    counts = fit(PLAIN + "--weights n", rows)
    sampling = fit(PLAIN + "--weights n --weight-kind sampling")
    oracle = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
    oracle.fit(pd.get_dummies(rows[["age", "dose", "city"]], drop_first=True), rows.y, rows.n)
    for result in (counts, sampling):
        assert coefficients(result)[1:] == approx(oracle.coef_[0], abs=1e-5)
    # Counts double the number of cases, and sampling weights do not.
    assert terms(counts, "dose")[0]["p_value"] < terms(sampling, "dose")[0]["p_value"]


def test_a_test_file(fit, generate):
    generate(70, seed=1).to_csv("test.csv", index=False)
    validation = fit(PLAIN + "--test test.csv")["validation"]
    assert (validation["method"], validation["rows"]) == ("test-file", 70)


def test_the_latest_period(fit, rows):
    rows.insert(0, "day", pd.date_range("2024-01-01", periods=300))
    validation = fit(PLAIN + "--test-latest day", rows)["validation"]
    assert (validation["method"], validation["rows"]) == ("latest-period", 60)


def test_group(fit, rows):
    rows.insert(0, "ward", [f"w{i % 10}" for i in range(300)])
    assert "ward" not in fit(PLAIN, rows)["validation"]["description"]
    grouped = fit(PLAIN + "--group ward")
    assert "ward" in grouped["validation"]["description"]
    assert "few-groups" in codes(grouped)


def test_seed(fit):
    first, again, other = (fit(PLAIN + f"--seed {seed}") for seed in (1, 1, 2))
    assert first == again
    assert first["validation"]["log_loss"] != other["validation"]["log_loss"]


@pytest.mark.parametrize(
    ("flags", "changes"),
    [
        ("--solver batch", {}),
        ("--solver batch --epochs 5", {"epochs": 5}),
        ("--solver batch --learning-rate 0.0002", {"rate": 0.0002}),
        ("--solver batch --gradient sum --learning-rate 1e-6", {"rate": 300e-6}),
        ("--solver batch --start ones", {"start": 1.0}),
        ("--solver stochastic --no-shuffle", {"batch": 1}),
        ("--solver mini-batch --no-shuffle --batch-size 50", {"batch": 50}),
    ],
)
def test_the_ascent_takes_the_textbook_steps(fit, rows, flags, changes):
    def ascend(epochs=2, rate=0.001, start=0.0, batch=300):
        X, y, theta = np.c_[np.ones(300), rows.dose], rows.y.to_numpy(), np.full(2, start)
        for part in [*np.split(np.arange(300), 300 // batch)] * epochs:
            theta += rate * X[part].T @ (y[part] - expit(X[part] @ theta)) / batch
        return theta

    usual = PLAIN + "--use dose --scaling none --epochs 2 --learning-rate 0.001 "
    assert coefficients(fit(usual + flags)) == approx(ascend(**changes))


def test_scaling_makes_the_ascent_independent_of_units(fit, rows):
    flags = PLAIN + "--use dose --solver batch --epochs 2 --learning-rate 0.001 --scaling "
    for scaling, independent in (("standard", True), ("max", True), ("none", False)):
        one, two = (
            coefficients(fit(flags + scaling, rows.assign(dose=rows.dose * k))) for k in (1, 2)
        )
        assert (one[1] == approx(2 * two[1])) == independent


def test_only_shuffling_makes_the_ascent_depend_on_the_seed(fit):
    flags = PLAIN + "--solver stochastic --epochs 1 --learning-rate 0.01 "
    for flag, differs in (("--shuffle", True), ("--no-shuffle", False)):
        one, two = (coefficients(fit(flags + f"{flag} --seed {seed}")) for seed in (1, 2))
        assert (one != approx(two)) == differs


@pytest.mark.parametrize(
    ("flags", "cutoff"), [("--cutoff 0.3", 0.3), ("--costs 1 4", 0.2), ("--action 10 0.5 50", 0.4)]
)
def test_a_cutoff_from_amounts(fit, flags, cutoff):
    assert fit(PLAIN + flags)["cutoff"] == approx(cutoff)


@pytest.fixture
def flagged(run, fit, generate):
    """The outcomes of a test file, and which rows the saved model flags under a cut-off rule."""
    test = generate(200, seed=1)
    test.to_csv("test.csv", index=False)

    def flagged(flags):
        fit(PLAIN + f"--test test.csv --model m.json {flags}")
        return test.y, pd.read_csv(StringIO(run("predict", "m.json", "test.csv")[1])).predicted

    return flagged


def test_capacity(flagged):
    assert flagged("--capacity 40")[1].sum() == 40


@pytest.mark.parametrize(
    ("flag", "score", "aim"),
    [("--recall", recall_score, 0.9), ("--precision", precision_score, 0.8)],
)
def test_a_cutoff_that_reaches_a_share(flagged, flag, score, aim):
    assert score(*flagged("")) < aim <= score(*flagged(f"{flag} {aim}")) < aim + 0.05


def test_balanced(fit, rows):
    rare = rows.assign(y=rows.y * (rows.index % 2))
    usual, best = (fit(PLAIN + f, rare)["validation"]["report"]["1"] for f in ("", "--balanced"))
    assert best["f1"] > usual["f1"]


def test_model_reports_and_json(run, fit):
    result = fit(PLAIN + "--model m.json --report r.html --report r.docx --report r.xlsx")
    assert run("predict", "m.json", "rows.csv")[1].count("\n") == 301
    assert "dose" in Path("r.html").read_text("utf-8")
    assert b"dose" in ZipFile("r.docx").read("word/document.xml")
    assert any(
        "dose" in s.to_string() for s in pd.read_excel("r.xlsx", None, engine="openpyxl").values()
    )
    text = " ".join(run("fit", "rows.csv", *PLAIN.split())[1].split())
    assert (
        text.startswith(" ".join(result["summary"])) and result["summary"][0] == result["verdict"]
    )


def test_a_project_stands_in_for_the_data_and_for_the_model(fit, run, rows):
    rows[:80].to_csv("test.csv", index=False)
    first = fit("--ignore dose --recall 0.9 --test test.csv --project p.logitlab --model m.json")
    assert fit(file="p.logitlab") == first
    assert run("predict", "p.logitlab", "rows.csv") == run("predict", "m.json", "rows.csv")
    changed = fit("--penalty lasso", file="p.logitlab")
    assert (changed["method"], used(changed)) == ("lasso", ["age", "city"])


def test_a_project_that_now_trains_differently_keeps_its_model_until_retrained(fit, monkeypatch):
    first = fit("--project p.logitlab --model m.json")
    monkeypatch.setattr(
        "logit_lab.cli.commands.analyze",
        lambda table, recipe, *rest: analyze(table, replace(recipe, ignore=("age",)), *rest),
    )
    kept = fit("--model again.json", file="p.logitlab")
    assert kept["validation"]["auc"] == first["validation"]["auc"]
    assert Path("again.json").read_bytes() == Path("m.json").read_bytes()
    assert "age" not in used(fit("--retrain", file="p.logitlab"))


@pytest.mark.parametrize("saved", ["m.json", "p.logitlab"])
def test_like_repeats_the_settings_that_fit_and_names_the_rest(fit, run, generate, saved):
    kept = PLAIN + "--positive 0 --recall 0.9 --units age=10 "
    fit(kept + "--ignore dose --reference city=Rome --model m.json --project p.logitlab")
    later = generate(300, seed=1).drop(columns="dose").replace("Rome", "Pisa")
    assert fit(f"--like {saved}", later, "later.csv") == fit(kept, file="later.csv")
    assert "dropped: ignore (dose) and reference" in run("fit", "later.csv", "--like", saved)[2]
    assert fit(f"--like {saved} --cutoff 0.3", file="later.csv")["cutoff"] == 0.3


def test_time_tests_forward_when_the_outcome_drifts_unless_declined(fit):
    rng, n = np.random.default_rng(0), 3000
    days, x = np.sort(rng.integers(0, 1095, n)), rng.normal(size=n).round(3)
    frame = pd.DataFrame({"day": np.datetime64("2021-01-01") + days, "x": x})
    frame["y"] = (rng.random(n) < expit((days - 547) / 300 + 0.5 * x)).astype(int)
    forward = fit("--target y --time day", frame)["validation"]
    mixed = fit("--target y --time ''")["validation"]
    assert (forward["method"], mixed["method"]) == ("forward", "cross-validation")
    assert forward["auc"] < mixed["auc"] - 0.05


def test_keep_codes_reads_a_code_for_missing_as_a_number(fit):
    def codes(flags):
        file = Path(__file__).parents[1] / "columns/files/code_9999999.csv"
        return {finding["code"] for finding in fit(PLAIN + flags, file=file)["findings"]}

    assert "missing-code-blanked" in codes("") - codes("--keep-codes income")
