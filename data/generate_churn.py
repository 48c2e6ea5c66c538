"""Writes the churn sample: generated customers of no real company. Run it from this folder."""

import numpy as np
import pandas as pd


def customers(n: int, seed: int, first_id: int = 1) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    contract = rng.choice(["Monthly", "One year", "Two years"], n, p=[0.55, 0.25, 0.2])
    plan = rng.choice(["Basic", "Plus", "Premium"], n, p=[0.4, 0.4, 0.2])
    payment = rng.choice(["Card", "Direct debit", "Invoice"], n, p=[0.4, 0.4, 0.2])
    monthly = contract == "Monthly"
    months = np.minimum(rng.gamma(1.4, np.where(monthly, 13, 27)), 95).astype(int) + 1
    fee = 28 + 24 * (plan == "Plus") + 50 * (plan == "Premium") + rng.gamma(3, 4, n)
    calls = rng.poisson(rng.gamma(1.5, 0.9, n))
    age = np.clip(rng.normal(45, 15, n), 18, 88).round()
    log_odds = (
        -1.7
        + 1.3 * monthly
        - 0.9 * (contract == "Two years")
        - 0.85 * np.log(months / 12)
        + 0.025 * (fee - 60)
        + 0.42 * (calls - 1)
        + 0.6 * (payment == "Invoice")
        - 0.012 * (age - 45)
    )
    table = {
        "customer_id": [f"C{number:05}" for number in range(first_id, first_id + n)],
        "age": pd.Series(age, dtype="Int64").mask(rng.random(n) < 0.05),
        "region": rng.choice(["East", "North", "South", "West"], n),
        "plan": plan,
        "contract": contract,
        "payment": pd.Series(payment).mask(rng.random(n) < 0.02),
        "months_as_customer": months,
        "monthly_fee": fee.round(2),
        "support_calls": calls,
        "churned": np.where(rng.logistic(size=n) < log_odds, "Yes", "No"),
    }
    return pd.DataFrame(table)


if __name__ == "__main__":
    customers(2_000, seed=1).to_csv("churn.csv", index=False, lineterminator="\n")
    new = customers(200, seed=2, first_id=2_001).drop(columns="churned")
    new.to_csv("churn_new.csv", index=False, lineterminator="\n")
