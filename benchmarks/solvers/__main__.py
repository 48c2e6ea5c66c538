"""Race the solvers against scikit-learn, glum and skglm, and print the tables as Markdown."""

import argparse
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from statistics import geometric_mean

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from benchmarks.solvers import ascent, growth
from benchmarks.solvers.entrants import input_forms, peers
from benchmarks.solvers.race import Race, Result
from benchmarks.solvers.workloads import LASSO, RIDGE, SMALL, TABLES, Problem, Workload, dense

GROUPS = {"ridge": RIDGE, "tables": TABLES, "small": SMALL, "lasso": LASSO}
EXTRAS = {"growth": growth, "ascent": ascent}
HEADER = [
    "Workload",
    "Ours (ms)",
    "Our threads",
    "Fastest peer",
    "Its time (ms)",
    "Speed-up",
    "At our default tolerance",
    "Our passes",
    "Our memory (MB)",
    "Its memory (MB)",
]


def print_table(title: str, header: list[str], rows: Iterable[list[str]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def milliseconds(seconds: float | None) -> str:
    return "slower" if seconds is None else f"{seconds * 1e3:,.{1 if seconds < 0.1 else 0}f}"


def race_rows(
    workloads: dict[str, Workload], arguments: argparse.Namespace, results: dict[str, Result]
) -> Iterator[list[str]]:
    """Runs the races, adding each to `results`."""
    speed_ups = []
    for name, workload in workloads.items():
        try:
            problem = workload(np.random.default_rng(arguments.seed), arguments.size)
        except FileNotFoundError:
            print(f"Skipped {name}: set LOGIT_LAB_CORPUS to its folder.", file=sys.stderr)
            continue
        result = results[name] = Race(problem, arguments.threads).run()
        own, peer = result.ours, result.peer
        speed_ups.append((peer.seconds / own.seconds, peer.seconds / result.default_seconds))
        yield [
            name,
            milliseconds(own.seconds),
            str(own.threads),
            f"{peer.entrant.name} ({peer.tol:.0e}, {peer.form}, {peer.threads})",
            milliseconds(peer.seconds),
            *(f"{ratio:.1f}x" for ratio in speed_ups[-1]),
            *(f"{figure:.1f}" for figure in (result.passes, *result.megabytes)),
        ]
    if speed_ups:
        means = (f"**{geometric_mean(ratios):.1f}x**" for ratios in zip(*speed_ups, strict=True))
        yield ["**Geometric mean**", "", "", "", "", *means, "", "", ""]


def compile_skglm() -> None:
    """Numba compiles on first use, which is no part of a fit."""
    small = dense(np.random.default_rng(0), 1, 200, 5)
    for X in (small.X, sparse.csr_matrix(small.X)):
        forms = input_forms(X)
        entrant = peers(Problem(X, small.y, l1_ratio=1.0), list(forms))[0]
        entrant.build(tol=1e-4).fit(forms[entrant.forms[0]], small.y)


def main() -> None:
    names = [*GROUPS, *EXTRAS, *RIDGE, *TABLES, *SMALL, *LASSO]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.solvers", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, metavar="NAME", help=", ".join(names))
    parser.add_argument("--seed", type=int, default=0, help="of the generated data")
    parser.add_argument("--size", type=float, default=1.0, help="multiplies the rows generated")
    cores = sorted({1, os.cpu_count() or 1})
    parser.add_argument("--threads", type=int, nargs="+", default=cores, help="the counts to try")
    arguments = parser.parse_args()
    wanted = set(arguments.only or names)
    warnings.simplefilter("ignore")  # the search for a tolerance makes many unfinished fits

    results: dict[str, Result] = {}
    for group, workloads in GROUPS.items():
        chosen = {name: made for name, made in workloads.items() if wanted & {name, group}}
        if chosen and group == "lasso":
            compile_skglm()
        if chosen:
            rows = race_rows(chosen, arguments, results)
            print_table(group.capitalize(), HEADER, rows)
    if results:
        rivals = list(dict.fromkeys(name for result in results.values() for name in result.others))
        times = (
            [name, *(milliseconds(r.others[p]) if p in r.others else "" for p in rivals)]
            for name, r in results.items()
        )
        print_table("Every peer (ms)", ["Workload", *rivals], times)
    for name, extra in EXTRAS.items():
        if name in wanted:
            with threadpool_limits(1):
                rows = extra.rows(arguments.seed, arguments.size)
                print_table(name.capitalize(), extra.HEADER, rows)


if __name__ == "__main__":
    main()
