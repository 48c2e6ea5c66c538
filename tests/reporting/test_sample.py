"""The rows from read to used, and Riley's criteria."""

import re

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import norm

from logit_lab.inference.sample_size import r_squared_from_auc, required_sample
from logit_lab.reporting.explanation.sample import row_flow_grid, sample_size_sentence


def test_the_example_of_pmsampsize():
    assert required_sample(24, 0.174, 0.288) == (623, 662, 221)


@pytest.mark.parametrize(("auc", "prevalence"), [(0.81, 0.77), (0.89, 0.174), (0.65, 0.05)])
def test_r_squared_is_that_of_a_fit_to_normal_scores(auc, prevalence):
    sizes = round(40_000 * (1 - prevalence)), round(40_000 * prevalence)
    y = np.repeat([0, 1], sizes)
    x = np.concatenate([norm.ppf((np.arange(n) + 0.5) / n) for n in sizes])
    fit = sm.Logit(y, sm.add_constant(x + y * 2**0.5 * norm.ppf(auc))).fit(disp=0)
    assert r_squared_from_auc(auc, prevalence) == pytest.approx(-np.expm1(-fit.llr / len(y)), 2e-3)


@pytest.mark.parametrize(("n", "verdict"), [(120, "too small"), (1_500, "large enough")])
def test_the_verdict_follows_from_the_printed_figures(explained, generate, n, verdict):
    sentence = sample_size_sentence(explained(generate(n)).analysis)
    share, r_squared = re.search(r"4 parameters, .* of ([\d.]+) .* of ([\d.]+)", sentence).groups()
    needed = max(required_sample(4, float(share), float(r_squared)))
    assert f"{verdict}: it has {n:,} rows and needs {needed:,}." in sentence


def test_a_model_with_no_skill_is_judged_as_a_modest_one(explained, generate):
    frame = generate(200).assign(y=np.random.default_rng(2).integers(0, 2, 200))
    assert "15% of its maximum" in sample_size_sentence(explained(frame).analysis)


def test_each_row_left_out_is_counted_once(explained, generate):
    frame = generate(300, 3).assign(n=2).astype({"y": str})
    frame.loc[:29, "y"] = ["", "0", "1"] * 10
    frame.loc[:8, "age"], frame.loc[24:29, "n"] = np.nan, 0
    found = explained(frame, target="y", classes=("0", "1"), weights="n")
    grid, others = row_flow_grid(found.analysis), int((frame.y == "2").sum())
    assert grid.columns["Rows"] == [300, 10, others, 4, 6, 280 - others]
    assert f"{2 * (280 - others)} cases" in grid.note
