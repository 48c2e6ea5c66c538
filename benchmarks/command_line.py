"""Time and peak memory of each command, from the start of the process to its end.

Run `python -m benchmarks.command_line [SHAPE ...]`, on Linux.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.tables import SHAPES, write

LOGIT_LAB = ["-m", "logit_lab"]
COMMANDS = {
    "fit": "fit {data} --model {out}.json",
    "fit, explain": "fit {data} --goal explain",
    "fit, lasso": "fit {data} --penalty lasso",
    "fit, batch (100 epochs)": "fit {data} --solver batch --epochs 100",
    "fit, mini-batch (3 epochs)": "fit {data} --solver mini-batch --epochs 3",
    "fit, stochastic (1 epoch)": "fit {data} --solver stochastic --epochs 1",
    "fit, HTML report": "fit {data} --report {out}.html",
    "fit, Word report": "fit {data} --report {out}.docx",
    "fit, Excel report": "fit {data} --report {out}.xlsx",
    "predict": "predict {out}.json {data}",
    "predict, ranked with reasons": "predict {out}.json {data} --ranked --reasons",
    "predict, to Excel": "predict {out}.json {data} --output {out}-rows.xlsx",
}
# A child starts with its parent's peak, so a small process stands between it and this one.
_MEASURE = (
    "import resource, subprocess, sys; "
    "status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL); "
    "print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def measure(arguments: list[str], repeats: int = 1) -> tuple[float, float] | None:
    """The least seconds and megabytes, or None if the input is refused."""
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        output = subprocess.check_output(
            [sys.executable, "-c", _MEASURE, sys.executable, *arguments]
        )
        status, kilobytes = map(int, output.split())
        if status == 2:
            return None
        assert status == 0, arguments
        runs.append((time.perf_counter() - start, kilobytes / 1000))
    return min(runs)


def cell(result: tuple[float, float] | None) -> str:
    return "refused" if result is None else f"{result[0]:.1f} s, {result[1]:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES), metavar="SHAPE")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        files = {shape: write(shape, folder, options.seed) for shape in options.shapes}
        print(f"| Command | {' | '.join(files)} |\n|---|{'--:|' * len(files)}")
        for name, command in COMMANDS.items():
            lines = (command.format(data=file, out=file.with_suffix("")) for file in files.values())
            cells = [cell(measure([*LOGIT_LAB, *line.split()])) for line in lines]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)

        raced = {shape: file for shape, file in files.items() if shape.endswith("k")}
        if corpus := os.environ.get("LOGIT_LAB_CORPUS"):
            raced["Telco"] = Path(corpus, "telco_churn.csv")
        print("\n| File | `logit-lab fit` | The usual script | Times as fast |\n|---|--:|--:|--:|")
        for shape, file in raced.items():
            ours = measure([*LOGIT_LAB, "fit", str(file)], 3)
            usual = measure(["-m", "benchmarks.usual_script", str(file)], 3)
            assert ours and usual
            print(
                f"| {shape} | {cell(ours)} | {cell(usual)} | {usual[0] / ours[0]:.1f} |", flush=True
            )


if __name__ == "__main__":
    main()
