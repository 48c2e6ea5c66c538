"""Held-out log-loss of the default model, beside a usual pipeline and boosting on the same folds.

Run `python -m benchmarks.prediction`. The public tables need LOGIT_LAB_CORPUS.
"""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from logit_lab.columns import Labels, Numbers
from logit_lab.evaluation.splitters import Split
from logit_lab.evaluation.validation import predict_split
from logit_lab.modelling.dataset import Dataset, training_set
from logit_lab.modelling.folds import assign_folds
from logit_lab.modelling.plan import make_plan
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import read_table

PUBLIC = {
    "telco_churn.csv": Recipe(target="Churn"),
    "titanic_train.csv": Recipe(target="Survived"),
    "adult.data": Recipe(),
    "ex2data2.txt": Recipe(),
    "Default.csv": Recipe(target="default"),
    "bankloan.xls": Recipe(target="x9"),
    "breast_cancer_data.csv": Recipe(target="diagnosis"),
    "endometrial.csv": Recipe(target="HG"),
    "heart_scale": Recipe(),
    "hsbdemo.csv": Recipe(target="prog"),
    "lowbwt_labelled.csv": Recipe(target="low", ignore=("bwt",)),
    "penguins.csv": Recipe(target="species"),
    "ucla_binary.csv": Recipe(target="admit"),
}
# Rows, columns, the spread of the true log-odds, and classes.
STRAIGHT = [(100, 4, 2, 2), (300, 10, 1, 2), (300, 10, 4, 2), (500, 100, 3, 2), (1_000, 8, 2, 4)]
STRAIGHT += [(2_000, 20, 2, 2), (2_000, 5, 8, 2), (20_000, 15, 2, 2)]


def tables(seed: int) -> Iterator[tuple[str, bytes, Recipe]]:
    if corpus := os.environ.get("LOGIT_LAB_CORPUS"):
        for name, recipe in PUBLIC.items():
            yield name, Path(corpus, name).read_bytes(), recipe
    for name in ("iris", "wine", "digits"):
        frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
        yield name, frame.to_csv(index=False).encode(), Recipe(target="target")
    rng = np.random.default_rng(seed)
    for n, p, spread, k in STRAIGHT:
        x = rng.normal(size=(n, p)) + 0.5 * rng.normal(size=(n, 1))
        scores = x @ rng.normal(size=(p, k))
        scores *= spread / np.std(scores[:, 0] - scores[:, 1])
        frame = (
            pd.DataFrame(x).add_prefix("x").assign(y=(scores + rng.gumbel(size=(n, k))).argmax(1))
        )
        name = f"generated, straight: {n:,} x {p}, {k} classes, spread {spread}"
        yield name, frame.to_csv(index=False).encode(), Recipe(target="y")


def as_frame(data: Dataset) -> pd.DataFrame:
    """The peers get the same typed columns, so that only the modelling differs."""
    columns: dict[str, Any] = {}
    for name, values in data.columns.items():
        if isinstance(values, Numbers):
            columns[name] = values.values
        elif isinstance(values, Labels):
            columns[name] = pd.Categorical(values.codes)
    return pd.DataFrame(columns)


def usual_pipeline(**settings: Any) -> Any:
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number")),
    )
    return make_pipeline(columns, LogisticRegression(max_iter=1000, **settings))


def losses(file: bytes, name: str, recipe: Recipe, seed: int, peers: list[Any]) -> np.ndarray:
    """Ours, then each peer's: the mean over draws of five folds, up to 20 on small tables."""
    table = read_table(file, name)
    plan = make_plan(table, recipe)
    data, _ = training_set(table, plan)
    rng, frame, results = np.random.default_rng(seed), as_frame(data), []
    for _ in range(np.clip(25_000 // data.n, 1, 20)):
        folds = assign_folds(data.labels, data.groups, 5, rng)
        ours = np.empty((data.n, data.n_classes))
        for fold in range(5):
            split = Split(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold))
            ours[split.test] = predict_split(data, plan, split)
        splits = [(np.flatnonzero(folds != i), np.flatnonzero(folds == i)) for i in range(5)]
        theirs = [
            cross_val_predict(peer, frame, data.labels, cv=splits, method="predict_proba")
            for peer in peers
        ]
        results.append([log_loss(data.labels, predicted) for predicted in (ours, *theirs)])
    return np.mean(results, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    print("| Table | Logit Lab | Usual pipeline | Lower by | Boosting |\n|---|--:|--:|--:|--:|")
    peers = [usual_pipeline(), HistGradientBoostingClassifier(random_state=seed)]
    for name, file, recipe in tables(seed):
        with threadpool_limits(1):
            ours, usual, boosting = losses(file, name, recipe, seed, peers)
        row = f"| {name} | {ours:.4f} | {usual:.4f} | {1 - ours / usual:.1%} | {boosting:.4f} |"
        print(row, flush=True)


if __name__ == "__main__":
    main()
