"""The command line's flags, and the Recipe and cut-off rule that they stand for."""

import math
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, get_args

from logit_core import Gradient, Scaling, Settings, Solver, Start
from logit_lab import __version__
from logit_lab.cli.simple_models import points_changes, simple_model_flags
from logit_lab.modelling import cutoff_rules
from logit_lab.modelling.recipe import Goal, PenaltyKind, Recipe, Shape, WeightKind
from logit_lab.reading import ReadOptions
from logit_lab.reporting.exports.reports import REPORTS
from logit_lab.storage.project_schema import SUFFIX

_RULES: dict[str, type] = {
    "cutoff": cutoff_rules.Fixed,
    "costs": cutoff_rules.ErrorCosts,
    "action": cutoff_rules.Action,
    "capacity": cutoff_rules.Capacity,
    "balanced": cutoff_rules.Balanced,
    "recall": cutoff_rules.Recall,
    "precision": cutoff_rules.Precision,
}


def parser() -> ArgumentParser:
    """The parser of every subcommand."""
    main = ArgumentParser("logit-lab", description="Logistic regression from a data file.")
    main.add_argument("--version", action="version", version=__version__)
    commands = main.add_subparsers(dest="command", required=True)
    commands.add_parser("app", help="open the app in a browser; takes Streamlit's flags")
    commands.add_parser("download", help="fetch the language model that --text meaning uses")
    # A flag that is not given leaves no attribute, so the defaults stay in Recipe alone.
    fit = commands.add_parser("fit", help="train and test a model", argument_default=SUPPRESS)
    fit.add_argument("data", type=Path, help="a data file, such as CSV or Excel, or a project")
    like = "start from the settings of this model or project"
    fit.add_argument("--like", type=Path, default=None, metavar="FILE", help=like)
    retrain = "give a project a new model, even if its settings are unchanged"
    fit.add_argument("--retrain", action="store_true", default=False, help=retrain)
    _reading_flags(fit)
    _model_flags(fit)
    simple_model_flags(fit, _number, _file)
    _solver_flags(fit)
    _cutoff_flags(fit)
    flag = fit.add_argument_group("output").add_argument
    flag("--model", type=Path, default=None, metavar="FILE.json", help="save the model")
    project = "save the data, settings, model and runs"
    flag("--project", type=_file(SUFFIX), default=None, metavar=f"FILE{SUFFIX}", help=project)
    _report_flags(flag)

    predict = commands.add_parser("predict", help="classify rows", argument_default=SUPPRESS)
    flag = predict.add_argument
    flag("model", type=Path, help="a model or project saved by fit or by the app")
    flag("data", type=Path, help="the rows to classify")
    output = "a .csv or .xlsx file, in place of standard output"
    flag("--output", type=_file(".csv", ".xlsx"), default=None, metavar="FILE", help=output)
    flag("--ranked", action="store_true", default=False, help="likeliest rows first")
    flag("--reasons", action="store_true", default=False, help="add each row's top three reasons")
    flag("--cutoff", type=float, metavar="P", help="in place of the model's cut-off")

    about = "validate a saved model on a file, and measure drift"
    evaluate = commands.add_parser("evaluate", help=about, argument_default=SUPPRESS)
    flag = evaluate.add_argument
    flag("model", type=Path, help="a model or project saved by fit or by the app")
    flag("data", type=Path, help="rows, with their outcome if it is known")
    flag("--by", **_many(str), default=[], metavar="COL", help="also score each value of these")
    flag("--outcomes", type=Path, default=None, metavar="FILE", help="a file of ID and outcome")
    flag("--id", default=None, metavar="COL", help="the column that joins it to the rows")
    about = "save the model with its level set on these rows"
    flag("--recalibrate", type=Path, default=None, metavar="FILE.json", help=about)
    _report_flags(flag)

    compare = commands.add_parser("compare", help="test two models", argument_default=SUPPRESS)
    for name in ("first", "second"):
        compare.add_argument(name, type=Path, help="a model or project")
    compare.add_argument("data", type=Path, help="rows with their outcome")
    _report_flags(compare.add_argument)

    for command in (predict, evaluate, compare):
        about = "give a column the model's name"
        command.add_argument("--rename", **_many(_pair("=")), metavar="OLD=NEW", help=about)
        _reading_flags(command)
    return main


def _report_flags(flag: Callable[..., object]) -> None:
    reports: dict[str, Any] = {"type": _file(*REPORTS), "action": "append", "default": []}
    flag("--report", **reports, metavar="FILE", help="write a report: .html, .docx or .xlsx")
    flag("--json", action="store_true", default=False, help="print the results as JSON")


def _reading_flags(command: ArgumentParser) -> None:
    flag = command.add_argument_group("reading (decided from the file unless given)").add_argument
    flag("--sheet", metavar="NAME")
    flag("--encoding", metavar="NAME")
    flag("--separator", metavar="CHARACTER")
    flag("--header-row", type=int, metavar="N", help="the row of column names; 0 for none")
    flag("--keep-total-row", action="store_true")


def _model_flags(command: ArgumentParser) -> None:
    flag = command.add_argument_group("outcome and columns").add_argument
    columns: dict[str, Any] = {**_many(str), "metavar": "COL"}
    flag("--target", metavar="COL", help="the column to predict")
    flag("--positive", metavar="LABEL", help="the class looked for; of many, against the rest")
    flag("--classes", **_many(str), metavar="LABEL", help="keep only these")
    flag("--split-at", type=_number(float), metavar="X", help="predict 'above X' of a quantity")
    flag("--ordered", nargs="*", metavar="LEVEL", help="the classes are a scale, from low to high")
    flag("--at-least", metavar="LEVEL", help="predict 'this level or above' of a scale")
    flag("--trials", metavar="COL", help="the target counts events out of this column's trials")
    impute = "explain, and fill in blanks by M multiple imputations"
    flag("--impute", nargs="?", const=0, type=int, metavar="M", help=impute)
    flag("--use", **columns, help="only these columns")
    flag("--ignore", **columns)
    flag("--categorical", **columns, help="read these as categories")
    flag("--missing", **_many(_pair("=")), metavar="COL=CODE", help="a code that means missing")
    flag("--keep-codes", **columns, help="read values such as 999 in these as real numbers")
    flag("--decimal", **_many(_pair("=", (".", ","))), metavar="COL=MARK")
    flag("--date-order", **_many(_pair("=", ("dmy", "mdy", "ymd"))), metavar="COL=dmy|mdy")

    flag = command.add_argument_group("model").add_argument
    flag("--goal", choices=get_args(Goal))
    flag("--penalty", choices=get_args(PenaltyKind))
    flag("--shape", choices=get_args(Shape))
    flag("--text", choices=("words", "meaning"), help="meaning adds a sentence embedding")
    flag("--curves", **columns, help="always give these a curve")
    flag("--no-curves", **columns, help="never give these a curve")
    flag("--rising", **columns, help="the effect of these may only rise")
    flag("--falling", **columns, help="the effect of these may only fall")
    flag("--interactions", **_many(_pair(":")), metavar="COL:COL")
    flag("--no-interactions", **columns, help="keep these out of interactions")
    flag("--reference", **_many(_pair("=")), metavar="COL=LEVEL")
    flag("--units", **_many(_unit), metavar="COL=STEP", help="give an effect per this step")
    flag("--weights", metavar="COL")
    flag("--weight-kind", choices=get_args(WeightKind))

    flag = command.add_argument_group("testing (cross-validation unless given)").add_argument
    flag("--test", type=Path, default=None, metavar="FILE")
    flag("--test-latest", metavar="COL", help="test on the latest fifth by this date")
    flag("--group", metavar="COL", help="keep rows that share it in one fold; '' for none")
    flag("--time", metavar="COL", help="test forward in time by this date; '' to ignore time")
    flag("--by", **columns, help="also score each value of these")
    flag("--bootstrap", type=_number(int, 1), metavar="N", help="correct for optimism")
    flag("--seed", type=_number(int, 0), metavar="N")


def _solver_flags(command: ArgumentParser) -> None:
    flag = command.add_argument_group("gradient ascent").add_argument
    flag("--solver", choices=get_args(Solver))
    flag("--learning-rate", type=_number(float, 1e-300), metavar="X")
    flag("--epochs", type=_number(int, 1), metavar="N")
    flag("--batch-size", type=_number(int, 1), metavar="N")
    flag("--gradient", choices=get_args(Gradient))
    flag("--start", choices=get_args(Start))
    flag("--scaling", choices=get_args(Scaling))
    flag("--shuffle", action=BooleanOptionalAction, help="the rows, in each epoch")


def _cutoff_flags(command: ArgumentParser) -> None:
    flag = command.add_argument_group("cut-off").add_mutually_exclusive_group().add_argument
    flag("--cutoff", type=float, nargs=1, metavar="P")
    flag("--costs", type=float, nargs=2, metavar=("FALSE_ALARM", "MISS"))
    flag("--action", type=float, nargs=3, metavar=("COST", "SUCCESS_RATE", "VALUE"))
    flag("--capacity", type=int, nargs=1, metavar="N", help="flag N of the tested rows")
    flag("--recall", type=float, nargs=1, metavar="SHARE")
    flag("--precision", type=float, nargs=1, metavar="SHARE")
    flag("--balanced", action="store_const", const=(), help="the best F1 for the rarer class")


def given(kind: Any, options: Namespace) -> dict[str, Any]:
    """The options that are fields of a dataclass."""
    values = {f.name: getattr(options, f.name) for f in fields(kind) if f.name in options}
    return {name: tuple(v) if isinstance(v, list) else v for name, v in values.items()}


def recipe_of(options: Namespace, base: Recipe) -> Recipe:
    """`base` with the choices on the command line, but for column formats, which need the table."""
    rules = (kind(*getattr(options, flag)) for flag, kind in _RULES.items() if flag in options)
    if getattr(options, "target", base.target) != base.target:
        base = replace(base, positive=None, classes=(), split_at=None, cutoff=cutoff_rules.Fixed())
        base = replace(base, ordered=None, at_least=None, trials=None)
    if "impute" in options:
        base = replace(base, goal="explain")
    if getattr(options, "solver", None) == "auto":
        base = replace(base, ascent=Settings(seed=base.ascent.seed))
    changes: dict[str, Any] = given(Recipe, options) | {
        "cutoff": next(rules, base.cutoff),
        "ascent": replace(base.ascent, **given(Settings, options)),
        "reading": replace(base.reading, **given(ReadOptions, options)),
    }
    return replace(base, **changes | points_changes(options, base))


def _many(parse: Callable[[str], Any]) -> dict[str, Any]:
    return {"type": parse, "nargs": "+", "action": "extend"}


def _pair(mark: str, allowed: tuple[str, ...] = ()) -> Callable[[str], tuple[str, str]]:
    def pair(text: str) -> tuple[str, str]:
        left, found, right = text.partition(mark)
        if not (left and found and right) or (allowed and right not in allowed):
            raise ArgumentTypeError(f"“{text}” is not COL{mark}{'|'.join(allowed) or '...'}")
        return left, right

    return pair


def _unit(text: str) -> tuple[str, float]:
    column, step = _pair("=")(text)
    return column, _number(float, 1e-300)(step)


def _number(kind: type, least: float = -math.inf) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not least <= kind(text) < math.inf:
            raise ArgumentTypeError(f"{text} is too small or not finite")
        return kind(text)

    return number


def _file(*suffixes: str) -> Callable[[str], Path]:
    def file(text: str) -> Path:
        if Path(text).suffix.lower() not in suffixes:
            raise ArgumentTypeError(f"the name must end in {' or '.join(suffixes)}")
        return Path(text)

    return file
