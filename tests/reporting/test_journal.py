"""Charts as files for a journal."""

import io
import warnings
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import rc_context
from PIL import Image

from logit_lab.modelling.scoring import score
from logit_lab.reporting.figures import journal
from logit_lab.reporting.figures.boundary import boundary_chart
from logit_lab.reporting.figures.effects import effect_chart, explanation_charts, importance_chart
from logit_lab.reporting.figures.forest import forest_chart
from logit_lab.reporting.figures.journal import chart_file, lacks_font
from logit_lab.reporting.figures.loss import fit_chart
from logit_lab.reporting.figures.performance import confusion_chart, ranking_charts, roc_chart
from logit_lab.reporting.figures.value import value_charts
from logit_lab.reporting.figures.waterfall import waterfall_chart
from logit_lab.tutorial import charts as tutorial
from logit_lab.tutorial.experiment import Experiment
from logit_lab.tutorial.points import iris
from logit_lab.tutorial.runs import run_experiment
from logit_lab.tutorial.surface import LossSurface


def texts_of(chart):
    root = ElementTree.fromstring(chart_file(chart, "svg"))
    return [element.text for element in root.iter("{http://www.w3.org/2000/svg}text")]


def every_chart(found):
    analysis = found.analysis
    model, decision = analysis.model, analysis.decision
    return [
        *explanation_charts(found),
        importance_chart(found),
        confusion_chart(decision, model.outcome),
        *ranking_charts(decision.evaluation, model.outcome),
        *value_charts(decision),
        *(boundary_chart(model, decision, axes, {}) for axes in ([], ["city"], ["age", "day"])),
        waterfall_chart(score(model, analysis.table)),
        fit_chart(analysis.training.fit),
    ]


@pytest.mark.parametrize("n_classes", [2, 3])
def test_every_chart_is_drawn_with_its_axes_named(explained, generate, n_classes):
    frame = generate(200, n_classes).assign(day=np.datetime64("2021-01-01") + np.arange(200) * 7)
    for chart in every_chart(explained(frame, target="y", time="")):
        whole, layout = " ".join(texts_of(chart)), chart.figure.layout
        for name in (layout.xaxis.title.text, layout.yaxis.title.text):
            assert chart.formal.get(name, name) in whole
        if layout.xaxis.type == "date":
            assert "2023" in whole


def test_the_tutorials_charts_are_drawn():
    trial = run_experiment(LossSurface.of(iris(), Experiment()), Experiment())
    for panel in (tutorial.loss_panel(trial), tutorial.contour_panel(trial)):
        assert panel.chart.figure.layout.xaxis.title.text in texts_of(panel.chart)


def test_the_roc_has_standard_names_its_auc_and_300_dots_an_inch(churn):
    evaluation = churn.decision.evaluation
    chart = roc_chart(evaluation, churn.model.outcome)
    texts, auc = texts_of(chart), evaluation.auc
    assert {"Sensitivity", "1 − specificity"} <= set(texts)
    assert f"AUC {auc.value:.3f} (95% CI {auc.low:.3f} to {auc.high:.3f})" in texts
    image = Image.open(io.BytesIO(chart_file(chart, "png")))
    assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert image.width > 1_200


def test_the_forest_plot_draws_the_tables_ratios(explained, generate):
    found = explained(generate())
    chart, records = forest_chart(found), found.term_records()[1:]
    axes = journal._draw(chart).axes[0]
    bars = np.array(axes.collections[0].get_segments())[:, :, 0]
    np.testing.assert_allclose(bars, [[r["ci_low"], r["ci_high"]] for r in records])
    low, high = axes.get_xlim()
    assert axes.get_xscale() == "log" and low < bars.min() and bars.max() < high < 2 * bars.max()
    cells = set(found.odds_grid.columns["Adjusted odds ratio"]) - {"1 (reference)"}
    assert cells <= set(texts_of(chart))


def test_a_users_text_stays_text(explained, generate):
    names = {"Bern": r"$\bad{$ 5%", "Oslo": "<b>&amp;", "Rome": "_b"}
    found = explained(generate().replace(names))
    chart = effect_chart(next(effect for effect in found.effects if effect.column == "city"))
    assert {r"$\bad{$ 5%", "<b>&amp;", "_b"} <= set(texts_of(chart))


def test_chinese_labels_use_a_font_that_has_them(explained, generate):
    chart = forest_chart(explained(generate().rename(columns={"age": "年龄"})))
    assert "年龄: per 1" in texts_of(chart)
    if lacks_font(chart):
        pytest.skip("install a Chinese font")
    # Matplotlib warns of each letter that it draws as a box.
    with (
        rc_context({"font.family": journal._fonts(frozenset("年龄"))[0]}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("error", "Glyph")
        journal._draw(chart).savefig(io.BytesIO())
