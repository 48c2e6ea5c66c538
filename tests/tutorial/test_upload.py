"""Two columns of the user's table as points."""

import numpy as np
import pytest

from logit_lab.findings import InputError
from logit_lab.modelling.plan import make_plan
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import read_table
from logit_lab.tutorial.animation import animation
from logit_lab.tutorial.experiment import Experiment
from logit_lab.tutorial.runs import run_experiment
from logit_lab.tutorial.surface import LossSurface
from logit_lab.tutorial.upload import MOST_ROWS, numeric_columns, upload_points


def planned(lines, **choices):
    table = read_table("\n".join(lines).encode(), "mine.csv")
    return table, make_plan(table, Recipe(target="y", **choices))


def test_blank_rows_are_left_out_and_counted():
    table, plan = planned(["a,b,y", "1.5,2,no", "2.5,,yes", "3.5,1,yes", "0.5,7,no", "4.5,3,yes"])
    points = upload_points(table, plan, ("b", "a"), 1)
    assert points.xy.tolist() == [[2, 1.5], [1, 3.5], [7, 0.5], [3, 4.5]]
    assert points.labels.tolist() == [0, 1, 0, 1] and points.classes == ("no", "yes")
    assert "Left out for blanks: 1 row" in points.about


def test_one_of_three_classes_stands_against_the_rest(samples):
    table = read_table((samples / "iris.csv").read_bytes(), "iris.csv")
    plan = make_plan(table, Recipe())
    points = upload_points(table, plan, tuple(numeric_columns(plan)[:2]), 1)
    assert points.classes == ("not versicolor", "versicolor")
    assert np.flatnonzero(points.labels).tolist() == list(range(50, 100))


def test_a_large_file_is_sampled_and_keeps_its_rare_class():
    rows = (f"{i % 97}.5,{i % 89}.25,{int(i < 3)}" for i in range(20_000))
    points = upload_points(*planned(["a,b,y", *rows]), ("a", "b"), 1)
    assert len(points.labels) <= MOST_ROWS + 1 and points.labels.sum() == 1
    assert "of 20,000 rows" in points.about


def test_a_row_with_a_count_stands_for_that_many():
    lines = ["a,b,n,y", "1.5,2.5,3,no", "2.5,0.5,2,yes", "3.5,4.5,1,no"]
    table, plan = planned(lines, weights="n")
    assert numeric_columns(plan) == ["a", "b"]
    assert upload_points(table, plan, ("a", "b"), 1).labels.tolist() == [0, 0, 0, 1, 1, 0]


def test_too_few_columns_of_numbers_are_refused():
    table, plan = planned(["a,b,y", *(f"{i}.5,{'uv'[i % 2]},{i // 5}" for i in range(10))])
    with pytest.raises(InputError, match="only “a”"):
        numeric_columns(plan)
    with pytest.raises(InputError, match="two different columns"):
        upload_points(table, plan, ("a", "a"), 1)


def test_names_reach_the_charts_as_text():
    rows = (f"{i % 7}.5,{i % 5}.5,{('<i>no', 'yes')[i % 2]}" for i in range(30))
    points = upload_points(*planned(["<b>a,%{x},y", *rows]), ("<b>a", "%{x}"), 1)
    text = animation(run_experiment(LossSurface.of(points, Experiment()), Experiment()))
    assert "&lt;b&gt;a" in text and "&lt;i&gt;no" in text and "&#37;{x}" in text
