"""How closely the model fits the rows that it was trained on."""

import numpy as np

from logit_lab.inference.coefficients import Test
from logit_lab.inference.interpretation import Interpretation

_GROUPS = 10


class Goodness:
    """In-sample measures of fit. AIC, BIC and Hosmer-Lemeshow need an ordinary likelihood."""

    def __init__(self, fitted: Interpretation) -> None:
        data, inference = fitted.training.data, fitted.inference
        weights, labels = data.row_weights, data.labels
        logs = fitted.model.family.log_probabilities(fitted.model.scores(fitted.encoded))
        probabilities, totals = np.exp(logs), np.bincount(labels, weights)
        self.deviance = float(-2 * weights @ logs[np.arange(data.n), labels])
        self.null_deviance = float(-2 * totals @ np.log(totals / totals.sum()))
        gain = self.null_deviance - self.deviance
        self.mcfadden = gain / self.null_deviance
        self.nagelkerke = np.expm1(min(-gain / data.n, 50)) / np.expm1(-self.null_deviance / data.n)
        self.probabilities = probabilities
        self.tjur = self.aic = self.bic = self.test = self.hosmer_lemeshow = None
        if data.n_classes == 2:
            self.tjur = np.diff(np.bincount(labels, weights * probabilities[:, 1]) / totals)[0]
        if inference is None:
            return
        n_slopes = (inference.width - 1) * inference.n_logits
        is_pooled = fitted.training.pooled is not None
        if inference.robust or inference.unpenalised.separation or is_pooled:
            self.test = inference.test(inference.unpenalised.estimated)
        elif n_slopes:
            self.test = Test("likelihood-ratio", max(gain, 0.0), n_slopes)
        if is_pooled:
            return
        if data.weights is None and not inference.unpenalised.separation:
            n_coefficients = n_slopes + data.n_classes - 1
            self.aic = self.deviance + 2 * n_coefficients
            self.bic = self.deviance + np.log(data.n) * n_coefficients
        if data.weights is None and not fitted.is_ordinal:
            self.hosmer_lemeshow = _hosmer_lemeshow(labels, probabilities)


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
