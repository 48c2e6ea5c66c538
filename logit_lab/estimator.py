"""The solvers as a scikit-learn classifier."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import column_or_1d, compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data
from threadpoolctl import ThreadpoolController

import logit_core as core
from logit_core import Categories, Design, Penalty, Settings, Status

_MANY_ROWS = 15_000
_ARRAYS: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}


class LogitClassifier(ClassifierMixin, BaseEstimator):
    """Logistic regression with the objective of scikit-learn's `LogisticRegression`.

    It takes arrays, sparse matrices and data frames. A frame's categorical and text columns get
    a coefficient for each level; a blank or unseen level adds nothing to the score.

    Parameters
    ----------
    C : the inverse of the penalty's strength; `np.inf` for no penalty.
    l1_ratio : 0 for ridge, 1 for lasso, and between them elastic net.
    solver : "auto", "batch", "stochastic" or "mini-batch".
    tol : how near to its minimum the mean penalised log-loss must seem. The default is 1e-8 for
        a penalised fit of 5,000 rows or more, and otherwise 1e-14.
    max_iter : the most epochs to run.
    class_weight : "balanced", or a weight for each class.
    warm_start : begin where the last fit ended.
    learning_rate, batch_size, random_state : for the solvers other than "auto".

    Attributes
    ----------
    classes_, coef_, intercept_, n_iter_ : as in `LogisticRegression`.
    categories_ : the levels of each categorical column, by the column's position.
    n_passes_ : how many times the fit read the data.
    """

    def __init__(
        self,
        C: float = 1.0,
        l1_ratio: float = 0.0,
        solver: core.Solver = "auto",
        *,
        tol: float | None = None,
        max_iter: int | None = None,
        class_weight: dict[Any, float] | str | None = None,
        warm_start: bool = False,
        learning_rate: float | None = None,
        batch_size: int = Settings.batch_size,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.C = C
        self.l1_ratio = l1_ratio
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.class_weight = class_weight
        self.warm_start = warm_start
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model to the rows `X` and their classes `y`."""
        penalty = self._penalty()
        if y is None:
            raise ValueError("LogitClassifier requires y to be passed, but the target y is None.")
        design = self._design(X, fitting=True)
        classes, labels = _classes_and_labels(y)
        start = None
        if self.warm_start and np.array_equal(getattr(self, "classes_", ()), classes):
            start = (self.coef_.T, self.intercept_)
        with _borrowed_threads(design) as threads:
            result = core.fit(
                design,
                labels,
                len(classes),
                weights=self._weights(sample_weight, classes, labels),
                penalty=penalty,
                settings=self._settings(design.n_rows, threads),
                warm_start=start,
            )
        if result.status is not Status.CONVERGED:
            warnings.warn(result.status.message, ConvergenceWarning, stacklevel=2)
        self.classes_: np.ndarray = classes
        self.coef_: np.ndarray = result.coefficients.T
        self.intercept_: np.ndarray = result.intercepts
        self.n_iter_, self.n_passes_ = np.array([result.epochs]), result.passes
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """The scores: (n,) for two classes, otherwise (n, K)."""
        scores = self._scores(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> np.ndarray:
        """Each row's likeliest class."""
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(1)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probabilities (n, K), in the order of `classes_`."""
        return core.probabilities(self._scores(X))

    def predict_log_proba(self, X: Any) -> np.ndarray:
        """The logarithms of `predict_proba`."""
        return core.log_probabilities(self._scores(X))

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "coef_")
        return self._design(X, fitting=False).times(self.coef_.T) + self.intercept_

    def _penalty(self) -> Penalty:
        if not (isinstance(self.C, Real) and self.C > 0):
            raise ValueError(f"C must be above 0, not {self.C!r}.")
        if not (isinstance(self.l1_ratio, Real) and 0 <= self.l1_ratio <= 1):
            raise ValueError(f"l1_ratio must be from 0 to 1, not {self.l1_ratio!r}.")
        return Penalty(ridge=(1 - self.l1_ratio) / self.C, lasso=self.l1_ratio / self.C)

    def _settings(self, n_rows: int, threads: int) -> Settings:
        seed = self.random_state
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = int(np.random.default_rng(seed).integers(2**32))
        # The last digits cost little on few rows, and matter where coefficients are the result.
        usual = 1e-8 if n_rows >= 5_000 and np.isfinite(self.C) else Settings.tolerance
        return Settings(
            solver=self.solver,
            learning_rate=self.learning_rate,
            epochs=self.max_iter,
            batch_size=self.batch_size,
            seed=seed,
            tolerance=usual if self.tol is None else self.tol,
            threads=threads,
        )

    def _weights(self, given: Any, classes: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
        weights = None if given is None else np.asarray(given, float)
        if weights is not None and weights.ndim == 0:
            weights = np.full(len(labels), weights)
        if self.class_weight is None:
            return weights
        by_class = compute_class_weight(
            self.class_weight, classes=classes, y=classes[labels], sample_weight=weights
        )
        return by_class[labels] * (1 if weights is None else weights)

    def _design(self, X: Any, fitting: bool) -> Design:
        # A fit finds NaN and infinity in its first pass, so it is spared a pass to look for them.
        checks = _ARRAYS | {"ensure_all_finite": not fitting}
        has_text = _is_frame(X) and any(dtype.kind == "O" for dtype in X.dtypes)
        columns = [column for _, column in X.items()] if has_text else []
        if fitting:
            self.categories_: dict[int, Any] = _levels(columns)
        if fitting and type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype == np.float64:
            # There is nothing to convert, and on small data the checks cost a fifth of the fit.
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
            return Design(X)
        if not self.categories_:
            return Design(validate_data(self, X, reset=fitting, **checks))
        if not _is_frame(X):
            raise ValueError("This model has categorical columns, so X must be a data frame.")
        validate_data(self, X, reset=fitting, skip_check_array=True)
        blocks: list[Any] = []
        start = 0
        for position in [*self.categories_, X.shape[1]]:
            if start < position:
                blocks.append(check_array(X.iloc[:, start:position], input_name="X", **checks))
            if position < X.shape[1]:
                column = columns[position] if columns else X.iloc[:, position]
                blocks.append(_coded(column, self.categories_[position]))
            start = position + 1
        return Design(*blocks)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def _borrowed_threads(design: Design) -> Iterator[int]:
    """As many threads as BLAS is allowed. It keeps to one meanwhile, or the two would compete."""
    # Wide dense data is left to BLAS, which shares the factoring of its Hessians too.
    tall = design.n_rows >= max(_MANY_ROWS, 10 * design.work())
    allowed = [library.num_threads for library in _blas().lib_controllers] if tall else []
    threads = min(allowed, default=1)
    with _blas().limit(limits=1) if threads > 1 else nullcontext():
        yield threads


def _is_frame(X: Any) -> bool:
    return "pandas" in sys.modules and isinstance(X, sys.modules["pandas"].DataFrame)


def _levels(columns: list[Any]) -> dict[int, Any]:
    return {
        position: sys.modules["pandas"].Categorical(column.array).categories
        for position, column in enumerate(columns)
        # An object column that holds only numbers is numeric, as it is to scikit-learn.
        if (column.infer_objects() if column.dtype == object else column).dtype.kind == "O"
    }


def _coded(column: Any, levels: Any) -> Categories:
    if column.dtype == "category" and column.array.categories.equals(levels):
        return Categories(column.array.codes, len(levels))
    return Categories(levels.get_indexer(column), len(levels))


def _classes_and_labels(y: Any) -> tuple[np.ndarray, np.ndarray]:
    if not (isinstance(y, np.ndarray) and y.ndim == 1):
        y = column_or_1d(y, warn=True)
    if y.dtype.kind in "biuf" and len(y):
        # Two classes, the usual case, can be told apart without sorting the rows.
        low, high = y.min(), y.max()
        second = y == high
        whole = float(low).is_integer() and float(high).is_integer()
        if whole and np.count_nonzero(second) + np.count_nonzero(y == low) == len(y):
            return np.array([low, high]), second.view(np.int8)
        if y.dtype == np.intp and low == 0 < high < len(y) and np.bincount(y).all():
            return np.arange(high + 1), y
    if y.dtype.kind not in "biu":
        check_classification_targets(check_array(y, ensure_2d=False, dtype=None, input_name="y"))
    classes = np.unique(y)
    if len(classes) < 2:
        raise ValueError("A fit needs at least two classes, but y holds only one class.")
    return classes, np.searchsorted(classes, y)
