"""Held-out AUC and log-loss of a points score of eight columns, beside optbinning's scorecard.

Run `python -m benchmarks.scorecard`, with LOGIT_LAB_CORPUS set. Both get the same typed columns
and the same five folds, and choose their columns and bands inside each fold.
"""

import argparse
import os
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from optbinning import BinningProcess, Scorecard
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.prediction import as_frame
from logit_lab.evaluation.splitters import Split
from logit_lab.evaluation.validation import predict_split
from logit_lab.modelling.dataset import Dataset, training_set
from logit_lab.modelling.folds import assign_folds
from logit_lab.modelling.plan import Plan, make_plan
from logit_lab.modelling.recipe import PointsScale, Recipe
from logit_lab.reading import read_table

COLUMNS = 8
TABLES = {
    "telco_churn.csv": Recipe(target="Churn"),
    "rotterdam_3y.csv": Recipe(target="event"),
    "adult.data": Recipe(),
    "ClientesBanco.csv": Recipe(target="Categoria"),
    "titanic_train.csv": Recipe(target="Survived"),
    "bankloan.xls": Recipe(target="x9"),
    "gbsg_3y.csv": Recipe(target="event"),
    "heart_scale": Recipe(),
    "breast_cancer_data.csv": Recipe(target="diagnosis"),
    "Default.csv": Recipe(target="default"),
}


def ours(data: Dataset, plan: Plan, scale: PointsScale, split: Split) -> np.ndarray:
    recipe = replace(plan.recipe, shape="points", max_columns=COLUMNS, points_scale=scale)
    return predict_split(data, replace(plan, recipe=recipe), split)[:, 1]


def optbinning(data: Dataset, split: Split) -> np.ndarray:
    """Its defaults, with the eight columns of highest information value and unrounded points."""
    frame = as_frame(data)
    categories = list(frame.select_dtypes("category"))
    frame[categories] = frame[categories].astype(str)
    top = {"iv": {"strategy": "highest", "top": COLUMNS}}
    bins = BinningProcess(list(frame), categorical_variables=categories, selection_criteria=top)
    card = Scorecard(bins, LogisticRegression(max_iter=1000))
    card.fit(frame.iloc[split.train], data.labels[split.train], metric_missing="empirical")
    return card.predict_proba(frame.iloc[split.test])[:, 1]


def scores(data: Dataset, splits: list[Split], predict: Callable[[Split], np.ndarray]) -> str:
    """The folds' mean AUC and log-loss, and the processor's seconds for a fold."""
    start = time.process_time()
    tested = [(data.labels[split.test], predict(split)) for split in splits]
    seconds = (time.process_time() - start) / len(splits)
    auc, loss = (np.mean([score(*pair) for pair in tested]) for score in (roc_auc_score, log_loss))
    return f"{auc:.4f} | {loss:.4f} | {seconds:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(TABLES))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    warnings.simplefilter("ignore", FutureWarning)
    titles = (f"{name}: AUC | Log-loss | s" for name in ("Small", "Lender's", "optbinning"))
    print(f"| Table | {' | '.join(titles)} |\n|---|{'--:|' * 9}")
    for name in options.tables:
        table = read_table(Path(os.environ["LOGIT_LAB_CORPUS"], name).read_bytes(), name)
        plan = make_plan(table, TABLES[name])
        data, rng, splits = training_set(table, plan)[0], np.random.default_rng(options.seed), []
        for _ in range(3 if data.n < 5_000 else 1):
            folds = assign_folds(data.labels, data.groups, 5, rng)
            splits += [Split(*map(np.flatnonzero, (folds != i, folds == i))) for i in range(5)]
        entrants = [partial(ours, data, plan, scale) for scale in ("small", "lender")]
        with threadpool_limits(1):
            row = [scores(data, splits, each) for each in (*entrants, partial(optbinning, data))]
        print(f"| {name} | {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
