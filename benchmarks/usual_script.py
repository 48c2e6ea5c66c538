"""What a programmer would write for an ID, columns and a Yes or No: the yardstick for `fit`."""

import sys

import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

rows = pd.read_csv(sys.argv[1], na_values=" ").iloc[:, 1:].fillna(0)
outcome = rows.pop(rows.columns[-1]) == "Yes"
columns = make_column_transformer(
    (StandardScaler(), make_column_selector(dtype_include="number")),
    remainder=OneHotEncoder(handle_unknown="ignore"),
)
model = make_pipeline(columns, LogisticRegression(solver="newton-cholesky"))
print(log_loss(outcome, cross_val_predict(model, rows, outcome, cv=5, method="predict_proba")))
model.fit(rows, outcome)
