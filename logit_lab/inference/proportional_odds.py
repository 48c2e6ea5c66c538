"""The check that one odds ratio holds at every cut of an ordered outcome (Brant, 1990)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from logit_core.ordinal.inference import BrantTest, brant_test
from logit_lab.features.encoder import Encoder
from logit_lab.findings import Finding, Fix, listed, quoted
from logit_lab.inference.coefficients import Inference, Test
from logit_lab.inference.pooling import PooledInference
from logit_lab.modelling.unpenalised import is_too_wide

ALPHA = 0.05
# A departure of less χ² than this for each row is real, but hardly changes a ratio.
_LEAST_DEPARTURE = 0.005
_MOST_IMPUTATIONS = 10


@dataclass(frozen=True, eq=False)
class ProportionalOdds:
    """Brant's test of all the terms, and of each column or interaction.

    `slopes` holds, by design column, the log odds ratio at each cut.
    """

    overall: Test
    by_column: dict[str, Test]
    slopes: dict[int, np.ndarray]


def check_proportional_odds(inference: Inference, encoder: Encoder) -> ProportionalOdds | None:
    """None where some cut's own fit has no maximum, or the model is too wide."""
    estimated = inference.unpenalised.estimated
    if not len(estimated) or is_too_wide(len(estimated), inference.data.n_classes):
        return None
    if (brant := _brant(inference)) is None:
        return None

    def test(columns: np.ndarray | slice) -> Test | None:
        found = brant.statistic(columns)
        if found is None or inference.df is None:
            return found and Test("Brant", *found)
        # A clustered covariance is itself an estimate: Hotelling's correction.
        statistic, size = found
        left = inference.df - size + 1
        return Test("Brant", statistic * left / inference.df, size, left) if left > 0 else None

    if (overall := test(slice(None))) is None:
        return None
    names = np.array([encoder.columns[index].column for index in estimated], dtype=object)
    order = dict.fromkeys(encoder.columns[index].column for index in encoder.reading_order)
    tests = {name: found for name in order if (found := test(np.flatnonzero(names == name)))}
    return ProportionalOdds(
        overall, tests, dict(zip(estimated.tolist(), brant.slopes, strict=True))
    )


def _brant(inference: Inference) -> BrantTest | None:
    """Under imputation, the slopes at each cut are pooled by Rubin's rules."""
    data, tests = inference.data, []
    parts = inference.parts if isinstance(inference, PooledInference) else (inference,)
    for part in parts[:_MOST_IMPUTATIONS]:
        rows = part.design(), data.labels, data.n_classes, data.weights
        if (found := brant_test(*rows, robust=inference.robust, groups=data.groups)) is None:
            return None
        tests.append(found)
    if len(tests) == 1:
        return tests[0]
    within = np.mean([test.covariance for test in tests], axis=0)
    between = np.cov([test.slopes.T.ravel() for test in tests], rowvar=False)
    total = within + (1 + 1 / len(tests)) * between.reshape(within.shape)
    return BrantTest(np.mean([test.slopes for test in tests], axis=0), total)


def proportional_odds_findings(check: ProportionalOdds, outcome: str, n: int) -> Iterator[Finding]:
    """The columns that break the assumption, by Bonferroni's rule, once the overall test fails."""
    overall, tests = check.overall, check.by_column
    if overall.p >= ALPHA:
        return
    failing = [name for name, test in tests.items() if test.p < ALPHA / len(tests)]
    failing.sort(key=lambda name: tests[name].df - tests[name].statistic)
    matters = overall.p < ALPHA / 5 and (overall.statistic - overall.df) / n > _LEAST_DEPARTURE
    subject = listed([*map(quoted, failing)]) if failing else "the columns, taken together,"
    yield Finding(
        "not-proportional",
        "warning" if matters else "info",
        f"The link of {subject} with {quoted(outcome)} differs from one step of the scale to "
        "another (Brant's test of proportional odds), so one odds ratio is only an average over "
        "the steps. The multinomial model gives each class its own.",
        Fix("Use the multinomial model", {"ordered": None}),
    )
