"""Bins, rates and their words, against pandas and statsmodels on generated tables."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

from logit_lab.columns import ColumnFormat, profile_columns
from logit_lab.evaluation.distributions import cases_of, distribution
from logit_lab.modelling.plan import make_plan
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import read_table
from logit_lab.reporting.distributions import contents_phrase, rate_phrase, rate_sentence
from logit_lab.reporting.figures.distribution import distribution_chart


def found_in(frame, **choices):
    table = read_table(frame.to_csv(index=False).encode(), "generated.csv")
    plan = make_plan(table, Recipe(target="y", group="", time="", **choices))
    cases = cases_of(table, plan, np.arange(table.n_rows))
    found = {n: distribution(table, role.format, cases) for n, role in plan.roles.items()}
    for name, each in found.items():
        assert contents_phrase(table, profile_columns(table)[name], plan.roles[name].format, each)
        if each is not None and len(found) < 20:
            assert distribution_chart(name, each, cases, plan.outcome).figure.data
    return found


def test_each_bin_holds_what_its_label_says():
    random = np.random.default_rng(0)
    x = np.where(random.random(2000) < 0.1, np.nan, random.normal(0.4, 0.2, 2000).round(2))
    y = np.where(random.random(2000) < 0.1, np.nan, random.random(2000) < np.nan_to_num(1 - x))
    frame = pd.DataFrame({"x": x, "y": y, "id": range(2000)})
    found = found_in(frame)["x"]
    edges = [float(label.split()[0]) for label in found.labels[1:-1]]
    bins = pd.cut(x, [-np.inf, *edges, np.inf], right=False).codes % (len(edges) + 2)
    groups = frame.y.groupby(bins)
    assert list(found.counts) == list(groups.size())
    assert found.rates[0] == pytest.approx(groups.mean())
    limits = proportion_confint(groups.sum(), groups.count(), method="wilson")
    assert np.vstack(found.intervals) == pytest.approx(np.array(limits), abs=1e-4)
    assert "from 0% for blanks to" in rate_sentence(found, ["1"])


def test_counts_weight_the_rates_and_levels_keep_their_order():
    frame = pd.DataFrame({"x": ["high", "low", "middle"] * 2, "y": [0] * 3 + [1] * 3})
    found = found_in(frame.assign(n=[80, 20, 50, 20, 80, 50]), weights="n")["x"]
    assert found.labels == ["low", "middle", "high"]
    assert found.rates[0] == pytest.approx([0.8, 0.5, 0.2])
    assert rate_phrase(found) == "80% to 20%"


@pytest.mark.parametrize(("n", "share"), [(150, 0.5), (1500, 0.03)])
def test_noise_is_seldom_called_a_pattern(n, share):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(n, 200)).round(2)).add_prefix("x")
    found = found_in(frame.assign(y=random.random(n) < share))
    assert np.mean([found[name].varies for name in frame]) < 0.06


def test_every_kind_of_column_accounts_for_its_rows():
    random, n = np.random.default_rng(0), 600
    start = pd.Timestamp("2020-03-01")
    columns = {
        **{
            f"d{s}": start + pd.to_timedelta(random.integers(0, s, n), "D") for s in (20, 400, 9000)
        },
        "spike": np.r_[np.zeros(n - 3), 5, 70, 900],
        "tail": random.lognormal(8, 3, n).round(),
        "close": 1e15 + random.integers(0, 30, n) / 8,
        "town": random.choice([f"town {i}" for i in range(40)], n),
        "arrival": [f"{hour}:30" for hour in random.integers(0, 24, n)],
        "y": random.choice(list("abcdef"), n),
    }
    ticks = ["; ".join(random.choice(list("pqrs"), k, False)) for k in random.integers(1, 4, n)]
    found = found_in(
        pd.DataFrame(columns).assign(ticks=ticks), formats=(ColumnFormat("ticks", "choices"),)
    )
    for name in columns:
        assert found[name].counts.sum() == n and 2 <= len(found[name].labels) <= 14
    assert list(found["ticks"].counts) == [sum(x in cell for cell in ticks) for x in "pqrs"]
