"""The outer loop."""

from collections.abc import Callable
from typing import Any

import numpy as np

from logit_core.design import Design
from logit_core.likelihood import log_probabilities
from logit_core.penalty import Penalty
from logit_core.results import Fit, History, Progress, Status
from logit_core.settings import Settings


def fit(
    design: Design,
    labels: np.ndarray,
    n_classes: int,
    *,
    weights: np.ndarray | None = None,
    penalty: Penalty = Penalty(),  # noqa: B008
    settings: Settings = Settings(),  # noqa: B008
    warm_start: Fit | tuple[np.ndarray, np.ndarray] | None = None,
    on_progress: Callable[[Progress], bool | None] | None = None,
) -> Fit:
    n, p, k = design.n_rows, design.n_columns, 1 if n_classes == 2 else n_classes
    w = np.ones(n) if weights is None else np.asarray(weights, float)
    labels = np.asarray(labels, np.intp)
    Y = np.eye(n_classes)[labels][:, -k:]
    ridge = np.append(np.broadcast_to(penalty.ridge, p), 0.0)[:, None]
    lasso = np.append(np.broadcast_to(penalty.lasso, p), 0.0)[:, None]
    full = Design(*design.blocks, np.ones((n, 1)))

    def evaluate(theta: np.ndarray, rows: Any = None) -> tuple[Any, ...]:
        X, r = (full, slice(None)) if rows is None else (full.take_rows(rows), rows)
        logs = log_probabilities(X.times(theta))
        P = np.exp(logs)[:, -k:]
        loss = -w[r] @ logs[np.arange(len(logs)), labels[r]]
        g = X.transpose_times((P - Y[r]) * w[r, None]) + ridge * theta * len(P) / n
        value = loss + (ridge * theta**2 / 2 + lasso * abs(theta)).sum()
        return value, g, loss / w.sum(), ((P - Y[r]) ** 2).sum(), P

    theta = np.zeros((p + 1, k))
    auto, rng = settings.solver == "auto", np.random.default_rng(settings.seed)
    centre, scale = np.zeros(p + 1), np.ones(p + 1)
    if not auto and settings.scaling != "none":
        X = design.to_dense()
        if settings.scaling == "standard":
            centre[:p], scale[:p] = X.mean(0), X.std(0)
        else:
            scale[:p] = abs(X).max(0)
        scale[scale == 0] = 1
    if not auto:
        T = np.diag(1 / scale)
        T[-1] -= centre / scale
        if settings.start != "zeros":
            theta += 1
        if settings.start == "random":
            theta[:p] = rng.standard_normal((p, k))
        theta = T @ theta
    if isinstance(warm_start, Fit):
        warm_start = warm_start.coefficients, warm_start.intercepts
    if warm_start is not None:
        theta = np.vstack(warm_start).astype(float)
    newton = (p + 1) * k <= 700 and not lasso.any()
    max_epochs = settings.epochs or (1000 if auto or settings.solver == "batch" else 50)
    size = {"stochastic": 1, "mini-batch": settings.batch_size}.get(settings.solver, n)
    rate = None if auto else settings.learning_rate or (2 if size == n else 0.2) / (p + 1)
    records, pairs, status = [], [], Status.OUT_OF_EPOCHS  # type: ignore[var-annotated]
    with np.errstate(all="ignore"):
        value, g, loss, squared, P = evaluate(theta)
        if auto and not newton:
            squares = Design(
                *(
                    b.power(2) if hasattr(b, "power") else b**2 if hasattr(b, "T") else b
                    for b in full.blocks
                )
            )
            diagonal = squares.transpose_times(w[:, None] / 8) + ridge + 1e-12
        for epoch in range(max_epochs + 1):
            records.append((epoch, loss, squared, theta))
            if on_progress and on_progress(Progress(epoch, max_epochs, loss)):
                status = Status.STOPPED
                break
            if not np.isfinite(loss):
                status = Status.DIVERGED
                break
            if epoch == max_epochs:
                if loss > 2 * records[0][1]:
                    status = Status.DIVERGED
                break
            if rate is not None:
                order = rng.permutation(n) if settings.shuffle else np.arange(n)
                for start in range(0, n, size):
                    rows = order[start : start + size]
                    step = evaluate(theta, rows)[1] + lasso * np.sign(theta) * len(rows) / n
                    step /= len(rows) if settings.gradient == "mean" else 1
                    theta = theta - rate * T @ (T.T @ step)
                value, g, loss, squared, P = evaluate(theta)
                continue
            slope = np.where(theta != 0, g + lasso * np.sign(theta), g - g.clip(-lasso, lasso))
            if newton:
                H = np.block(
                    [
                        [full.gram(w * P[:, a] * ((a == b) - P[:, b])) for b in range(k)]
                        for a in range(k)
                    ]
                ) + np.diag(np.tile(ridge[:, 0], k))
                s = np.sqrt(np.diag(H)) + 1e-150
                H = H / s / s[:, None] + 1e-11 * np.eye(len(s))
                d = -(np.linalg.solve(H, g.T.ravel() / s) / s).reshape(k, -1).T
            else:
                free = (theta != 0) | (slope != 0)
                d, alphas = -slope, []
                for s, y in reversed(pairs):
                    alphas.append(np.vdot(s, d) / np.vdot(s, y))
                    d = d - alphas[-1] * y
                d = d / diagonal
                if pairs:
                    s, y = pairs[-1]
                    d *= np.vdot(s, y) / np.vdot(y, y / diagonal)
                for (s, y), alpha in zip(pairs, reversed(alphas), strict=True):
                    d = d + (alpha - np.vdot(y, d) / np.vdot(s, y)) * s
                d = np.where((lasso > 0) & (theta == 0) & (d * slope >= 0), 0, d)
            if -np.vdot(d, slope) / 2 <= settings.tolerance * w.sum():
                status = Status.CONVERGED
                theta = theta + d if newton else theta
                break
            side = np.where(theta != 0, np.sign(theta), -np.sign(slope))
            for halving in range(50):
                new = theta + d / 2**halving
                new[(lasso > 0) & (new * side <= 0)] = 0
                result = evaluate(new)
                if result[0] <= value + 1e-4 * np.vdot(slope, new - theta) + 1e-14 * value:
                    break
            if not newton and np.vdot(new - theta, result[1] - g) > 0:
                pairs = [*pairs[-9:], (new - theta, (result[1] - g) * free)]
            theta, (value, g, loss, squared, P) = new, result

    def recode(theta: np.ndarray) -> np.ndarray:
        return theta - theta[:, :1] if k > 1 and not (ridge.any() or lasso.any()) else theta

    records = [*records[: -1 : max(1, len(records) // 100)], records[-1]]
    path, theta = np.array([recode(r[3]) for r in records]), recode(theta)
    epochs, losses, errors = (np.array([r[i] for r in records]) for i in range(3))
    history = History(epochs, losses, errors, path[:, :-1], path[:, -1])
    return Fit(theta[:-1], theta[-1], status, epoch, epoch + 1, rate, loss, history)
