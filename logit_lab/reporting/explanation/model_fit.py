"""The tables of how the model fits its training rows, and of how its columns overlap."""

from logit_lab.evaluation.validation import training_auc
from logit_lab.inference.collinearity import variance_inflation
from logit_lab.inference.goodness import Goodness
from logit_lab.inference.interpretation import Interpretation
from logit_lab.reporting.explanation.wording import result_text
from logit_lab.reporting.grid import Grid


def goodness_grid(fitted: Interpretation, fit: Goodness) -> Grid:
    """The in-sample measures and tests, each with its meaning."""
    compares = "Lower is better, among models of the same rows"
    numbers = [
        ("Deviance", fit.deviance, ",.2f", "Misfit: −2 × log-likelihood"),
        ("Null deviance", fit.null_deviance, ",.2f", "The misfit with no columns"),
        ("AIC", fit.aic, ",.2f", compares),
        ("BIC", fit.bic, ",.2f", "The same, and harder on extra terms"),
        ("McFadden's R²", fit.mcfadden, ".3f", "The share of the null deviance removed"),
        ("Nagelkerke's R²", fit.nagelkerke, ".3f", "From 0 (no use) to 1 (perfect)"),
        ("Tjur's R²", fit.tjur, ".3f", "The gap between the classes' mean probabilities"),
    ]
    rows = [(name, format(x, spec), why) for name, x, spec, why in numbers if x is not None]
    if auc := training_auc(fitted.training, fit.probabilities):
        text = f"{auc.value:.3f} ({auc.low:.3f} to {auc.high:.3f})"
        rows.append(("AUC", text, "Ranking, with DeLong's 95% interval"))
    if fit.test:
        name = f"{fit.test.name[0].upper()}{fit.test.name[1:]} test"
        rows.append((name, result_text(fit.test), "A small p: better than no columns"))
    if fit.hosmer_lemeshow:
        result = result_text(fit.hosmer_lemeshow)
        rows.append(("Hosmer-Lemeshow test", result, "A small p: the probabilities are off"))
    columns = dict(zip(("Measure", "Value", "Meaning"), zip(*rows, strict=True), strict=True))
    note = "On the training rows, which flatter a model. Its held-out scores are the fair ones."
    if fitted.training.pooled:
        note += " The test is pooled, and the other figures are from the first imputation."
    return Grid("Fit to the training rows", columns, {"Value": ""}, note)


def collinearity_grid(fitted: Interpretation, titles: dict[str, str]) -> Grid | None:
    """The GVIF of each column, if there are two or more."""
    factors = variance_inflation(fitted) if fitted.inference else {}
    if len(factors) < 2:
        return None
    columns: dict[str, list] = {
        "Column": [titles.get(name, name) for name in factors],
        "GVIF": [factor for factor, _ in factors.values()],
        "Terms": [df for _, df in factors.values()],
        "Interval widened by": [factor ** (0.5 / df) for factor, df in factors.values()],
    }
    formats = {"GVIF": ",.2f", "Terms": "d", "Interval widened by": ",.2f"}
    note = "1 means no overlap with other columns. More overlap makes the interval wider."
    return Grid("Overlap between columns (collinearity)", columns, formats, note)
