"""Generated tables with extreme cells, and their optimum in 80-digit decimal arithmetic."""

from decimal import Decimal, localcontext

import numpy as np

exact = np.vectorize(lambda x: Decimal(float(x)), otypes=[object])


def hostile_table(seed, exponents=(6, 12.3)):
    """X, labels, classes, weights and ridge. Cells are one code, or differ in size and sign."""
    random = np.random.default_rng(seed)
    n, p, n_classes = random.integers(50, 90), random.integers(2, 5), random.choice([2, 2, 3, 5])
    X = random.normal(size=(n, p))
    scores = X @ random.normal(0, 0.7, (p, n_classes))
    labels = (scores + random.gumbel(size=scores.shape)).argmax(1)
    labels[-2 * n_classes :] = np.arange(2 * n_classes) % n_classes
    rows, size = random.choice([1, 2, 2, 4, 8]), 10 ** random.uniform(*exponents)
    cells = [
        np.full((rows, p), size),
        size * random.normal(size=(rows, p)),
        10 ** random.uniform(*exponents, (rows, p)),
    ][random.integers(3)]
    X[:rows] = np.where(random.random((rows, p)) < random.choice([0.4, 1]), cells, X[:rows])
    weights = random.integers(1, 4, n) if random.random() < 0.3 else np.ones(n)
    return X, labels, n_classes, weights.astype(float), random.choice([0, 0, 0.01, 1])


def _solve(matrix, vector):
    both = np.column_stack([matrix, vector])
    for i in range(len(both)):
        both[i] /= both[i, i]
        others = np.arange(len(both)) != i
        both[others] -= np.outer(both[others, i], both[i])
    return both[:, -1]


def excess_loss(X, labels, n_classes, weights, ridge, result):
    """How far the fit's summed loss is above the lowest, by Newton's method from the fit.

    It ends at a decrement of 1e-40, far below any at which a cell of 1e15 can hide a slope.
    """
    with localcontext(prec=80, Emin=-(10**17), Emax=10**17):
        X, w = exact(np.column_stack([X, np.ones(len(X))])), exact(weights)
        theta = exact(np.vstack([result.coefficients, result.intercepts]))
        k, own = theta.shape[1], labels[:, None] == np.arange(n_classes)
        # A trace of ridge gives separated classes, and the sum over classes, a minimum.
        ridges = exact(np.r_[np.full(X.shape[1] - 1, ridge), 0] + 1e-18)[:, None]

        def at(theta):
            scores = X @ theta
            scores = np.hstack([0 * scores, scores]) if k == 1 else scores
            scores = np.maximum(scores - scores.max(axis=1, keepdims=True), Decimal(-(10**30)))
            odds = np.exp(np.maximum(scores, Decimal(-500)))
            totals = odds.sum(axis=1)
            value = w @ ([t.ln() for t in totals] - scores[own]) + (ridges * theta**2).sum() / 2
            return value, (odds / totals[:, None])[:, -k:]

        first, P = value, _ = at(theta)
        for _ in range(400):
            gradient = (X.T @ ((P - own[:, -k:]) * w[:, None]) + ridges * theta).T.ravel()
            blocks = [
                [(X.T * (w * P[:, a] * ((a == b) - P[:, b]))) @ X for b in range(k)]
                for a in range(k)
            ]
            step = _solve(np.block(blocks) + np.diag(np.tile(ridges[:, 0], k)), gradient)
            if step @ gradient < 1e-40:
                return float(first - value)
            step, size = step.reshape(k, -1).T, Decimal(1)
            while (new := at(theta - size * step))[0] > value:
                size /= 2
            while size >= 1 and (further := at(theta - 2 * size * step))[0] < new[0]:
                new, size = further, 2 * size
            theta, (value, P) = theta - size * step, new
        raise AssertionError(f"The oracle did not converge, after gaining {first - value:.3g}")
