"""How closely the model fits the rows that it was trained on."""

import numpy as np

from logit_core import log_probabilities
from logit_lab.evaluation.metrics import auc
from logit_lab.evaluation.thresholds import ThresholdTable
from logit_lab.inference.coefficients import Test
from logit_lab.inference.interpretation import Interpretation
from logit_lab.reporting.explanation.wording import result_text
from logit_lab.reporting.grid import Grid

_GROUPS = 10


class Goodness:
    """What does not apply is None. AIC, BIC and Hosmer-Lemeshow need an ordinary likelihood."""

    def __init__(self, fitted: Interpretation) -> None:
        data, estimates = fitted.training.data, fitted.estimates
        weights, labels = data.row_weights, data.labels
        logs = log_probabilities(fitted.model.scores(fitted.training.encoded))
        probabilities, totals = np.exp(logs), np.bincount(labels, weights)
        self.deviance = float(-2 * weights @ logs[np.arange(data.n), labels])
        self.null_deviance = float(-2 * totals @ np.log(totals / totals.sum()))
        gain = self.null_deviance - self.deviance
        self.mcfadden = gain / self.null_deviance
        self.nagelkerke = np.expm1(min(-gain / data.n, 50)) / np.expm1(-self.null_deviance / data.n)
        self.tjur = self.auc = self.aic = self.bic = self.test = self.hosmer_lemeshow = None
        if data.n_classes == 2:
            self.tjur = np.diff(np.bincount(labels, weights * probabilities[:, 1]) / totals)[0]
            groups = data.groups if fitted.training.plan.clustered else None
            placements = ThresholdTable.of(probabilities[:, 1], labels == 1, weights).placements()
            self.auc = auc([(labels == 1, placements)], weights, groups)
        if estimates is None:
            return
        n_slopes = (estimates.width - 1) * estimates.n_logits
        if estimates.robust or estimates.unpenalised.separation:
            self.test = estimates.test(estimates.unpenalised.estimated)
        elif n_slopes:
            self.test = Test("likelihood-ratio", max(gain, 0.0), n_slopes)
        if data.weights is None and not estimates.unpenalised.separation:
            n_coefficients = n_slopes + estimates.n_logits
            self.aic = self.deviance + 2 * n_coefficients
            self.bic = self.deviance + np.log(data.n) * n_coefficients
        if data.weights is None:
            self.hosmer_lemeshow = _hosmer_lemeshow(labels, probabilities)

    @property
    def grid(self) -> Grid:
        compares = "Lower is better, among models of the same rows"
        numbers = [
            ("Deviance", self.deviance, ",.2f", "Misfit: −2 × log-likelihood"),
            ("Null deviance", self.null_deviance, ",.2f", "The misfit with no columns"),
            ("AIC", self.aic, ",.2f", compares),
            ("BIC", self.bic, ",.2f", "The same, and harder on extra terms"),
            ("McFadden's R²", self.mcfadden, ".3f", "The share of the null deviance removed"),
            ("Nagelkerke's R²", self.nagelkerke, ".3f", "From 0 (no use) to 1 (perfect)"),
            ("Tjur's R²", self.tjur, ".3f", "The gap between the classes' mean probabilities"),
        ]
        rows = [(name, format(x, spec), why) for name, x, spec, why in numbers if x is not None]
        if self.auc:
            text = f"{self.auc.value:.3f} ({self.auc.low:.3f} to {self.auc.high:.3f})"
            rows.append(("AUC", text, "Ranking, with DeLong's 95% interval"))
        if self.test:
            name = f"{self.test.name.capitalize()} test"
            rows.append((name, result_text(self.test), "A small p: better than no columns"))
        if self.hosmer_lemeshow:
            result = result_text(self.hosmer_lemeshow)
            rows.append(("Hosmer-Lemeshow test", result, "A small p: the probabilities are off"))
        columns = dict(zip(("Measure", "Value", "Meaning"), zip(*rows, strict=True), strict=True))
        note = "On the training rows, which flatter a model. Its held-out scores are the fair ones."
        return Grid("Fit to the training rows", columns, {"Value": ""}, note)


def _hosmer_lemeshow(labels: np.ndarray, probabilities: np.ndarray) -> Test | None:
    """By tenths of the chance of not being the reference class, so that it serves many classes."""
    risk, n_classes = 1 - probabilities[:, 0], probabilities.shape[1]
    edges = np.unique(np.quantile(risk, np.linspace(0, 1, _GROUPS + 1)))
    groups = np.searchsorted(edges[1:-1], risk)
    filled = np.bincount(groups) > 0
    statistic = 0.0
    for label in range(n_classes):
        expected = np.bincount(groups, probabilities[:, label])[filled]
        observed = np.bincount(groups, labels == label)[filled]
        statistic += float(((observed - expected) ** 2 / np.maximum(expected, 1e-12)).sum())
    df = (int(filled.sum()) - 2) * (n_classes - 1)
    return Test("Hosmer-Lemeshow", statistic, df) if df > 0 else None
