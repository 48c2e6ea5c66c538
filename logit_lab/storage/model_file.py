"""A model as versioned JSON. Opening one builds plain values only: nothing in it is run."""

from dataclasses import fields
from typing import Any

import msgspec
import numpy as np

from logit_core import Ordinal, Status, family_for
from logit_lab import __version__
from logit_lab.columns import ColumnFormat
from logit_lab.features import encoders, factors, meaning, terms
from logit_lab.features.bands import StepFunction
from logit_lab.features.encoder import Encoder
from logit_lab.features.rows import Inputs
from logit_lab.findings import InputError, quoted
from logit_lab.modelling.baseline import Baseline, Recalibration
from logit_lab.modelling.card import is_whole
from logit_lab.modelling.fingerprint import Fingerprint
from logit_lab.modelling.model import Model
from logit_lab.modelling.outcome import Outcome
from logit_lab.modelling.plan import Sampling
from logit_lab.modelling.point_scale import PointScale
from logit_lab.modelling.preparation import BoundStep, Preparation
from logit_lab.storage import model_schema as schema
from logit_lab.storage.migrations import MODEL_MIGRATIONS
from logit_lab.storage.model_schema import FORMAT, VERSION
from logit_lab.storage.settings import recipe_from, settings_of

_CLASSES: dict[Any, Any] = {
    schema.Format: ColumnFormat,
    schema.Outcome: Outcome,
    schema.Sampling: Sampling,
    schema.Fingerprint: Fingerprint,
    schema.Baseline: Baseline,
    schema.Recalibration: Recalibration,
    schema.PointScale: PointScale,
    schema.Number: encoders.NumberEncoder,
    schema.Category: encoders.CategoryEncoder,
    schema.Sparse: encoders.SparseEncoder,
    schema.Text: encoders.TextEncoder,
    schema.Embedding: meaning.Embedding,
    schema.Meaning: meaning.Meaning,
    schema.Choices: encoders.ChoicesEncoder,
    schema.Indicator: factors.Indicator,
    schema.Clip: factors.Clip,
    schema.Linear: terms.Linear,
    schema.Spline: terms.Spline,
    schema.StepFunction: StepFunction,
    schema.Seasonal: terms.Seasonal,
    schema.MissingIndicator: terms.MissingIndicator,
    schema.Interaction: terms.Interaction,
    schema.Surface: terms.Surface,
    schema.OneHot: terms.OneHot,
    schema.SparseBlock: terms.SparseBlock,
}
_STRUCTS = {kind: struct for struct, kind in _CLASSES.items()}


def save_model(model: Model, results: Any = None) -> bytes:
    """The bytes of a model file of the current version. `results` are stored as given."""
    file = schema.ModelFile(
        format=FORMAT,
        version=VERSION,
        made_with=__version__,
        outcome=_stored(model.outcome),
        class_counts=model.class_counts,
        method=model.method,
        status=model.status.name.lower(),  # type: ignore[arg-type]
        cutoff=float(model.cutoff),
        sampling=_stored(model.sampling),
        intercepts=model.intercepts.tolist(),
        columns=list(map(_stored, model.encoder.inputs.values())),
        terms=[
            _stored(
                term, coefficients=model.coefficients[s].T.tolist(), means=model.means[s].tolist()
            )
            for term, s in model.encoder.spans.items()
        ],
        fingerprint=_stored(model.fingerprint),
        baseline=_stored(model.baseline),
        recalibrations=list(map(_stored, model.recalibrations)),
        is_ordinal=model.is_ordinal,
        preparation=msgspec.convert(
            msgspec.to_builtins(model.preparation.steps), list[schema.BoundStep]
        ),
        points=_stored(model.points),
        settings=settings_of(model.recipe),
        results=results,
    )
    return msgspec.json.format(msgspec.json.encode(file), indent=1) + b"\n"


def load_model(data: bytes, name: str) -> Model:
    """The model in a file of any version so far. Raises InputError for anything else."""
    problem = "is not a Logit Lab model. A model is the .json file that is saved after training."
    if FORMAT.encode() in data:
        problem = "is damaged: it was cut short or edited. Save the model again."
    try:
        file = msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf"))
        if file["format"] == FORMAT and file["version"] > VERSION:
            problem = "was saved by a newer version of Logit Lab. Update Logit Lab to open it."
        elif file["format"] == FORMAT:
            for version in range(file["version"], VERSION):
                MODEL_MIGRATIONS[version](file)
            return _model(msgspec.convert(file, schema.ModelFile))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, InputError):
        pass
    raise InputError(f"{quoted(name)} {problem}")


def _stored(item: Any, **more: Any) -> Any:
    if isinstance(item, tuple) and item and type(item[0]) in _STRUCTS:
        return tuple(map(_stored, item))
    if type(item) not in _STRUCTS:
        return item
    parts = {field.name: _stored(getattr(item, field.name)) for field in fields(item)}
    return _STRUCTS[type(item)](**parts, **more)


def _loaded(item: Any) -> Any:
    if isinstance(item, tuple) and item and type(item[0]) in _CLASSES:
        return tuple(map(_loaded, item))
    if type(item) not in _CLASSES:
        return item
    names = set(item.__struct_fields__) - set(schema.Term.__struct_fields__)
    return _CLASSES[type(item)](**{name: _loaded(getattr(item, name)) for name in names})


def _model(file: schema.ModelFile) -> Model:
    inputs = {column.format.name: _loaded(column) for column in file.columns}
    loaded, n_classes = list(map(_loaded, file.terms)), len(file.outcome.classes)
    family = (Ordinal if file.is_ordinal else family_for)(n_classes)
    encoder, k = Encoder(inputs, loaded), family.n_scores
    sound = (
        n_classes == len(file.class_counts) >= 2
        and _loaded(file.outcome).is_sound()
        and (not file.is_ordinal or _has_proportional_odds(file))
        and len(file.intercepts) == k
        and all(input.is_sound() for input in inputs.values())
        and all(_is_sound(term, inputs) for term in loaded)
        and list(encoder.spans) == loaded
        and inputs.keys() == {term.column for term in loaded if len(term.sources) == 1}
        and [np.shape(t.coefficients) for t in file.terms] == [(k, t.width) for t in loaded]
        and [len(t.means) for t in file.terms] == [t.width for t in loaded]
    )
    if not sound:
        raise ValueError("the parts of the model do not fit together")
    model = Model(
        outcome=_loaded(file.outcome),
        encoder=encoder,
        coefficients=np.hstack([term.coefficients for term in file.terms]).T,
        intercepts=np.array(file.intercepts),
        means=np.concatenate([term.means for term in file.terms]),
        method=file.method,
        status=Status[file.status.upper()],
        class_counts=file.class_counts,
        recipe=recipe_from(file.settings),
        sampling=_loaded(file.sampling),
        cutoff=file.cutoff,
        fingerprint=_loaded(file.fingerprint),
        baseline=_loaded(file.baseline),
        points=_loaded(file.points),
        recalibrations=tuple(map(_loaded, file.recalibrations)),
        is_ordinal=file.is_ordinal,
        preparation=Preparation(
            msgspec.convert(msgspec.to_builtins(file.preparation), tuple[BoundStep, ...])
        ),
    )
    if not is_whole(model):
        raise ValueError("the coefficients are not whole points")
    return model


def _has_proportional_odds(file: schema.ModelFile) -> bool:
    are_equal = all(row == term.coefficients[0] for term in file.terms for row in term.coefficients)
    return are_equal and len(file.intercepts) > 1 and bool((np.diff(file.intercepts) <= 0).all())


def _is_sound(term: terms.Term, inputs: Inputs) -> bool:
    if not term.is_dense:
        return term in inputs[term.column].main_terms(0)
    if isinstance(term, terms.Spline) and min(np.diff(term.knots)) <= 0:
        return False
    every = term.factors(0)
    if isinstance(term, terms.Surface):
        every = (*term.left, *term.right)
        if any(len({f.column for f in side}) > 1 for side in (term.left, term.right)):
            return False
    return all(
        isinstance(input := inputs[f.column], encoders.CategoryEncoder)
        and f.level < len(input.levels)
        if isinstance(f, factors.Indicator)
        else isinstance(inputs[f.column], encoders.NumberEncoder)
        for f in every
    )
