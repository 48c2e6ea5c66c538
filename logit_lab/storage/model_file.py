"""A model as versioned JSON. Opening one builds plain values only: nothing in it is run."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from logit_core import Status
from logit_lab import __version__
from logit_lab.features.encoder import Encoder
from logit_lab.features.encoders import CategoryEncoder, ColumnEncoder, ItemsEncoder, NumberEncoder
from logit_lab.features.terms import (
    Factor,
    Interaction,
    Linear,
    MissingIndicator,
    OneHot,
    Seasonal,
    SparseBlock,
    Spline,
    Term,
)
from logit_lab.findings import InputError, quoted
from logit_lab.modelling.model import Method, Model
from logit_lab.modelling.outcome import Outcome
from logit_lab.modelling.recipe import Recipe

FORMAT = "logit-lab-model"
VERSION = 1
_INPUTS = {"number": NumberEncoder, "category": CategoryEncoder, "items": ItemsEncoder}
_TERMS = {
    "straight": Linear,
    "curve": Spline,
    "season": Seasonal,
    "blank": MissingIndicator,
    "product": Interaction,
    "levels": OneHot,
    "bag": SparseBlock,
}


@dataclass
class _Header:
    format: str
    version: int


@dataclass
class _File(_Header):
    made_with: str
    outcome: Outcome
    class_counts: tuple[int, ...]
    method: Method
    status: str
    cutoff: float
    settings: Recipe
    intercepts: list[float]
    columns: list[dict[str, Any]]
    terms: list[dict[str, Any]]


def save_model(model: Model) -> bytes:
    terms = [
        _tagged(term, _TERMS)
        | {"coefficients": model.coefficients[span].T.tolist(), "means": model.means[span].tolist()}
        for term, span in model.encoder.spans.items()
    ]
    file = _File(
        FORMAT,
        VERSION,
        __version__,
        model.outcome,
        model.class_counts,
        model.method,
        model.status.name.lower(),
        float(model.cutoff),
        model.recipe,
        model.intercepts.tolist(),
        [_tagged(input, _INPUTS) for input in model.encoder.inputs.values()],
        terms,
    )
    return msgspec.json.format(msgspec.json.encode(file), indent=1) + b"\n"


def load_model(data: bytes, name: str) -> Model:
    data = data.removeprefix(b"\xef\xbb\xbf")
    try:
        header = msgspec.json.decode(data, type=_Header)
        if header == _Header(FORMAT, VERSION):
            return _model(msgspec.json.decode(data, type=_File))
        newer = header.format == FORMAT and header.version > VERSION
    except (msgspec.DecodeError, ValueError, KeyError, TypeError, RecursionError):
        newer = False
    if newer:
        problem = "was saved by a newer version of Logit Lab. Update Logit Lab to open it."
    elif FORMAT.encode() in data:
        problem = "is damaged: it was cut short or edited. Save the model again."
    else:
        problem = (
            "is not a Logit Lab model. A model is the .json file that is saved after training."
        )
    raise InputError(f"{quoted(name)} {problem}")


def _tagged(item: ColumnEncoder | Term, types: dict[str, Any]) -> dict[str, Any]:
    tag = next(tag for tag, kind in types.items() if isinstance(item, kind))
    return {
        "type": tag,
        **{k.replace("idf", "rarity"): v for k, v in msgspec.to_builtins(item).items()},
    }


def _model(file: _File) -> Model:
    inputs: list[Any] = [
        msgspec.convert(entry | {"idf": entry.get("rarity")}, _INPUTS[entry["type"]])
        for entry in file.columns
    ]
    terms: list[Any] = [msgspec.convert(entry, _TERMS[entry["type"]]) for entry in file.terms]
    by_name = {input.format.name: input for input in inputs}
    n_classes = len(file.outcome.classes)
    k = 1 if n_classes == 2 else n_classes
    coefficients = [
        msgspec.convert(entry["coefficients"], list[list[float]]) for entry in file.terms
    ]
    means = [msgspec.convert(entry["means"], list[float]) for entry in file.terms]
    encoder = Encoder(by_name, terms)
    sound = (
        n_classes == len(file.class_counts) >= 2
        and len(file.outcome.keys) == (n_classes if file.outcome.split_at is None else 0)
        and len(file.intercepts) == k
        and 0 <= file.cutoff <= 1
        and all(map(_input_is_sound, inputs))
        and all(_term_is_sound(term, by_name) for term in terms)
        and list(encoder.spans) == terms
        and by_name.keys() == {term.column for term in terms if not isinstance(term, Interaction)}
        and [np.shape(block) for block in coefficients] == [(k, term.width) for term in terms]
        and [len(block) for block in means] == [term.width for term in terms]
    )
    if not sound:
        raise ValueError("the parts of the model do not fit together")
    return Model(
        file.outcome,
        encoder,
        np.hstack(coefficients).T,
        np.array(file.intercepts),
        np.concatenate(means),
        file.method,
        Status[file.status.upper()],
        file.class_counts,
        file.settings,
        file.cutoff,
    )


def _input_is_sound(input: ColumnEncoder) -> bool:
    kind = input.format.kind
    shares = (*getattr(input, "shares", ()), getattr(input, "blank_share", 0))
    if not all(0 <= share <= 1 for share in shares):
        return False
    if isinstance(input, NumberEncoder):
        return kind in ("number", "date") and len(input.shares) == len(input.edges) + 1
    if isinstance(input, CategoryEncoder):
        return kind == "category" and len(input.keys) <= len(input.levels) == len(input.shares) > 0
    key_type, n_weights = (str, len(input.keys)) if kind == "text" else (int, 0)
    return all(type(key) is key_type for key in input.keys) and len(input.idf) == n_weights


def _term_is_sound(term: Term | Factor, inputs: dict[str, ColumnEncoder]) -> bool:
    if isinstance(term, Interaction):
        return _term_is_sound(term.left, inputs) and _term_is_sound(term.right, inputs)
    input = inputs[term.column]
    match term:
        case OneHot():
            return isinstance(input, CategoryEncoder) and term.width == len(input.levels)
        case SparseBlock():
            return isinstance(input, ItemsEncoder) and term.width == len(input.keys)
        case Factor(level=int(level)):
            return isinstance(input, CategoryEncoder) and 0 <= level < len(input.levels)
        case Spline() if term.width < 1 or min(np.diff(term.knots)) <= 0:
            return False
    return isinstance(input, NumberEncoder)
