"""Time and peak memory of each command, from the start of the process to its end.

Run `python -m benchmarks.command_line [--only PART ...]`, on Linux. Telco needs LOGIT_LAB_CORPUS.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path

from benchmarks.tables import SHAPES, write

ILL = "fit {data} --target ill --ignore note grade events trials"
# Each part's shapes and commands. A command may use the files that those above it wrote.
PARTS = {
    "shapes": (
        list(SHAPES),
        {
            "fit": "fit {data} --model {out}.json",
            "fit, explain": "fit {data} --goal explain",
            "fit, lasso": "fit {data} --penalty lasso",
            "predict": "predict {out}.json {data}",
            "predict, ranked with reasons": "predict {out}.json {data} --ranked --reasons",
            "predict, to Excel": "predict {out}.json {data} --output {out}-rows.xlsx",
        },
    ),
    "features": (
        ["800 patients", "60,000 patients"],
        {
            "fit": ILL + " --model {out}.json",
            "explain": ILL + " --goal explain --model {out}-2.json",
            "batch (100 epochs)": ILL + " --solver batch --epochs 100",
            "mini-batch (3 epochs)": ILL + " --solver mini-batch --epochs 3",
            "stochastic (1 epoch)": ILL + " --solver stochastic --epochs 1",
            "HTML report": ILL + " --report {out}.html",
            "Word report": ILL + " --report {out}.docx",
            "Excel report": ILL + " --report {out}.xlsx",
            "--bootstrap 20": ILL + " --bootstrap 20",
            "--bootstrap 200, explain": ILL + " --goal explain --bootstrap 200",
            "--impute": ILL + " --impute",
            "--ordered": "fit {data} --target grade --ordered --ignore note ill events trials",
            "--trials": "fit {data} --target events --trials trials --ignore note ill grade",
            "--shape points": ILL + " --shape points",
            "--max-columns 5": ILL + " --max-columns 5",
            "text": "fit {data} --target ill --use note",
            "--project": ILL + " --project {out}.logitlab",
            "reopening it": "fit {out}.logitlab",
            "--like": "fit {data} --like {out}.json",
            "evaluate": "evaluate {out}.json {data} --by kind3",
            "compare": "compare {out}.json {out}-2.json {data}",
        },
    ),
    "explain": (
        ["many levels", "20 classes", "separated"],
        {"fit, explain": "fit {data} --goal explain"},
    ),
    "limits": (["100 classes", "20,000 columns", "workbook"], {"fit": "fit {data}"}),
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


def print_part(shapes: list[str], commands: dict[str, str], file_of: Callable[[str], Path]) -> None:
    print(f"\n| Command | {' | '.join(shapes)} |\n|---|{'--:|' * len(shapes)}")
    for name, command in commands.items():
        cells = []
        for file in map(file_of, shapes):
            words = [word.format(data=file, out=file.with_suffix("")) for word in command.split()]
            cells.append(cell(measure(["-m", "logit_lab", *words])))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def print_race(files: Iterable[Path]) -> None:
    print("\n| File | `logit-lab fit` | The usual script | Times as fast |\n|---|--:|--:|--:|")
    for file in files:
        ours = measure(["-m", "logit_lab", "fit", str(file)], 2)
        usual = measure(["-m", "benchmarks.usual_script", str(file)], 2)
        assert ours and usual
        print(f"| {file.stem} | {cell(ours)} | {cell(usual)} | {usual[0] / ours[0]:.1f} |")


def main() -> None:
    parser, parts = argparse.ArgumentParser(description=__doc__), [*PARTS, "race"]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        file_of = cache(partial(write, folder=folder, seed=options.seed))
        for part in filter(None, map(PARTS.get, options.only)):
            print_part(*part, file_of)
        if "race" in options.only:
            files = [*map(file_of, ("1k", "50k", "500k", "flights"))]
            if corpus := os.environ.get("LOGIT_LAB_CORPUS"):
                files += [Path(corpus, "telco_churn.csv"), file_of("Telco, 500,000")]
            print_race(files)


if __name__ == "__main__":
    main()
