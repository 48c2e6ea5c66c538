"""`python -m benchmarks.honesty [--tables N] [--seed N] [FAMILY ...]` prints a Markdown table."""

import argparse
import secrets

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.honesty.families import FAMILIES
from benchmarks.honesty.trials import trial

parser = argparse.ArgumentParser()
parser.add_argument("families", nargs="*", default=list(FAMILIES))
parser.add_argument("--tables", type=int, default=200)
parser.add_argument("--seed", type=int, default=secrets.randbelow(10**9))
options = parser.parse_args()
threadpool_limits(1)

SHARES = ["AUC", "log-loss", "accuracy", "odds ratios", "findings"]
print(f"{options.tables} tables of each family, from seed {options.seed}\n")
print("| Family | Claimed less fresh AUC |", " | ".join(SHARES), "| Fresh log-loss |")
print("|---" * (len(SHARES) + 3) + "|")
for family in options.families:
    mean = pd.DataFrame(trial(family, options.seed + i) for i in range(options.tables)).mean()
    shares = " | ".join(f"{mean[name]:.1%}" for name in SHARES)
    print(f"| {family} | {mean.excess:+.3f} | {shares} | {mean.loss:.4f} |", flush=True)
