"""Time and memory as the rows grow."""

from collections.abc import Iterator

import numpy as np

from benchmarks.solvers.race import peak_megabytes, seconds
from benchmarks.solvers.workloads import dense
from logit_lab.estimator import LogitClassifier

HEADER = ["Rows", "Time (ms)", "ns a row", "Passes", "Input (MB)", "Extra memory (MB)"]


def rows(seed: int, size: float) -> Iterator[list[str]]:
    for n in (100_000, 1_000_000, 10_000_000):
        problem, model = dense(np.random.default_rng(seed), size, n, 20), LogitClassifier()

        def call(problem=problem, model=model):  # type: ignore[no-untyped-def]
            model.fit(problem.X, problem.y)

        taken, count = seconds(call, budget=2.5), len(problem.y)
        yield [
            f"{count:,}",
            f"{taken * 1e3:,.0f}",
            f"{taken / count * 1e9:.0f}",
            f"{model.n_passes_:.1f}",
            f"{problem.X.nbytes / 1e6:,.0f}",
            f"{peak_megabytes(call):,.0f}",
        ]
