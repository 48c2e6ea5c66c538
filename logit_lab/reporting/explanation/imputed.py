"""What multiple imputation adds to an explanation: the blanks, a comparison, and its methods."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from logit_lab.columns import Numbers
from logit_lab.findings import counted, listed, percent, quoted
from logit_lab.inference.contrasts import combination, vector_of
from logit_lab.inference.interpretation import Interpretation
from logit_lab.inference.pooling import PooledInference
from logit_lab.modelling.imputation import Imputations
from logit_lab.modelling.imputation_models import DONORS
from logit_lab.modelling.pooled_fit import TESTED_IMPUTATIONS
from logit_lab.reporting.explanation.blocks import Block
from logit_lab.reporting.explanation.wording import ratio_cell
from logit_lab.reporting.grid import Grid


def missing_grid(imputations: Imputations, titles: dict[str, str]) -> Grid:
    """Each incomplete column's blanks, and the model that filled them."""
    data = imputations.data
    counts = [int(blank.sum()) for blank in (*data.missing.values(), data.incomplete)]
    columns: dict[str, list] = {
        "Column": [*(titles.get(name, name) for name in data.missing), "Any column"],
        "Blank": counts,
        "Share": [count / data.n for count in counts],
        "Filled in by": [*imputations.methods.values(), ""],
    }
    note = (
        f"Of {data.n:,} rows. Each blank was filled in {len(imputations)} times, and the results "
        "were pooled, so the intervals allow for not knowing it."
    )
    return Grid("What is missing", columns, {"Blank": ",d", "Share": ".1%"}, note)


def comparison_grid(fitted: Interpretation, blocks: list[Block]) -> Grid | None:
    """The pooled odds ratios beside those of the complete rows."""
    pooled, complete = fitted.inference, fitted.complete_rows
    if not isinstance(pooled, PooledInference):
        return None
    lines = [(block, line) for block in blocks for line in block.ratios if not line.is_reference]
    rows = []
    for k, label in fitted.logits:
        for block, line in lines:
            contrast = {line.index: 1.0} if line.contrast is None else line.contrast
            if (found := line.ratio(fitted, k)) is None:
                continue
            alone = complete and combination(complete, contrast, k)
            lost = pooled.missing_information(vector_of(pooled, contrast), k)
            cells = ratio_cell(found), ratio_cell(alone.per(line.step)) if alone else "none"
            rows.append((label, block.title, line.text, *cells, lost))
    n_complete = int((~fitted.training.data.incomplete).sum())
    pooled_name = f"Imputed ({fitted.training.data.n:,} rows)"
    complete_name = f"Complete rows only ({n_complete:,})"
    names = ["Class", "Column", "Level", pooled_name, complete_name, "Missing information"]
    columns = {name: [row[i] for row in rows] for i, name in enumerate(names)}
    if len(fitted.logits) == 1:
        del columns["Class"]
    note = (
        "Adjusted odds ratios, with 95% intervals. A large gap suggests that the complete rows are "
        "not typical. Missing information is the share of a ratio's uncertainty (variance) that "
        "comes from the blanks."
    )
    formats = {pooled_name: "", complete_name: "", "Missing information": ".0%"}
    return Grid("With and without imputation", columns, formats, note)


def imputation_record(fitted: Interpretation) -> dict[str, Any] | None:
    """The imputation's settings and the blanks, for JSON."""
    if (pooled := fitted.training.pooled) is None:
        return None
    imputations, data = pooled.imputations, pooled.imputations.data
    return {
        "imputations": len(imputations),
        "rounds": imputations.rounds,
        "complete_rows": int((~data.incomplete).sum()),
        "missing": [
            {"column": name, "rows": int(blank.sum()), "method": imputations.methods[name]}
            for name, blank in data.missing.items()
        ],
    }


def pooled_fields(fitted: Interpretation, index: int, k: int) -> dict[str, float | None]:
    """What a pooled coefficient's record holds beyond the usual; nothing for any other."""
    pooled, complete = fitted.inference, fitted.complete_rows
    if not isinstance(pooled, PooledInference):
        return {}
    vector = vector_of(pooled, {index: 1.0})
    alone = complete.coefficient(index, k) if complete and index in complete.positions else None
    return {
        "df": pooled.df_of(vector, k),
        "missing_information": pooled.missing_information(vector, k),
        "complete_rows_coefficient": alone.value if alone else None,
        "complete_rows_std_error": alone.error if alone else None,
    }


def imputation_sentences(fitted: Interpretation, imputations: Imputations) -> Iterator[str]:
    """The methods of the imputation, as Sterne and others (2009) ask them to be reported."""
    data, recipe = imputations.data, fitted.recipe
    blanks = [f"{quoted(name)} ({int(blank.sum()):,})" for name, blank in data.missing.items()]
    share = percent(float(np.mean(data.incomplete)))
    yield (
        f"Values were missing in {counted(int(data.incomplete.sum()), 'row')} ({share}): "
        f"{listed(blanks, 30)}."
    )
    rounds = f", of {imputations.rounds} rounds each" * (imputations.rounds > 1)
    yield (
        "Assuming them missing at random, we used multiple imputation by chained equations "
        f"({len(imputations)} imputations{rounds})."
    )
    by_method: dict[str, list[str]] = {}
    for name, method in imputations.methods.items():
        donors = f" ({DONORS} donors)" * isinstance(data.columns[name], Numbers)
        by_method.setdefault(method + donors, []).append(quoted(name))
    uses = [f"{method} for {listed(names, 30)}" for method, names in by_method.items()]
    yield f"The imputation used {'; '.join(uses)}."
    held = [
        "the outcome",
        "the other predictors",
        *["the interactions"] * bool(recipe.interactions),
        *["the sampling weights"] * (data.weights is not None),
        *["the groups' means"] * (data.groups is not None),
    ]
    yield f"Each imputation model held {listed(held)}."
    yield "Estimates were pooled by Rubin's rules."
    yield (
        f"Each training split was imputed on its own ({TESTED_IMPUTATIONS} imputations). A tested "
        "row's blanks took the training median or commonest level, as in the saved model."
    )
