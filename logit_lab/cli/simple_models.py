"""The flags for fewer columns and for a points score."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import Any, get_args

from logit_lab.modelling.recipe import PointsScale, Recipe

_LENDERS = {"base_score", "base_odds", "double_odds"}


def simple_model_flags(
    command: ArgumentParser, number: Callable[..., Any], file: Callable[..., Any]
) -> None:
    """Add the flags, given the parsers of a number and of a file's name."""
    flag = command.add_argument_group("simpler models").add_argument
    flag("--max-columns", type=number(int, 1), metavar="N", help="use only the best N columns")
    about = "also give the held-out scores by number of columns"
    flag("--column-curve", action="store_true", default=False, help=about)
    flag("--points-scale", choices=get_args(PointsScale), help="of --shape points")
    about = "a number's own bands, as in age=40,65"
    flag("--band-edges", type=_edges, nargs="+", action="extend", metavar="COL=X,...", help=about)
    flag("--base-score", type=number(int), metavar="N", help="the lenders' score at the base odds")
    flag("--base-odds", type=number(float), metavar="X", help="to 1, against the positive class")
    flag("--double-odds", type=number(float), metavar="N", help="the points that double the odds")
    about = "save a points score as one page to print"
    flag("--card", type=file(".html"), default=None, metavar="FILE.html", help=about)


def points_changes(options: Namespace, base: Recipe) -> dict[str, Any]:
    """What the flags imply: a points score's settings ask for one, and new edges join the old."""
    given, changes = vars(options).keys(), {}
    if given & _LENDERS and "points_scale" not in given:
        changes["points_scale"] = "lender"
    asks = given & {*_LENDERS, "points_scale", "band_edges"} or getattr(options, "card", None)
    if asks and "shape" not in given:
        changes["shape"] = "points"
    edges = dict([*base.band_edges, *getattr(options, "band_edges", ())])
    return {**changes, "band_edges": tuple(pair for pair in edges.items() if pair[1])}


def _edges(text: str) -> tuple[str, tuple[float, ...]]:
    column, found, numbers = text.rpartition("=")
    try:
        if found:
            return column, tuple(sorted({float(x) for x in numbers.split(",") if numbers}))
    except ValueError:
        pass
    raise ArgumentTypeError(f"“{text}” is not COL=X,Y,... with numbers such as 2.5")
