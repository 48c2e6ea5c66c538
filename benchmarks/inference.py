"""The explain goal's fit and odds-ratio table against statsmodels, on generated data.

Run with `python -m benchmarks.inference`. Both start from numbers in memory.
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm
from threadpoolctl import threadpool_limits

from logit_core.inference.information import CentredDesign
from logit_core.inference.separation import find_separation
from logit_lab.inference.interpretation import Interpretation
from logit_lab.modelling.dataset import training_set
from logit_lab.modelling.plan import make_plan
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.training import train
from logit_lab.reading import read_table
from logit_lab.reporting.explanation.blocks import table_blocks
from logit_lab.reporting.explanation.odds import odds_grid, term_records

# Rows, columns, and the standard deviation of the true log-odds. At 6, many rows are near certain,
# which is the hard case for the separation check.
CASES = [(100_000, 30, 1.5), (100_000, 30, 6.0), (2_000, 10, 1.5)]
REPEATS = 5


def generate(n: int, p: int, strength: float) -> tuple[np.ndarray, np.ndarray]:
    """Correlated columns in mixed units, a fifth of them skewed."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, p)) + 0.6 * rng.standard_normal((n, 1))
    X[:, ::5] = np.exp(X[:, ::5] / 2)
    scores = (X - X.mean(axis=0)) @ rng.standard_normal(p)
    labels = strength * scores / scores.std() - 1 + rng.logistic(size=n) > 0
    return (X * 10.0 ** rng.integers(0, 3, p)).round(4), labels.astype(int)


def statsmodels_table(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    result = sm.Logit(labels, sm.add_constant(X)).fit(disp=0)
    return np.column_stack([np.exp(result.params), np.exp(result.conf_int()), result.pvalues])


def fastest(runs: dict[str, Callable[[], object]]) -> dict[str, float]:
    """Seconds, as the least of interleaved repeats."""
    times = dict.fromkeys(runs, np.inf)
    for _ in range(REPEATS):
        for name, run in runs.items():
            start = time.perf_counter()
            run()
            times[name] = min(times[name], time.perf_counter() - start)
    return times


def compare(n: int, p: int, strength: float) -> str:
    X, labels = generate(n, p, strength)
    text = pd.DataFrame(X).add_prefix("x").assign(y=labels).to_csv(index=False)
    table = read_table(text.encode(), "generated.csv")
    plan = make_plan(table, Recipe(target="y", goal="explain"))
    data, _ = training_set(table, plan)

    def adjusted() -> list:
        return list(term_records(Interpretation(train(data, plan))))

    def with_crude() -> object:
        fitted = Interpretation(train(data, plan))
        return odds_grid(fitted, table_blocks(fitted, {}))

    ours = [[term[key] for key in ("odds_ratio", "ci_low", "ci_high")] for term in adjusted()]
    gap = np.abs(np.array(ours) / statsmodels_table(X, labels)[:, :3] - 1).max()
    training = train(data, plan)
    regressors = CentredDesign.of(training.model.encoder.design(training.encoded))
    theta = regressors.centred(training.model.coefficients, training.model.intercepts)
    t = fastest(
        {
            "ours": adjusted,
            "theirs": partial(statsmodels_table, X, labels),
            "our table": with_crude,
            "their crude": lambda: [statsmodels_table(column, labels) for column in X.T],
            "check": partial(find_separation, regressors, labels, theta),
        }
    )
    their_table = t["theirs"] + t["their crude"]
    return (
        f"| {n:,} × {p}, spread {strength:g} "
        f"| {t['ours']:.3f} s, {t['theirs'] / t['ours']:.1f}× "
        f"| {t['our table']:.3f} s, {their_table / t['our table']:.1f}× "
        f"| {t['check'] / t['ours']:.0%} | {gap:.0e} |"
    )


if __name__ == "__main__":
    print("| Data | Adjusted | Crude and adjusted | Separation check | Largest relative gap |")
    print("|---|---|---|---|---|")
    with threadpool_limits(1):
        for case in CASES:
            print(compare(*case), flush=True)
