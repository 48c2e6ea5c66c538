"""What goes with a model's outcome: effects, odds ratios, fit, checks and the methods paragraph."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from logit_lab.analysis import Analysis
from logit_lab.features.encoders import ItemsEncoder
from logit_lab.features.terms import SparseBlock
from logit_lab.findings import Fix, listed, quoted
from logit_lab.inference.diagnostics import checks_for
from logit_lab.inference.goodness import Goodness
from logit_lab.inference.interpretation import Interpretation
from logit_lab.inference.items import Item, telling_items
from logit_lab.modelling.fixes import EXACT_SOLVER
from logit_lab.modelling.simplified import in_full
from logit_lab.modelling.unpenalised import is_too_wide
from logit_lab.reporting.explanation.blocks import Block, table_blocks
from logit_lab.reporting.explanation.effects import Effect
from logit_lab.reporting.explanation.equation import equation
from logit_lab.reporting.explanation.imputed import comparison_grid, imputation_record, missing_grid
from logit_lab.reporting.explanation.methods import methods
from logit_lab.reporting.explanation.model_fit import collinearity_grid, goodness_grid
from logit_lab.reporting.explanation.odds import coefficients_grid, odds_grid, term_records
from logit_lab.reporting.explanation.ordered import proportional_odds_grid, thresholds
from logit_lab.reporting.explanation.pairs import PairEffect, pair_effects
from logit_lab.reporting.explanation.table_one import by_outcome_grid
from logit_lab.reporting.grid import Grid

MOST_EFFECTS = 50


@dataclass(frozen=True, eq=False)
class Explanation:
    """An analysis in words and tables, each worked out when it is first asked for."""

    analysis: Analysis

    @property
    def fitted(self) -> Interpretation:
        return self.analysis.interpretation

    @property
    def passed_checks(self) -> str:
        """A sentence on the checks that ran and found nothing, if there are any."""
        codes = {finding.code for finding in self.analysis.findings}
        ran = checks_for(self.fitted) if self.fitted.recipe.goal == "explain" else {}
        passed = [name for code, name in ran.items() if code not in codes]
        return f"The checks found no sign of {listed(passed, 6, 'or')}." if passed else ""

    @property
    def headline(self) -> str:
        outcome = quoted(self.fitted.model.outcome.name)
        leading = [e for e in self.effects[:3] if e.size > 0.1 * self.effects[0].size]
        if not leading:
            return f"The model makes no use of any column in predicting {outcome}."
        first, *rest = (quoted(effect.column) for effect in leading)
        if len(self.effects) == 1:
            is_sparse = leading[0].items and leading[0].input.kind not in ("text", "choices")
            source = "its sparse features" if is_sparse else f"{first} alone"
            return f"The model predicts {outcome} from {source}."
        then = f", followed by {listed(rest)}" * bool(rest)
        return f"In predicting {outcome}, {first} matters most{then}."

    @property
    def has_intervals(self) -> bool:
        return self.fitted.has_intervals

    @property
    def interval_fix(self) -> Fix | None:
        """The change that gives intervals to a model without them, where one would."""
        # Text is set aside when explaining, while each sparse feature becomes a term.
        width = sum(
            len(input.keys) if isinstance(input, ItemsEncoder) else 1
            for input in self.fitted.encoder.inputs.values()
            if input.kind != "text"
        )
        if self.fitted.inference or not width or is_too_wide(width, len(self.fitted.logits) + 1):
            return None
        changes: dict[str, Any] = {"goal": "explain", "penalty": "auto", **EXACT_SOLVER}
        if self.fitted.is_ordinal:
            changes["ordered"] = self.fitted.classes
        if self.fitted.recipe.is_simplified:
            changes |= {"shape": in_full(self.fitted.recipe).shape, "max_columns": None}
        return Fix("Get intervals", changes)

    def term_records(self) -> list[dict[str, Any]]:
        return list(term_records(self.fitted))

    def extra_records(self) -> dict[str, Any]:
        """For JSON: an ordinal model's thresholds and Brant's test, and any imputation."""
        records: dict[str, Any] = {}
        if cuts := thresholds(self.fitted).values():
            records["thresholds"] = [cut.value for cut in cuts]
            records["threshold_std_errors"] = [cut.error for cut in cuts]
        if check := self.fitted.proportional_odds:
            records["brant"] = [
                {"column": name, "statistic": test.statistic, "df": test.df, "p_value": test.p}
                for name, test in [(None, check.overall), *check.by_column.items()]
            ]
        if imputation := imputation_record(self.fitted):
            records["imputation"] = imputation
        return records

    @cached_property
    def effects(self) -> list[Effect]:
        """The columns that matter most, in order."""
        ranked = islice(self.fitted.importance.items(), MOST_EFFECTS)
        return [
            Effect(self.fitted, name, size, self._items.get(name, []), self.titles[name])
            for name, size in ranked
        ]

    @cached_property
    def pairs(self) -> list[PairEffect]:
        """The pairs of columns that change each other's effect, strongest first."""
        return pair_effects(self.fitted)

    @cached_property
    def _items(self) -> dict[str, list[Item]]:
        bags = self.fitted.encoder.terms_of(SparseBlock)
        return {bag.column: telling_items(self.fitted, bag) for bag in bags}

    @cached_property
    def titles(self) -> dict[str, str]:
        """Each predictor's variable label, or its name. Labels that repeat get the name too."""
        columns = {name: self.analysis.prepared.find(name) for name in self.fitted.encoder.inputs}
        titles = {name: (column and column.label) or name for name, column in columns.items()}
        uses = Counter(titles.values())
        return {name: text + f" ({name})" * (uses[text] > 1) for name, text in titles.items()}

    @cached_property
    def blocks(self) -> list[Block]:
        return table_blocks(self.fitted, self._items, self.titles)

    @cached_property
    def odds_grid(self) -> Grid:
        return odds_grid(self.fitted, self.blocks)

    @cached_property
    def coefficients_grid(self) -> Grid:
        return coefficients_grid(self.fitted, self.blocks)

    @cached_property
    def by_outcome_grid(self) -> Grid:
        return by_outcome_grid(self.fitted, self.blocks)

    @cached_property
    def goodness(self) -> Goodness:
        return Goodness(self.fitted)

    @cached_property
    def goodness_grid(self) -> Grid:
        return goodness_grid(self.fitted, self.goodness)

    @cached_property
    def collinearity_grid(self) -> Grid | None:
        return collinearity_grid(self.fitted, self.titles)

    @cached_property
    def imputation_grids(self) -> list[Grid]:
        """What is missing, and the ratios with and without imputation; none if there was none."""
        if (pooled := self.fitted.training.pooled) is None:
            return []
        comparison = comparison_grid(self.fitted, self.blocks)
        return [missing_grid(pooled.imputations, self.titles), *filter(None, [comparison])]

    @cached_property
    def proportional_odds_grid(self) -> Grid | None:
        return proportional_odds_grid(self.fitted, self.blocks)

    @property
    def ratio_grids(self) -> list[Grid]:
        """The odds ratios, and the tables that qualify them."""
        return [
            self.odds_grid,
            *self.imputation_grids,
            *filter(None, [self.proportional_odds_grid]),
        ]

    @property
    def grids(self) -> list[Grid]:
        grids = [
            self.by_outcome_grid,
            *self.ratio_grids,
            self.coefficients_grid,
            self.goodness_grid,
        ]
        return [grid for grid in (*grids, self.collinearity_grid) if grid is not None]

    @cached_property
    def equation(self) -> str:
        return equation(self.fitted, self.blocks)

    @cached_property
    def methods(self) -> str:
        return methods(self.fitted, self.analysis.decision.evaluation, self.blocks)
