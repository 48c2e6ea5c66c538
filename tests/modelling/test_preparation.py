"""Preparation steps, against the same preparation done in pandas on generated deals."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from logit_lab.analysis import analyze, evaluate
from logit_lab.cli import main
from logit_lab.columns import ColumnFormat, parse
from logit_lab.columns.typed import as_typed, typed_table
from logit_lab.comparison import compare_recipes
from logit_lab.findings import InputError
from logit_lab.modelling.carry_over import carry_over
from logit_lab.modelling.entry_fields import entry_fields
from logit_lab.modelling.plan import make_plan
from logit_lab.modelling.preparation import prepare
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import needed_columns, score, unlabelled_rows
from logit_lab.modelling.steps import Bands, Interval, KeepLevels, KeepRange, NotYetKnown, Recode
from logit_lab.reading import read_table
from logit_lab.reporting.exports.contents import build_report
from logit_lab.reporting.exports.excel.workbook import write
from logit_lab.reporting.exports.predictions import prediction_table, predictions_csv
from logit_lab.storage.model_file import load_model, save_model

REGIONS = {"West": "West", "North": "Cold", "East": "Cold", "South": "Warm"}
STEPS = (
    NotYetKnown("status", ("Open",)),
    KeepLevels("kind", ("test",), exclude=True),
    KeepRange("size", low=5),
    Recode("region", tuple(REGIONS.items())),
    Bands("size", "size band", (20.0, 50.0)),
    Interval("opened", "quoted", "wait", "days"),
)
RECIPE = Recipe(target="status", goal="explain", steps=STEPS, time="", ignore=("kind",))


def table_of(frame, **options):
    return read_table(frame.to_csv(index=False, **options).encode(), "deals.csv")


def cells(step, **columns):
    table = prepare(table_of(pd.DataFrame({"n": 1, **columns})), Recipe(steps=(step,)))
    return table.columns[getattr(step, "name", step.column)].text().to_pylist()


@pytest.fixture(scope="module")
def deals():
    random, n = np.random.default_rng(0), 900
    opened = pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 700, n), "D")
    wait, size = random.integers(0, 60, n), random.integers(1, 90, n)
    won = random.random(n) < 1 / (1 + np.exp(wait / 20 - 1 - (size >= 50)))
    columns = {
        "kind": random.choice(["real", "renewal", "test"], n),
        "region": random.choice(list(REGIONS), n),
        "size": size,
        "opened": opened,
        "quoted": opened + pd.to_timedelta(wait, "D"),
        "status": np.where(random.random(n) < 0.15, "Open", np.where(won, "Won", "Lost")),
    }
    return pd.DataFrame(columns)


@pytest.fixture(scope="module")
def analysis(deals):
    return analyze(table_of(deals, date_format="%d/%m/%Y"), replace(RECIPE, positive="Won"))


def kept(deals):
    return (deals.kind != "test") & (deals["size"] >= 5)


def test_the_model_is_that_of_the_same_preparation_in_pandas(deals, analysis):
    import statsmodels.formula.api as smf

    frame = deals.assign(
        won=1 * (deals.status == "Won"),
        region=deals.region.map(REGIONS),
        band=pd.cut(deals["size"], [0, 20, 50, 100], right=False),
        wait=(deals.quoted - deals.opened).dt.days,
    )
    rows = frame[kept(deals) & (deals.status != "Open")]
    oracle = smf.logit("won ~ region + band + wait", rows).fit(disp=0)
    model = load_model(save_model(analysis.model), "model.json")
    assert sum(model.class_counts) == len(rows)
    assert model.encoder.inputs["region"].levels == ("West", "Cold", "Warm")
    assert model.encoder.inputs["size band"].levels == ("under 20", "20 to under 50", "50 or more")
    assert model.recipe.steps == STEPS
    new = table_of(deals.drop(columns=["status", "kind"]).rename(columns=str.upper))
    assert score(model, new).probabilities[:, 1] == pytest.approx(oracle.predict(frame), abs=1e-6)


def test_every_row_is_scored_and_downloaded_as_it_came(deals, analysis):
    scored = score(analysis.model, table_of(deals))
    file = predictions_csv(prediction_table(scored, reasons=True), for_excel=False).decode()
    rows = pd.DataFrame(csv.DictReader(io.StringIO(file)))
    assert list(rows)[:7] == [*deals, "predicted"]
    assert rows[list(deals)].to_numpy().tolist() == deals.astype(str).to_numpy().tolist()
    assert (rows.notes.str.contains("learned only from rows") == ~kept(deals)).all()
    assert rows.reason_1.str.contains("wait is").any()
    assert list(scored.take(np.arange(5)).notes) == list(scored.notes[:5])


def test_only_kept_rows_test_the_model_and_open_ones_are_to_classify(deals, analysis):
    table, is_open = table_of(deals), deals.status == "Open"
    tested = evaluate(analysis.model, table)
    assert list(tested.decision.evaluation.rows) == list(deals.index[kept(deals) & ~is_open])
    assert tested.findings == []
    assert list(unlabelled_rows(analysis.model, table)) == list(deals.index[kept(deals) & is_open])


def test_one_case_is_typed_as_a_file_holds_it(analysis):
    fields = entry_fields(analysis.model)
    assert {*fields} == {*needed_columns(analysis.model)} == {"region", "size", "opened", "quoted"}
    assert fields["region"].levels == tuple(REGIONS)
    case = {n: [as_typed(f.typical, f.format)] for n, f in fields.items() if n != "region"}
    assert score(analysis.model, typed_table({**case, "region": ["east"]})).notes[0] == ""
    case = {"region": ["East"], "size": ["20"], "opened": ["01/02/2024"], "quoted": ["01/03/2024"]}
    table = score(analysis.model, typed_table(case)).table
    found = [table.columns[name].cell(0) for name in ("region", "size band", "wait")]
    assert found == ["Cold", "20 to under 50", "29"]


def test_the_calculator_says_what_to_enter(analysis):
    book = openpyxl.load_workbook(io.BytesIO(write(build_report(analysis))))
    assert "Preparation sheet" in book["Calculator"]["A2"].value
    lines = [row[0] for row in book["Preparation"].values]
    assert "“wait” is the time from “opened” to “quoted” in days." in lines


@pytest.mark.parametrize(
    "damage",
    [
        lambda steps: steps[4]["step"].update(edges=[5, 1]),
        lambda steps: steps[5]["formats"].pop(),
        lambda steps: steps[1]["step"].pop("exclude"),
        lambda steps: steps[0]["step"].update(formula="1"),
    ],
)
def test_a_damaged_step_is_refused(analysis, damage):
    file = json.loads(save_model(analysis.model))
    damage(file["preparation"])
    with pytest.raises(InputError, match="damaged"):
        load_model(json.dumps(file).encode(), "model.json")


def test_an_anniversary_is_a_whole_number_of_years():
    born = ["2000-03-01", "2000-03-01", "2001-12-31", ""]
    seen = ["2018-03-01", "2018-02-28", "2019-12-31", "2020-01-01"]
    ages = cells(Interval("born", "seen", "age", "years"), born=born, seen=seen)
    assert ages == ["18", "17.989", "18", ""]


def test_a_recode_may_swap_blank_and_order_and_leaves_other_labels():
    step = Recode("x", (("b", "a"), ("A", "b"), ("c", ""), ("042", "p"), ("0042", "q")))
    labels = ["a", "B ", "c", "d", "", "0042", "042"]
    assert cells(step, x=labels) == ["b", "a", "", "d", "", "q", "p"]
    table = table_of(pd.DataFrame({"x": [1, 2, 3] * 4, "y": 0}))
    table = prepare(table, Recipe(steps=(Recode("x", (("3", "3"), ("1", "1"), ("2", "2"))),)))
    assert parse(table, ColumnFormat("x", "category")).labels == ("3", "1", "2")


def test_bands_follow_the_codes_for_missing():
    table = table_of(pd.DataFrame({"age": [10, 20, 99, 70], "y": [0, 1, 0, 1]}))
    recipe = Recipe(steps=(Bands("age", "group", (20.0,)),))
    assert prepare(table, recipe).columns["group"].cell(2) == "20 or more"
    recipe = replace(recipe, formats=(ColumnFormat("age", "number", missing=("99",)),))
    assert prepare(table, recipe).columns["group"].cell(2) == ""


def test_a_date_range_holds_its_last_day_whole():
    times = ["2024-01-01 00:00", "2024-01-31 23:00", "2024-02-01 00:00", ""]
    last = float(np.datetime64("2024-01-31").astype(int))
    assert cells(KeepRange("at", high=last, is_date=True), at=times) == times[:2]


def test_what_the_outcome_is_made_from_is_no_predictor(deals):
    steps = (STEPS[5], Bands("wait", "slow", (30.0,)), Bands("wait", "speed", (10.0, 30.0)))
    plan = make_plan(table_of(deals), Recipe(target="slow", steps=steps))
    assert [format.name for format in plan.predictors] == ["kind", "region", "size", "status"]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (KeepRange("size", low=500), "No row is left where “size” is 500 or more"),
        (Bands("region", "new", (1.0,)), "“region” is not read as numbers"),
        (Bands("size", "Region", (1.0,)), "a name of its own"),
        (Interval("opened", "closed", "wait"), "no column “closed”"),
    ],
)
def test_a_step_that_cannot_be_done_is_named_and_can_be_undone(deals, step, words):
    recipe = Recipe(steps=(STEPS[0], step))
    with pytest.raises(InputError, match=words) as refusal:
        make_plan(table_of(deals), recipe)
    assert recipe.mended(refusal.value.fix.changes).steps == STEPS[:1]


def test_steps_carry_over_as_far_as_they_fit(deals):
    recipe = replace(RECIPE, curves=("wait",), reference=(("region", "Warm"),))
    carried = carry_over(recipe, table_of(deals.drop(columns="quoted")))
    assert carried.recipe == replace(recipe, steps=STEPS[:5], curves=())
    assert (carried.dropped.steps, carried.dropped.curves) == (STEPS[5:], ("wait",))


def test_runs_are_compared_only_on_the_same_rows(deals):
    table = table_of(deals)
    comparison = compare_recipes(table, RECIPE, replace(RECIPE, steps=STEPS[:3]))
    assert comparison.evaluations[0].n == (kept(deals) & (deals.status != "Open")).sum()
    with pytest.raises(InputError, match="keep different rows"):
        compare_recipes(table, RECIPE, replace(RECIPE, steps=STEPS[:1]))


def test_the_methods_and_the_flow_of_rows_state_the_steps(deals, analysis):
    sections = {section.title: section for section in build_report(analysis).sections}
    methods = " ".join(sections["Methods and settings"].prose)
    assert "Only rows where “size” is 5 or more were kept." in methods
    assert "“North” and “East” were merged as “Cold”; “South” became “Warm”" in methods
    assert sections["Data used"].grids[0].columns["Rows"] == [
        len(deals),
        (~kept(deals)).sum(),
        (kept(deals) & (deals.status == "Open")).sum(),
        (kept(deals) & (deals.status != "Open")).sum(),
    ]


def test_the_command_line_repeats_a_models_steps(deals, analysis, tmp_path, capsys):
    data, model = tmp_path / "deals.csv", tmp_path / "model.json"
    deals.to_csv(data, index=False)
    model.write_bytes(save_model(analysis.model))
    main(["fit", str(data), "--like", str(model), "--json"])
    rows = json.loads(capsys.readouterr().out)["rows"]
    assert rows == {"read": len(deals), "used": sum(analysis.model.class_counts)}
