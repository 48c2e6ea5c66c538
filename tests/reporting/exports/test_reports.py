import io
import json
from html.parser import HTMLParser

import docx
import openpyxl
import pytest

from logit_lab import __version__
from logit_lab.reporting.explanation import Explanation
from logit_lab.reporting.exports.contents import MAX_DOCUMENT_ROWS, PrintedTable
from logit_lab.reporting.exports.excel import calculator
from logit_lab.reporting.exports.reports import REPORTS
from logit_lab.reporting.grid import Grid
from logit_lab.reporting.performance import classification_report
from logit_lab.reporting.summary import paragraphs, summarise

MODELS = ["curved", "explain", "many", "text"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.charts = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        if text.strip() and self.tags[-1] == ("script", {"type": "application/json"}):
            self.charts.append(json.loads(text))
        elif text.strip() and self.tags[-1][0] not in ("script", "style"):
            self.texts.append(text)


def texts_in(suffix, data):
    if suffix == ".html":
        return Page(data.decode()).texts
    if suffix == ".docx":
        return [p.text for p in docx.Document(io.BytesIO(data)).element.xpath("//w:p")]
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
    return [cell.value for sheet in book for row in sheet for cell in row if cell.data_type == "s"]


@pytest.fixture(autouse=True)
def short_calculator(monkeypatch):
    monkeypatch.setattr(calculator, "_MAX_ROWS", 30)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("suffix", REPORTS)
def test_a_report_says_what_the_pages_say(suffix, name, analyses):
    analysis = analyses[name]
    texts = texts_in(suffix, REPORTS[suffix].build(analysis))
    outcome, whole = analysis.model.outcome, "\n".join(texts)
    assert set(paragraphs(summarise(analysis))) <= set(texts)
    assert Explanation(analysis).methods in texts
    assert {*outcome.classes, *analysis.table.columns, "Seed", __version__} <= set(texts)
    assert analysis.table.name in whole
    assert all(finding.message in whole for finding in analysis.findings)
    assert all(grid.title in whole for grid in Explanation(analysis).grids)


@pytest.mark.parametrize("name", ["curved", "many"])
def test_html_holds_its_charts_and_no_users_markup_or_outside_link(name, analyses):
    page = Page(REPORTS[".html"].build(analyses[name]).decode())
    tags = [tag for tag, _ in page.tags]
    assert len(page.charts) == tags.count("figure") >= 7
    assert all(chart["data"] for chart in page.charts)
    assert not {"i", "u"} & set(tags) and "y" not in page.texts and "x" not in page.texts
    links = [
        value for _, given in page.tags for key, value in given.items() if key in ("src", "href")
    ]
    assert all(link.startswith("#") for link in links)


def test_word_tables_hold_the_pages_cells(analyses):
    analysis = analyses["many"]
    texts = classification_report(analysis.decision, analysis.model.outcome).texts()
    tables = docx.Document(io.BytesIO(REPORTS[".docx"].build(analysis))).tables
    found = [[[cell.text for cell in column.cells] for column in t.columns] for t in tables]
    assert [[name, *cells] for name, cells in texts.items()] in found


def test_workbook_tables_hold_unrounded_numbers(analyses):
    analysis = analyses["curved"]
    book = openpyxl.load_workbook(io.BytesIO(REPORTS[".xlsx"].build(analysis)))
    row = next(row for row in book["Scores"] if row[0].value == "Ranking (AUC)")
    assert row[1].value == pytest.approx(analysis.decision.evaluation.auc.value, abs=1e-15)
    assert row[1].number_format == "0.000"


def test_a_document_says_when_it_cuts_a_table_short():
    table = PrintedTable.of(Grid("Long", {"n": range(1000)}))
    assert len(table.rows) == MAX_DOCUMENT_ROWS
    assert "first 200 of 1,000 rows" in table.note


def test_word_holds_a_papers_figures_and_its_sample(analyses):
    data = REPORTS[".docx"].build(analyses["explain"])
    texts, pictures = texts_in(".docx", data), docx.Document(io.BytesIO(data)).inline_shapes
    titles = [text for text in texts if text.startswith("Figure ")]
    assert [title.split(".")[0] for title in titles] == [f"Figure {i + 1}" for i in range(9)]
    for kind in ("Forest plot", "Predicted probability by", "ROC", "Calibration", "Decision curve"):
        assert kind in " ".join(titles)
    assert any(title.endswith("Nomogram") for title in titles)
    assert len(pictures) == 9 and all(picture.width.cm <= 16.6 for picture in pictures)
    assert "Read from the file" in texts and any("Riley's criteria" in text for text in texts)
