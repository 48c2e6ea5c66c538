"""Imputation against R's mice, the ordinal fit against polr, and the bootstrap against rms.

Run with `python -m benchmarks.against_r`. It needs Rscript with mice, MASS and rms, and
rotterdam_3y.csv in the folder that LOGIT_LAB_CORPUS names. Times are processor time with one
thread, from data in memory.
"""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from logit_lab.analysis import analyze, watcher
from logit_lab.evaluation.bootstrap import correct_for_optimism
from logit_lab.inference.interpretation import Interpretation
from logit_lab.modelling.dataset import training_set
from logit_lab.modelling.plan import make_plan
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.training import train
from logit_lab.reading import read_table

T = TypeVar("T")
# Each prints its time, then the slopes, then their standard errors.
MICE = """
suppressMessages(library(mice)); d$size <- factor(d$size, c("<=20", "20-50", ">50"))
d$grade3 <- factor(d$grade3)
t <- system.time(s <- summary(pool(with(mice(d, m = 40, maxit = 10, printFlag = FALSE, seed = 1),
  glm(event ~ age + meno + size + grade3 + nodes + pgr + hormon, binomial)))))
cat(sum(t[1:2]), s$estimate[-1], s$std.error[-1])
"""
POLR = """
library(MASS); d$y <- factor(d$y)
t <- system.time({f <- polr(y ~ ., d, Hess = TRUE); v <- vcov(f)})
cat(sum(t[1:2]), format(c(coef(f), sqrt(diag(v))[seq_along(coef(f))]), digits = 12))
"""
# It prints its time, then the corrected AUC, Brier score and slope.
RMS = """
suppressMessages(library(rms)); set.seed(1)
f <- lrm(event ~ age + meno + size + grade3 + nodes + pgr + hormon, d, x = TRUE, y = TRUE)
t <- system.time(v <- validate(f, B = 200)[, "index.corrected"])
cat(sum(t[1:2]), rep(c(v["Dxy"] / 2 + 0.5, v["B"], v["Slope"]), 2))
"""


def rotterdam() -> pd.DataFrame:
    """With a fifth of two numbers and of two categories made blank."""
    frame = pd.read_csv(Path(os.environ["LOGIT_LAB_CORPUS"]) / "rotterdam_3y.csv")
    frame["grade3"], rng = frame.grade3.map({0: "no", 1: "yes"}), np.random.default_rng(0)
    for name in ("size", "grade3", "nodes", "pgr"):
        frame[name] = frame[name].mask(rng.random(len(frame)) < 0.2)
    return frame


def ordinal(n: int = 100_000, p: int = 20) -> pd.DataFrame:
    """Generated: correlated numbers, and five classes with proportional odds."""
    rng = np.random.default_rng(0)
    X = (rng.standard_normal((n, p)) + 0.5 * rng.standard_normal((n, 1))).round(4)
    latent = X @ rng.normal(0, 0.3, p) + rng.logistic(size=n)
    return pd.DataFrame(X).add_prefix("x").assign(y=np.digitize(latent, [-2, -0.5, 0.5, 2]))


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def in_r(script: str, csv: str) -> tuple[float, np.ndarray]:
    with TemporaryDirectory() as folder:
        (Path(folder) / "d.csv").write_text(csv)
        (Path(folder) / "run.R").write_text(f'd <- read.csv("d.csv", na.strings = ""){script}')
        env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        printed = subprocess.check_output(["Rscript", "run.R"], cwd=folder, env=env, text=True)
    seconds, *numbers = map(float, printed.split())
    return seconds, np.reshape(numbers, (2, -1))


def in_logit_lab(recipe: Recipe, csv: str) -> tuple[float, np.ndarray]:
    table = read_table(csv.encode(), "d.csv")
    plan = make_plan(table, recipe)
    data = training_set(table, plan)[0]

    def work() -> np.ndarray:
        fitted = Interpretation(train(data, plan))
        order = [i for i in fitted.encoder.reading_order if not fitted.encoder.references[i]]
        return np.array([(c.value, c.error) for c in map(fitted.coefficient, order) if c]).T

    import scipy.special  # noqa: F401 (R's packages are loaded beforehand too)

    return timed(work)


def bootstrap() -> str:
    """200 resamples of the plain Rotterdam fit, in both programs."""
    csv = (Path(os.environ["LOGIT_LAB_CORPUS"]) / "rotterdam_3y.csv").read_text()
    slow, (theirs, _) = in_r(RMS, csv)
    training = analyze(read_table(csv.encode(), "d.csv"), Recipe("event", goal="explain")).training
    fast, ours = timed(
        lambda: correct_for_optimism(training, 200, watcher(lambda _: False, "", 0, 1))
    )
    return (
        f"rms's validate: {slow:.1f} s against {fast:.2f} s, {slow / fast:.0f}×. Corrected AUC, "
        f"Brier score and slope: {theirs.round(4)} against {np.round(ours.corrected, 4)}."
    )


def main() -> None:
    cases = [
        (
            "mice, glm and pool",
            MICE,
            rotterdam(),
            Recipe("event", goal="explain", impute=40, group=""),
        ),
        (
            "polr, with its Hessian",
            POLR,
            ordinal(),
            Recipe("y", goal="explain", ordered=(), group=""),
        ),
    ]
    print("| In R | R | Logit Lab | Times as fast | Largest gap, in errors | Ratio of errors |")
    print("|---|---|---|---|---|---|")
    for name, script, frame, recipe in cases:
        csv = frame.to_csv(index=False)
        (slow, theirs), (fast, ours) = in_r(script, csv), in_logit_lab(recipe, csv)
        gap, ratios = np.abs((ours[0] - theirs[0]) / theirs[1]).max(), ours[1] / theirs[1]
        times = f"{slow:.1f} s | {fast:.2f} s | {slow / fast:.0f}×"
        print(f"| {name} | {times} | {gap:.2g} | {ratios.min():.2f} to {ratios.max():.2f} |")
    print(f"\n{bootstrap()}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
