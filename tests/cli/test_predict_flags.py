"""Each flag of `logit-lab predict`, shown by its effect on generated rows."""

from functools import partial
from io import StringIO
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal


@pytest.fixture
def predict(run, rows):
    assert run("fit", "rows.csv", "--goal", "explain", "--model", "model.json")[0] == 0

    def predict(flags="", file="rows.csv"):
        status, output, error = run("predict", "model.json", file, *flags.split())
        assert status == 0, error
        return pd.read_csv(StringIO(output)) if output else None

    return predict


@pytest.mark.parametrize(
    ("name", "load"),
    [("out.csv", pd.read_csv), ("out.xlsx", partial(pd.read_excel, engine="openpyxl"))],
)
def test_output(predict, name, load):
    assert predict(f"--output {name}") is None
    assert load(name).probability.tolist() == pytest.approx(predict().probability, abs=1e-4)


def test_ranked(predict):
    in_order = predict().probability.tolist()
    assert predict("--ranked").probability.tolist() == sorted(in_order, reverse=True) != in_order


def test_reasons(predict):
    reasons = predict("--reasons").drop(columns=predict().columns)
    assert reasons.shape == (300, 3)
    assert reasons.iloc[:, 0].str.contains("age|dose|city").all()


def test_cutoff(predict):
    result = predict("--cutoff 0.3")
    assert result.predicted.tolist() == (result.probability >= 0.3).tolist()
    assert result.predicted.sum() > predict().predicted.sum()


def test_rename(run, predict, rows):
    rows.rename(columns={"age": "years"}).to_csv("new.csv", index=False)
    assert run("predict", "model.json", "new.csv")[0] == 2
    assert_frame_equal(predict("--rename years=age", "new.csv"), predict())


def test_sheet(predict, rows):
    with pd.ExcelWriter("book.xlsx") as book:
        rows.to_excel(book, sheet_name="All", index=False)
        rows[:5].to_excel(book, sheet_name="Some", index=False)
    assert [len(predict(flags, "book.xlsx")) for flags in ("", "--sheet Some")] == [300, 5]


@pytest.mark.parametrize(("encoding", "word"), [("cp1252", "âge"), ("cp1251", "вge")])
def test_encoding(predict, rows, encoding, word):
    rows.assign(word="âge").to_csv("new.csv", index=False, encoding="cp1252")
    assert set(predict(f"--encoding {encoding}", "new.csv").word) == {word}


def test_separator(predict, rows):
    rows.to_csv("new.csv", index=False, sep="~")
    assert_frame_equal(predict("--separator ~", "new.csv"), predict())


def test_header_row(predict, rows):
    with Path("new.csv").open("w", newline="") as file:
        file.write(rows[:3].to_csv(index=False) + rows[3:5].to_csv(index=False))
    assert len(predict("", "new.csv")) == 5
    assert predict("--header-row 5", "new.csv").age.tolist() == rows.age[3:5].tolist()


def test_keep_total_row(predict, rows):
    rows = rows.astype(object)
    rows.loc[300] = ["Total", rows.dose.sum(), "", rows.y.sum()]
    rows.to_csv("new.csv", index=False)
    assert [len(predict(flags, "new.csv")) for flags in ("", "--keep-total-row")] == [300, 301]
