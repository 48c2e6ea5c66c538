"""Generated files for the end-to-end benchmarks. No row is a real person."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd


def customers(n: int, rng: np.random.Generator) -> pd.DataFrame:
    """Shaped like IBM's Telco table: an ID, 16 categories with redundant levels, three numbers."""
    internet = rng.choice(["DSL", "Fiber optic", "No"], n, p=[0.34, 0.44, 0.22])
    contract = rng.choice(["Month-to-month", "One year", "Two year"], n, p=[0.55, 0.21, 0.24])
    months = np.minimum(rng.gamma(1.3, np.where(contract == "Month-to-month", 14, 36)), 72)
    table = {"customerID": [f"{i:07}-XKQZ" for i in rng.permutation(n)]}
    table |= {f"Household{i}": rng.choice(["Yes", "No"], n) for i in range(7)}
    fee = 20 + 25 * (internet == "DSL") + 50 * (internet == "Fiber optic") + rng.normal(size=n)
    log_odds = 0.9 * (internet == "Fiber optic") + 1.2 * (contract == "Month-to-month")
    for i in range(6):
        has = (rng.random(n) < 0.45) & (internet != "No")
        table[f"Service{i}"] = np.where(
            internet == "No", "No internet service", np.where(has, "Yes", "No")
        )
        fee, log_odds = fee + 6 * has, log_odds + (i - 3) / 8 * has
    log_odds += 0.3 * (table["Household0"] == "Yes") - 0.75 * np.log1p(months) - 0.3
    payments = ["Electronic check", "Mailed check", "Bank transfer (automatic)", "Credit card"]
    table |= {"Internet": internet, "Contract": contract, "Payment": rng.choice(payments, n)}
    table |= {"tenure": months.astype(int), "MonthlyCharges": fee.round(2)}
    table["TotalCharges"] = np.where(
        rng.random(n) < 0.002, " ", (fee * months).round(2).astype(str)
    )
    return pd.DataFrame(table | {"Churn": np.where(rng.logistic(size=n) < log_odds, "Yes", "No")})


def numbers(n: int, p: int, k: int, rng: np.random.Generator) -> pd.DataFrame:
    x = rng.normal(size=(n, p)).round(3)
    scores = x @ rng.normal(size=(p, k)) * 2 / p**0.5 + rng.gumbel(size=(n, k))
    return pd.DataFrame(x).add_prefix("x").assign(label=[f"class {i}" for i in scores.argmax(1)])


def sparse(n: int, p: int, rng: np.random.Generator) -> str:
    effects, lines = rng.normal(size=p), []
    for words in (p * rng.random((n, 40)) ** 3).astype(int):
        words = np.unique(words)
        label = int(rng.logistic() < effects[words].sum() / 2)
        lines.append(f"{label} " + " ".join(f"{word + 1}:1" for word in words))
    return "\n".join(lines)


SHAPES: dict[str, Callable[[np.random.Generator], pd.DataFrame | str]] = {
    "1k": lambda rng: customers(1_000, rng),
    "50k": lambda rng: customers(50_000, rng),
    "500k": lambda rng: customers(500_000, rng),
    "wide": lambda rng: numbers(5_000, 1_000, 2, rng),
    "sparse": lambda rng: sparse(20_000, 50_000, rng),
    "many-class": lambda rng: numbers(20_000, 30, 12, rng),
}


def write(shape: str, folder: str | Path, seed: int = 0) -> Path:
    path, table = Path(folder, f"{shape}.txt"), SHAPES[shape](np.random.default_rng(seed))
    path.write_text(table if isinstance(table, str) else table.to_csv(index=False))
    return path
