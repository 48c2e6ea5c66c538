import io
import re
from dataclasses import replace

import docx
import numpy as np
import openpyxl
import pytest
from scipy.special import expit, logit

from logit_lab.analysis import analyze
from logit_lab.modelling.card import Card
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score
from logit_lab.reading import table_from_cells
from logit_lab.reporting.card import card_grid
from logit_lab.reporting.exports.card_page import card_file
from logit_lab.reporting.exports.excel import calculator
from logit_lab.reporting.exports.excel.formulas import FIRST_INPUT, HEADER_ROW
from logit_lab.reporting.exports.reports import REPORTS
from logit_lab.reporting.figures.nomogram import nomogram_chart


@pytest.fixture(scope="module", params=["small", "lender"])
def points(request, analyses):
    full = analyses["straight"]
    recipe = replace(full.recipe, shape="points", points_scale=request.param)
    return analyze(full.table, recipe, full.table)


def test_the_calculator_adds_up_the_printed_points(points, libreoffice, monkeypatch):
    monkeypatch.setattr(calculator, "_MAX_ROWS", 100)
    model, card = points.model, Card.of(points.model)
    cells = {name: [points.table.columns[name].cell(i) for i in range(40)] for name in card.terms}
    for i, edge in enumerate(card.terms["=x"].edges):
        cells["=x"][i] = f"{edge:g}"
    cells["=x"][10:12], cells["label"][12:14] = ["", "1e6"], ["", "new"]
    book = openpyxl.load_workbook(io.BytesIO(REPORTS[".xlsx"].build(points)))
    printed = [row[:3] for row in book["Points"].iter_rows(min_row=3, values_only=True)]
    assert [row[2] for row in printed[:-1]] == list(card_grid(card).columns["Points"])
    for column, own in enumerate(cells.values(), FIRST_INPUT + 1):
        for row, cell in enumerate(own, HEADER_ROW + 2):
            book["Calculator"].cell(row, column, cell).data_type = "s"
    book.save(file := io.BytesIO())
    saved = libreoffice({"points.xlsx": file.getvalue()})["points.xlsx"]
    sheet = openpyxl.load_workbook(saved, data_only=True)["Calculator"]
    rows = list(sheet.iter_rows(HEADER_ROW + 2, HEADER_ROW + 41, values_only=True))
    scored = score(model, table_from_cells("typed", cells))
    assert [row[FIRST_INPUT + len(cells)] for row in rows] == card.totals(scored.encoded).tolist()
    assert [row[1] for row in rows] == pytest.approx(scored.probabilities[:, 1], abs=1e-9)


def test_word_holds_the_card_and_its_cost(points):
    document = docx.Document(io.BytesIO(REPORTS[".docx"].build(points)))
    first = [[cell.text for cell in row.cells] for row in document.tables[0].rows[1:]]
    assert first == [
        *map(list, zip(*card_grid(Card.of(points.model)).texts().values(), strict=True))
    ]
    assert any("Beside the full model" in paragraph.text for paragraph in document.paragraphs)


@pytest.fixture(scope="module")
def long_card():
    """Generated: twelve strong numbers, each of which earns many bands."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(12, 3000))
    cells = {f"A rather long name for number {i}": [*map(str, x[i].round(3))] for i in range(12)}
    outcome = (x.sum(axis=0) + rng.logistic(size=3000) > 0) * 1
    table = table_from_cells("long.csv", cells | {"y": [*map(str, outcome)]})
    recipe = Recipe(target="y", shape="points", points_scale="lender", max_columns=12)
    return analyze(table, recipe, table)


def test_the_card_prints_on_one_page_and_keeps_text_as_text(points, long_card, browser):
    with browser.new_page() as page:
        for analysis in (long_card, points):
            page.set_content(card_file(analysis).decode())
            for paper in ("A4", "Letter"):
                assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1
        assert "<b>x</b>" in page.inner_text("body")


def test_reading_the_nomogram_gives_the_models_probability(generate, read):
    frame = generate(2000)
    frame["y"] |= (frame.age - 50).abs() > 17
    frame.loc[::20, "dose"] = np.nan
    table = read(frame)
    recipe = Recipe(target="y", curves=("age",), no_interactions=("age", "dose", "city"))
    analysis = analyze(table, recipe, table)
    figure = nomogram_chart(analysis.interpretation).figure
    titles, labels, lines = figure.layout.yaxis.ticktext, figure.data[1], {}
    for x, y, text in zip(labels.x, labels.y, labels.text, strict=True):
        lines.setdefault(titles[round(y)], []).append((text.replace("&#37;", ""), x))
    assert titles.count("age") > 1  # the curve turns
    assert "(blank)" in dict(lines["dose"])
    rng = np.random.default_rng(0)
    cases = {
        n: [lines[n][i] for i in rng.integers(len(lines[n]), size=50)] for n in frame.columns[:3]
    }
    totals = sum(np.array([x for _, x in own]) for own in cases.values())
    ruler, risks = (np.array(lines[name], float).T for name in ("Total points", "Chance"))
    across = np.interp(totals, *ruler)
    read_off = expit(np.polyval(np.polyfit(risks[1], logit(risks[0] / 100), 1), across))
    cells = {n: [text.replace("(blank)", "") for text, _ in own] for n, own in cases.items()}
    expected = score(analysis.model, table_from_cells("cases", cells)).probabilities[:, 1]
    assert read_off == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", ["curved", "many", "text"])
def test_no_nomogram_where_the_terms_allow_none(analyses, name):
    assert nomogram_chart(analyses[name].interpretation) is None
