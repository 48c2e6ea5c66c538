"""Times reading and typing generated CSV files against a bare `pandas.read_csv`.

    python -m benchmarks.reading [--megabytes 100] [--repeats 3] [SHAPE ...]

Each run is a fresh process, so that its peak memory is its own. Imports are not timed. A workbook,
which holds a tenth as much, is timed against `pandas.read_excel`, and svmlight against
scikit-learn's reader.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.tables import sparse

RUN = """
import time
from pathlib import Path
{imports}
start = time.perf_counter()
{work}
seconds = time.perf_counter() - start
status = Path("/proc/self/status")
print(seconds, status.read_text().split("VmHWM:")[1].split()[0] if status.exists() else "nan")
"""
OURS = {
    "imports": "from logit_lab.reading import read_table\n"
    "from logit_lab.columns import parse, profile_columns\n"
    "read_table(b'1,2', 'loads the encoding tables')",
    "work": "table = read_table(Path({path!r}).read_bytes(), 'file')\n"
    "[parse(table, p.format) for p in profile_columns(table).values() if p.used]",
}
PANDAS = {"imports": "import pandas", "work": "pandas.read_csv({path!r}, **{dialect})"}
OTHERS = {
    "workbook": PANDAS | {"work": "pandas.read_excel({path!r}, engine='calamine')"},
    "svmlight": {
        "imports": "from sklearn.datasets import load_svmlight_file",
        "work": "load_svmlight_file({path!r})",
    },
}


def customers(rng, n):
    words = ["Yes", "No", "No internet service"]
    columns = {"customerID": [f"{i:07d}-XK" for i in rng.permutation(n)]}
    columns |= {f"service_{j}": rng.choice(words, n, p=[0.4, 0.4, 0.2]) for j in range(16)}
    columns |= {"tenure": rng.integers(0, 73, n), "monthly": rng.uniform(18, 120, n).round(2)}
    return pd.DataFrame(columns | {"total": rng.uniform(18, 9000, n).round(2)})


def numbers(rng, n, width=20, digits=6):
    return pd.DataFrame(rng.normal(size=(n, width)).round(digits)).add_prefix("x")


def untidy(rng, n):
    frame = numbers(rng, n, 8).mask(rng.random((n, 8)) < 0.05)
    days = pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.integers(0, 3000, n), "D")
    frame["joined"] = days.strftime("%d/%m/%Y")
    frame["price"] = [f"${value:,.2f}" for value in rng.uniform(1, 9999, n)]
    return frame


def comments(rng, n):
    lines = ["Quick delivery.", "Good value,\nwould buy again", 'It said "new" on the box']
    return numbers(rng, n, 6).assign(comment=rng.choice(lines, n))


def uneven(rng, n):
    """Its rows will end early wherever their last cells are blank."""
    return numbers(rng, n, 12).assign(last=np.where(rng.random(n) < 0.3, "", "x"))


SHAPES = {
    "customers": (customers, {}),
    "numbers": (numbers, {}),
    "decimal-commas": (numbers, {"sep": ";", "decimal": ","}),
    "blanks-dates-prices": (untidy, {}),
    "20000-columns": (lambda rng, n: numbers(rng, n, 20_000, 3), {}),
    "multi-line-cells": (comments, {}),
    "uneven-rows": (uneven, {}),
    "workbook": (customers, {}),
    "svmlight": (sparse, {}),
}


def write(shape, megabytes, path):
    make, dialect = SHAPES[shape]
    rng = np.random.default_rng(0)
    if shape == "svmlight":
        lines = sparse(10_000, 50_000, rng) + "\n"
        Path(path).write_text(lines * round(megabytes * 1e6 / len(lines)))
        return
    n_rows = int(megabytes * 1e6 * 50 / len(make(rng, 50).to_csv(index=False, header=False)))
    if shape == "workbook":
        with Path(path).open("wb") as stream:
            make(rng, n_rows // 10).to_excel(stream, index=False, engine="xlsxwriter")
    else:
        text = make(rng, n_rows).to_csv(index=False, **dialect)
        Path(path).write_text(text.replace(",\n", "\n") if make is uneven else text)


def run(program, **values):
    script = RUN.format(**program).format(**values)
    output = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
    seconds, kilobytes = map(float, output.stdout.split())
    return seconds, kilobytes / 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES), metavar="SHAPE")
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print(
        "| File | Logit Lab | Library | Ratio | Peak memory | Library's peak |\n" + "|---" * 6 + "|"
    )
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "generated")
        for shape in arguments.shapes:
            write(shape, arguments.megabytes, path)
            pair = (OURS, OTHERS.get(shape, PANDAS))
            runs = [
                [run(program, path=path, dialect=SHAPES[shape][1]) for program in pair]
                for _ in range(arguments.repeats)
            ]
            (ours, our_peak), (theirs, their_peak) = np.min(runs, axis=0)
            print(
                f"| {shape} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.1f}× "
                f"| {our_peak:.0f} MB | {their_peak:.0f} MB |",
                flush=True,
            )


if __name__ == "__main__":
    main()
