"""The bias and coverage of pooled estimates, on generated tables with values missing at random.

Run with `python -m benchmarks.imputation [REPEATS]`.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from logit_lab.inference.interpretation import Interpretation
from logit_lab.modelling.dataset import training_set
from logit_lab.modelling.plan import make_plan
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.training import train
from logit_lab.reading import read_table

ROWS = 600
Random = np.random.Generator


def _chance(rng: Random, score: Any) -> np.ndarray:
    return np.asarray(score + rng.logistic(size=len(score)) > 0)


def _columns(rng: Random, n: int, shared: Any = 0.0) -> pd.DataFrame:
    z = rng.normal(size=n)
    x = 0.5 * z + rng.normal(size=n) + shared
    kind = np.array(list("abc"))[(np.outer(z, [0, 0.5, -0.5]) + rng.gumbel(size=(n, 3))).argmax(1)]
    return pd.DataFrame({"z": z, "x": x, "kind": kind})


def _score(frame: pd.DataFrame) -> Any:
    return 0.5 * frame.z + 0.7 * (frame.kind == "b") - 0.5 * (frame.kind == "c") - 0.5


def plain(rng: Random, n: int) -> pd.DataFrame:
    frame = _columns(rng, n)
    return frame.assign(y=_chance(rng, _score(frame) + 0.7 * frame.x) * 1)


def skewed(rng: Random, n: int) -> pd.DataFrame:
    frame = _columns(rng, n)
    frame["x"] = np.exp(frame.x / 2)
    return frame.assign(y=_chance(rng, _score(frame) + 0.7 * frame.x - 0.8) * 1)


def interacting(rng: Random, n: int) -> pd.DataFrame:
    frame = _columns(rng, n)
    return frame.assign(y=_chance(rng, _score(frame) + (0.4 + 0.5 * frame.z) * frame.x) * 1)


def grouped(rng: Random, n: int) -> pd.DataFrame:
    site = np.arange(n) // 10
    level, effect = rng.normal(0, 0.8, (2, n // 10))[:, site]
    frame = _columns(rng, n, level).assign(site=site)
    return frame.assign(y=_chance(rng, _score(frame) + 0.7 * frame.x + effect) * 1)


def weighted(rng: Random, n: int) -> pd.DataFrame:
    """A survey that takes a third as many of those whose `x` and outcome disagree."""
    frame = plain(rng, 3 * n)
    frame["w"] = np.where((frame.x > 0) == (frame.y == 1), 1.0, 3.0)
    return frame[rng.random(3 * n) < 1 / frame.w][:n].reset_index(drop=True)


def ordered(rng: Random, n: int) -> pd.DataFrame:
    frame = _columns(rng, n)
    latent = _score(frame) + 0.7 * frame.x + rng.logistic(size=n)
    return frame.assign(y=np.digitize(latent, [-1.5, 0, 1]))


@dataclass(frozen=True)
class Scenario:
    """A generator of complete tables, and the choices that analyse them."""

    generate: Callable[[Random, int], pd.DataFrame]
    choices: dict[str, Any] = field(default_factory=dict)


SCENARIOS = {
    "numbers and a category": Scenario(plain),
    "skewed number": Scenario(skewed),
    "interaction": Scenario(interacting, {"interactions": (("z", "x"),)}),
    "groups": Scenario(grouped, {"group": "site"}),
    "sampling weights": Scenario(weighted, {"weights": "w", "weight_kind": "sampling"}),
    "ordered outcome": Scenario(ordered, {"ordered": ()}),
}


@dataclass(frozen=True)
class Result:
    """For each slope: the bias in standard errors, and the share of intervals that cover."""

    bias: np.ndarray
    coverage: np.ndarray
    coverage_without_blanks: np.ndarray


def with_blanks(frame: pd.DataFrame, rng: Random) -> pd.DataFrame:
    """About 30% of `x` and 20% of `kind` go blank, by the outcome and `z`."""
    high, frame = frame.y > frame.y.mean(), frame.copy()
    frame.loc[_chance(rng, -1.2 + high * (0.6 + 0.8 * frame.z)), "x"] = np.nan
    frame.loc[_chance(rng, -1.2 - 0.6 * high - 0.5 * frame.z), "kind"] = np.nan
    return frame


def slopes(frame: pd.DataFrame, recipe: Recipe) -> np.ndarray:
    """The slopes' estimates, standard errors and interval ends (4, slopes)."""
    table = read_table(frame.round(4).to_csv(index=False).encode(), "generated.csv")
    plan = make_plan(table, recipe)
    inference = Interpretation(train(training_set(table, plan)[0], plan)).inference
    assert inference is not None
    found = map(inference.coefficient, inference.unpenalised.estimated.tolist())
    return np.array([(c.value, c.error, c.low, c.high) for c in found], float).T


def simulate(scenario: Scenario, repeats: int, imputations: int = 20) -> Result:
    """The truth is a large table's fit. Bias is against each table's fit before its blanks."""
    rng = np.random.default_rng(0)
    recipe = Recipe(**{"target": "y", "goal": "explain", "group": "", **scenario.choices})
    truth, gaps, errors, covered = slopes(scenario.generate(rng, 100_000), recipe)[0], [], [], []
    for seed in range(repeats):
        frame = scenario.generate(rng, ROWS)
        imputing = replace(recipe, impute=imputations, seed=seed)
        value, error, low, high = slopes(with_blanks(frame, rng), imputing)
        whole = slopes(frame, recipe)
        gaps.append(value - whole[0])
        errors.append(error)
        covered.append((np.array([low, whole[2]]) <= truth) & (truth <= [high, whole[3]]))
    return Result(np.mean(gaps, axis=0) / np.mean(errors, axis=0), *np.mean(covered, axis=0))


def main() -> None:
    repeats = int(sys.argv[1]) if sys.argv[1:] else 400
    print("| Table | Largest bias, in errors | Coverage | Lowest | Lowest with no blanks |")
    print("|---|---|---|---|---|")
    for name, scenario in SCENARIOS.items():
        result = simulate(scenario, repeats, imputations=10)
        bias, coverage = np.abs(result.bias).max(), result.coverage
        shares = coverage.mean(), coverage.min(), result.coverage_without_blanks.min()
        print(f"| {name} | {bias:.2f} |", *(f"{share:.1%} |" for share in shares), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
