"""Timing whole `fit` calls to within 1e-8 of the best mean penalised log-loss."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from scipy.special import logsumexp
from threadpoolctl import threadpool_limits

from benchmarks.solvers.entrants import Entrant, input_forms, ours, peers
from benchmarks.solvers.workloads import Problem

GAP = 1e-8
# A peer is dropped once it is this many times slower than the fastest peer so far.
HOPELESS = 3.0


@dataclass(frozen=True)
class Entry:
    entrant: Entrant
    tol: float
    form: str
    threads: int
    seconds: float


@dataclass(frozen=True)
class Result:
    ours: Entry
    peer: Entry
    default_seconds: float  # ours, at the default tolerance
    passes: float
    megabytes: tuple[float, float]  # ours, the peer's
    others: dict[str, float | None]  # each peer's seconds; None if it was dropped


def seconds(call: Callable[[], Any], budget: float = 0.0) -> float:
    """The shortest of as many calls as fit the budget, and at least one."""
    times: list[float] = []
    while not times or sum(times) + min(times) < budget:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_megabytes(call: Callable[[], Any]) -> float:
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


class Race:
    def __init__(self, problem: Problem, threads: list[int]) -> None:
        self.threads = threads
        self.problem, self.forms = problem, input_forms(problem.X)
        self.ours = ours(problem, list(self.forms))
        self.best = self.value(self._fit(self.ours.build(tol=1e-14), self.ours.forms[0]))

    def value(self, model: Any) -> float:
        """The objective, worked out here from the model's coefficients alone."""
        problem, X = self.problem, self.forms.get("csr", self.problem.X)
        coefficients = np.atleast_2d(model.coef_)
        scores = X @ coefficients.T + model.intercept_
        if scores.shape[1] == 1:
            losses = np.logaddexp(0, scores[:, 0] * (1 - 2 * problem.y))
        else:
            losses = logsumexp(scores, axis=1) - scores[np.arange(len(scores)), problem.y]
        ridge, lasso = (coefficients**2).sum() / 2, np.abs(coefficients).sum()
        penalty = ((1 - problem.l1_ratio) * ridge + problem.l1_ratio * lasso) / problem.C
        return float(losses.sum() + penalty) / len(losses)

    def _fit(self, model: Any, form: str) -> Any:
        return model.fit(self.forms[form], self.problem.y)

    def _time(self, model: Any, form: str, threads: int, budget: float = 0.0) -> float:
        with threadpool_limits(threads):
            return seconds(lambda: self._fit(model, form), budget)

    def _arrived(self, model: Any) -> bool:
        with threadpool_limits(1):  # or BLAS's threads would still be spinning in the next timing
            gap = self.value(model) - self.best
        if gap < -GAP / 100:
            raise AssertionError(f"{model} went lower than Logit Lab's optimum, by {-gap:.1e}")
        return gap <= GAP

    def _loosest(self, entrant: Entrant, limit: float) -> Entry | None:
        """The loosest tolerance that arrives, to half a power of ten."""
        form, caps = entrant.forms[0], {}
        if entrant.name == "saga":  # it cannot be interrupted, so it is given its epochs up front
            epoch = self._time(entrant.build(max_iter=1), form, 1)
            if 5 * epoch > limit:
                return None
            caps = {"max_iter": int(2 * limit / epoch)}

        def attempt(tol: float) -> tuple[Entry, bool]:
            model = entrant.build(tol=tol, **caps)
            return Entry(entrant, tol, form, 1, self._time(model, form, 1)), self._arrived(model)

        for tol in 10.0 ** -np.arange(2, 14):
            entry, arrived = attempt(tol)
            if arrived:
                looser, arrived = attempt(3 * tol)
                return looser if arrived else entry
            if entry.seconds > limit:
                break
        return None

    def _tuned(self, entrant: Entrant, limit: float) -> Entry | None:
        entry = self._loosest(entrant, limit)
        if entry is None or entry.seconds > 0.75 * limit:
            return entry
        entries = [entry]
        for form, threads in product(entrant.forms, self.threads):
            model = entrant.build(tol=entry.tol)
            if (form, threads) == (entry.form, entry.threads) and entry.seconds > 0.1:
                continue
            taken = self._time(model, form, threads, budget=0.1)
            if self._arrived(model):
                entries.append(replace(entry, form=form, threads=threads, seconds=taken))
        return min(entries, key=lambda entry: entry.seconds)

    def run(self) -> Result:
        entries: dict[str, Entry | None] = {}
        limit = np.inf
        for entrant in peers(self.problem, list(self.forms)):
            entry = entries[entrant.name] = self._tuned(entrant, limit)
            limit = min(limit, HOPELESS * entry.seconds) if entry else limit
        rival = min(filter(None, entries.values()), key=lambda entry: entry.seconds)
        own = self._tuned(self.ours, np.inf)
        assert own is not None, "Logit Lab did not arrive"

        finalists = [
            (own, own.entrant.build(tol=own.tol)),
            (rival, rival.entrant.build(tol=rival.tol)),
            (own, own.entrant.build()),
        ]
        # The thread count is chosen again, as one short timing of it is easily upset.
        rounds = [
            [
                [self._time(m, e.form, threads, 0.15) for threads in self.threads]
                for e, m in finalists
            ]
            for _ in range(3)
        ]
        own, rival, default = (
            replace(entry, seconds=times.min(), threads=self.threads[times.argmin()])
            for (entry, _), times in zip(finalists, np.min(rounds, axis=0), strict=True)
        )
        own, rival = (
            min(final, heat, key=lambda entry: entry.seconds)
            for final, (heat, _) in zip((own, rival), finalists, strict=False)
        )
        entries[rival.entrant.name] = rival
        own_peak, rival_peak = (
            peak_megabytes(lambda e=e, m=m: self._fit(m, e.form))  # type: ignore[misc]
            for e, m in finalists[:2]
        )
        return Result(
            own,
            rival,
            default.seconds,
            finalists[0][1].n_passes_,
            (own_peak, rival_peak),
            {name: entry and entry.seconds for name, entry in entries.items()},
        )
