"""Multiple imputation by chained equations (van Buuren and Groothuis-Oudshoorn, 2011)."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from logit_lab.columns import Labels, Numbers
from logit_lab.columns.parsed import ParsedColumn
from logit_lab.findings import Fix, InputError, quoted
from logit_lab.limits import MAX_DESIGN_CELLS
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.imputation_models import MultinomialImputer, match_predictive_means
from logit_lab.modelling.recipe import Recipe

ROUNDS = 10
FEWEST_IMPUTATIONS, MOST_IMPUTATIONS, MAX_IMPUTATIONS = 20, 100, 1_000
MAX_PREDICTORS = 600
# Rows times predictors times incomplete columns. Past this, rounds and imputations are fewer.
_LARGE = 5_000_000
_MOST_ITEMS = 50
_FEWEST_IN_STRATUM = 20


@dataclass(frozen=True, eq=False)
class Imputations:
    """Completed copies of `data`. `fills` has, by column, a row of values for each copy."""

    data: Dataset
    fills: Mapping[str, np.ndarray]
    rounds: int
    methods: Mapping[str, str]

    def __len__(self) -> int:
        return len(next(iter(self.fills.values())))

    def completed(self, index: int) -> Dataset:
        """One copy, with no blank left."""
        columns, missing = dict(self.data.columns), self.data.missing
        for name, fills in self.fills.items():
            column = columns[name]
            assert isinstance(column, Numbers | Labels)
            cells = _cells(column).copy()
            cells[missing[name]] = fills[index]
            field = "values" if isinstance(column, Numbers) else "codes"
            columns[name] = replace(column, **{field: cells})  # type: ignore[arg-type]
        return replace(self.data, columns=columns)


def impute(
    data: Dataset,
    recipe: Recipe,
    count: int | None = None,
    on_round: Callable[[], object] = lambda: None,
) -> Imputations | None:
    """`count` imputations, or as many as the recipe asks for. None if nothing is blank."""
    if not data.missing:
        return None
    chain = _Chain(data, recipe)
    is_large = chain.X.size * len(data.missing) > _LARGE
    # Two for each percent of incomplete rows keep the noise within a tenth of a standard error.
    by_share = max(math.ceil(200 * data.incomplete.mean()), FEWEST_IMPUTATIONS)
    count = (
        count
        or recipe.impute
        or min(by_share, FEWEST_IMPUTATIONS if is_large else MOST_IMPUTATIONS)
    )
    if not 2 <= count <= MAX_IMPUTATIONS:
        raise InputError(
            f"The number of imputations must be from 2 to {MAX_IMPUTATIONS:,}, and is {count:,}.",
            Fix("Choose the number for me", {"impute": 0}),
        )
    # With one incomplete column, no draw depends on an earlier one.
    rounds = 1 if len(data.missing) == 1 else ROUNDS // 2 if is_large else ROUNDS
    rng = np.random.default_rng(recipe.seed)
    runs = [chain.run(rounds, rng, on_round) for _ in range(count)]
    fills = {name: np.array([run[name] for run in runs]) for name in data.missing}
    return Imputations(data, fills, rounds, {n: e.method for n, e in chain.equations.items()})


def _cells(column: Numbers | Labels) -> np.ndarray:
    return column.values if isinstance(column, Numbers) else column.codes


class _Variable:
    """A number or category: its cells as they stand, and their standardised basis."""

    def __init__(self, cells: np.ndarray, blank: np.ndarray, is_number: bool, curved: bool) -> None:
        self.cells, self.blank, self.curved = cells.copy(), blank, curved and is_number
        known = cells[~blank]
        self.levels = None if is_number else np.unique(known)
        self._knots = np.unique(np.quantile(known, [1 / 3, 2 / 3])) if self.curved else np.empty(0)
        raw = self._raw_basis(known)
        self._centre, spread = raw.mean(axis=1, keepdims=True), raw.std(axis=1, keepdims=True)
        self._scale = np.where(spread > 1e-12 * np.abs(self._centre), spread, np.inf)
        self.cells[blank] = known[0]

    def _raw_basis(self, cells: np.ndarray) -> np.ndarray:
        if self.levels is not None:
            return cells == self.levels[1:, None]
        return (
            np.maximum(cells, np.r_[-np.inf, self._knots][:, None]) if self.curved else cells[None]
        )

    def basis(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """(width, rows): indicators of the levels, or the number and any hinges of its curve."""
        return (self._raw_basis(self.cells[rows]) - self._centre) / self._scale


class _Chain:
    """The predictors `X` (p, n) of all the equations, as blocks that follow their variables.

    A block is the product of its variables' bases. An equation uses every block that does not hold
    its own variable, so that an interaction of A and B brings outcome × B to the equation of A
    (Tilling and others, 2016).
    """

    def __init__(self, data: Dataset, recipe: Recipe) -> None:
        self.data, none = data, np.zeros(data.n, bool)
        # The cases of a row of trials share its cells, as the rows of a group may.
        groups = data.rows if data.groups is None and recipe.trials else data.groups
        self.groups = None if groups is None else np.unique(groups, return_inverse=True)[1]
        self.variables: dict[str, _Variable] = {}
        # Under an interaction, one column's mean given the outcome bends with the other.
        bent = {*recipe.curves, *(name for pair in recipe.interactions for name in pair)}
        for name, column in data.columns.items():
            if isinstance(column, Numbers | Labels):
                blank = data.missing.get(name, none)
                if blank.all():
                    raise InputError(
                        f"{quoted(name)} has too few values to fill in its blanks from.",
                        Fix(f"Leave out {quoted(name)}", {"ignore": (name,)}),
                    )
                curved = name in bent or recipe.shape == "curved"
                is_number = isinstance(column, Numbers)
                self.variables[name] = _Variable(_cells(column), blank, is_number, curved)
        outcome = _Variable(data.labels, none, False, False)
        blocks: list[tuple[_Variable, ...]] = [(v,) for v in (outcome, *self.variables.values())]
        for pair in recipe.interactions:
            if self.variables.keys() >= set(pair):
                left, right = (self.variables[name] for name in pair)
                blocks += [(left, right), (outcome, left), (outcome, right)]
        if data.weights is not None:
            weight = _Variable(np.log(data.weights), none, True, False)
            blocks += [(weight,), (outcome, weight)]
        fixed = np.vstack([np.ones(data.n), *self._fixed_predictors(outcome)])
        self.spans: dict[tuple[_Variable, ...], slice] = {}
        width = len(fixed)
        for block in dict.fromkeys(blocks):
            self.spans[block] = slice(width, width := width + len(_product(block, slice(1))))
        if width > MAX_PREDICTORS or width * data.n > MAX_DESIGN_CELLS // 4:
            raise InputError(
                f"{data.n:,} rows by {width:,} terms are too many to impute: the limits are "
                f"{MAX_PREDICTORS} terms and {MAX_DESIGN_CELLS // 4:,} cells. Use fewer columns.",
                Fix("Use the complete rows", {"impute": None}),
            )
        self.X = np.vstack([fixed, *(_product(block, slice(None)) for block in self.spans)])
        self.gram = self.X @ self.X.T
        self.equations = {name: _Equation(self, self.variables[name]) for name in data.missing}

    def _fixed_predictors(self, outcome: _Variable) -> Iterator[np.ndarray]:
        yield from (items for c in self.data.columns.values() if (items := _items(c)) is not None)
        if self.groups is not None:
            yield _means_of_others(outcome, self.groups)

    def run(
        self, rounds: int, rng: np.random.Generator, on_round: Callable[[], object]
    ) -> dict[str, np.ndarray]:
        """One imputation, from a random start: the values for each column's blanks."""
        for equation in self.equations.values():
            equation.fill(rng.choice(equation.values, len(equation.blank)), self.X, self.gram)
        for _ in range(rounds):
            on_round()
            for equation in self.equations.values():
                equation.fill(equation.draw(self.X, self.gram, rng), self.X, self.gram)
        return {name: e.variable.cells[e.variable.blank] for name, e in self.equations.items()}


class _Equation:
    """An incomplete variable's model. Its units are rows, or groups if it is fixed in each."""

    def __init__(self, chain: _Chain, variable: _Variable) -> None:
        self.variable, self.rows = variable, np.flatnonzero(variable.blank)
        self.blocks = {block: span for block, span in chain.spans.items() if variable in block}
        self.predictors = np.delete(np.arange(len(chain.X)), np.r_[tuple(self.blocks.values())])
        cells, blank, groups = variable.cells, variable.blank, chain.groups
        self.groups = self.context = self.strata = None
        if groups is not None and _is_fixed_within(cells[~blank], groups[~blank]):
            self.groups, self.by_group = groups, np.zeros(groups.max() + 1, cells.dtype)
            self.by_group[groups[~blank]] = cells[~blank]
            cells, blank = self.by_group, np.bincount(groups, ~blank) == 0
        elif groups is not None:
            self.context = _means_of_others(variable, groups)
        self.known, self.blank = np.flatnonzero(~blank), np.flatnonzero(blank)
        self.values = cells[self.known]
        if variable.levels is not None:
            self.response = np.searchsorted(variable.levels, self.values)
            width = len(self.predictors) + (0 if self.context is None else len(self.context))
            self.model = MultinomialImputer(len(variable.levels), width)
            self.method = self.model.name
            return
        self.method = "predictive mean matching"
        self.response = (self.values - self.values.mean()) / (self.values.std() or 1.0)
        # A curve, or a third class, gives each class a shape that a model of the mean misses.
        by_class = variable.curved or chain.data.n_classes > 2
        labels = chain.data.labels
        sizes = np.bincount(labels[~variable.blank], minlength=chain.data.n_classes)
        if by_class and self.groups is None and sizes.min() >= _FEWEST_IN_STRATUM:
            self.strata = labels[self.known], labels[self.blank]

    def draw(self, X: np.ndarray, gram: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A value for each blank unit, given the predictors as they stand and their X Xᵀ."""
        levels, used = self.variable.levels, self.predictors
        if not len(self.blank) or (levels is not None and len(levels) == 1):
            return self.values[:1].repeat(len(self.blank))
        if self.groups is not None:
            X = np.array([np.bincount(self.groups, x) for x in X]) / np.bincount(self.groups)
        elif self.context is not None:
            used = np.r_[used, len(X) : len(X) + len(self.context)]
            X = np.vstack([X, self.context])
        rows = self.known, self.blank
        if levels is not None:
            known, blank = (X.take(own, axis=1)[used] for own in rows)
            return levels[self.model.draw(known, self.response, blank, rng)]
        gram = gram if self.groups is None and self.context is None else X @ X.T
        donors = match_predictive_means(X, gram, used, rows, self.response, rng, self.strata)
        return self.values[donors]

    def fill(self, drawn: np.ndarray, X: np.ndarray, gram: np.ndarray) -> None:
        """Put the units' values in the variable, and in the predictors that follow from it."""
        if self.groups is not None:
            self.by_group[self.blank] = drawn
            drawn = self.by_group[self.groups[self.rows]]
        self.variable.cells[self.rows] = drawn
        for block, span in self.blocks.items():
            X[span, self.rows] = _product(block, self.rows)
            gram[span] = gram.T[span] = X[span] @ X.T


def _product(block: tuple[_Variable, ...], rows: np.ndarray | slice) -> np.ndarray:
    first, *rest = (variable.basis(rows) for variable in block)
    return (first[:, None] * rest[0]).reshape(-1, first.shape[1]) if rest else first


def _items(column: ParsedColumn) -> np.ndarray | None:
    """Ticked options and the like as predictors, if they are few."""
    if isinstance(column, Numbers | Labels) or column.matrix.shape[1] > _MOST_ITEMS:
        return None
    cells = column.matrix.toarray().T.astype(float)
    cells -= cells.mean(axis=1, keepdims=True)
    return cells / np.maximum(cells.std(axis=1, keepdims=True), 1e-12)


def _means_of_others(variable: _Variable, groups: np.ndarray) -> np.ndarray:
    """For each row, the mean of its group's other known values, shrunk by one row's worth."""
    known = ~variable.blank
    basis = variable.basis() * known
    sums = np.array([np.bincount(groups, x)[groups] for x in basis]).reshape(basis.shape)
    return (sums - basis) / (np.bincount(groups, known)[groups] - known + 1)


def _is_fixed_within(cells: np.ndarray, groups: np.ndarray) -> bool:
    """Whether each group's known cells are equal, in too many rows for that to be chance."""
    _, first, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return len(first) <= 0.8 * len(cells) and bool((cells == cells[first][inverse]).all())
