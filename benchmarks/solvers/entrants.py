"""Each library's solvers, set to the same objective, with the input forms that they take."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import glum
import numpy as np
import pandas as pd
import skglm
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder

from benchmarks.solvers.workloads import Problem
from logit_lab.estimator import LogitClassifier

MANY = 100_000
# liblinear penalises the intercept; a large constant column makes that negligible.
INTERCEPT_SCALING = 100.0


@dataclass(frozen=True)
class Entrant:
    name: str
    build: Callable[..., Any]  # tol -> an estimator
    forms: list[str]


def input_forms(X: Any) -> dict[str, Any]:
    """The same columns in each form, made before any clock starts."""
    if sparse.issparse(X):
        return {"csr": X, "csc": X.tocsc()}
    if not isinstance(X, pd.DataFrame):
        return {"C": X, "F": np.asfortranarray(X)}
    indicators = OneHotEncoder().fit_transform(X.select_dtypes("category"))
    csr = sparse.hstack([sparse.csr_matrix(X.select_dtypes("number")), indicators], format="csr")
    small = csr.shape[0] * csr.shape[1] < 10**7
    return {"csr": csr, "frame": X} | ({"C": csr.toarray()} if small else {})


def ours(problem: Problem, forms: list[str]) -> Entrant:
    """Logit Lab gets the data only as it was made."""
    form = "frame" if "frame" in forms else forms[0]
    return Entrant("Logit Lab", partial(LogitClassifier, problem.C, problem.l1_ratio), [form])


def peers(problem: Problem, forms: list[str]) -> list[Entrant]:
    n, width = problem.X.shape
    two_classes, lasso = problem.y.max() == 1, problem.l1_ratio > 0
    matrices = [form for form in forms if form not in ("frame", "csc")]
    by_columns = [form for form in forms if form in ("F", "csc")]
    alpha = 1 / (problem.C * n)
    sklearn = partial(LogisticRegression, C=problem.C, l1_ratio=problem.l1_ratio, max_iter=MANY)
    glm = partial(glum.GeneralizedLinearRegressor, alpha=alpha, l1_ratio=problem.l1_ratio)
    narrow = width <= 5_000  # beyond this, a dense Hessian is out of the question

    # The likeliest winner goes first, so that the others can be dropped early.
    solvers = [] if lasso else ["lbfgs", "newton-cg"] + narrow * ["newton-cholesky"]
    if "frame" in forms:
        solvers.reverse()
    entrants = [Entrant(name, partial(sklearn, solver=name), matrices) for name in solvers]
    if lasso:
        build = partial(skglm.SparseLogisticRegression, alpha=alpha, max_iter=100)
        entrants.append(Entrant("skglm", build, by_columns))
    if two_classes and narrow:
        entrants.append(
            Entrant(
                "glum",
                lambda tol: glm(family="binomial", gradient_tol=tol),
                ["frame"] if "frame" in forms else forms,
            )
        )
    if two_classes:
        build = partial(sklearn, solver="liblinear", intercept_scaling=INTERCEPT_SCALING)
        entrants.append(Entrant("liblinear", partial(build, random_state=0), matrices[:1]))
    return [
        *entrants,
        Entrant("saga", partial(sklearn, solver="saga", random_state=0), matrices[:1]),
    ]
