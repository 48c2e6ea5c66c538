"""Each column's odds ratios on its own, from the same rows and with the same kind of errors."""

from collections.abc import Mapping

import numpy as np

from logit_core import Categories, Design, Settings, Status
from logit_lab.features.encoder import Encoder
from logit_lab.features.rows import EncodedRows
from logit_lab.features.terms import Linear, SparseBlock
from logit_lab.inference.coefficients import Coefficient, Inference
from logit_lab.inference.contrasts import Contrast, combination
from logit_lab.inference.interpretation import Interpretation, TermGroup
from logit_lab.inference.ordinal import inference_for
from logit_lab.inference.pooling import PooledInference
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.unpenalised import fit_unpenalised

_SUMMARISED_FROM = 10_000
# In standard deviations, and then in log-odds. Within these a bin's third moment, the first that
# its two points miss, moves a result by less than one part in a million.
_BIN_WIDTH = 0.02
_MOST_BIN_RISE = 0.05


def crude_coefficients(
    fitted: Interpretation, block: TermGroup, contrasts: Mapping[int, Contrast] | None = None
) -> dict[tuple[int, int], Coefficient]:
    """The unadjusted coefficients of one column, by index and class. An interaction has none.

    An index in `contrasts` stands for that contrast's part in the column's own terms.
    """
    crude, found = _crude_fit(fitted, block), {}
    if crude is None:
        return {}
    places = {index: own for own, index in enumerate(block.indices.tolist())}
    for index in places:
        contrast = (contrasts or {}).get(index, {index: 1.0})
        own = {places[i]: weight for i, weight in contrast.items() if i in places}
        for k in range(crude.n_logits):
            if (coefficient := combination(crude, own, k)) is not None:
                found[index, k] = coefficient
    return found


def separated_crude_fit(fitted: Interpretation, block: TermGroup) -> Inference | None:
    """A column's crude fit if it separates on its own, and so is not plain maximum likelihood."""
    adjusted = fitted.inference
    # A column that separates on its own does so beside the others too.
    if adjusted is None or adjusted.unpenalised.separation is None:
        return None
    crude = _crude_fit(fitted, block)
    return crude if crude and crude.unpenalised.separation else None


def _crude_fit(fitted: Interpretation, block: TermGroup) -> Inference | None:
    adjusted = fitted.inference
    if adjusted is None or len(block.columns) > 1:
        return None

    def fit_rows(encoded: EncodedRows) -> Inference:
        design = Encoder(fitted.encoder.inputs, block.terms).design(encoded)
        if isinstance(block.terms[0], SparseBlock):
            design = design.take_columns(block.indices - fitted.encoder.spans[block.terms[0]].start)
        return _inference(fitted, design, adjusted.data, block, adjusted.robust)

    if (pooled := fitted.training.pooled) and fitted.is_imputed(block.columns[0]):
        fits = [fit_rows(pooled.encoded(index)) for index in range(len(pooled.fits))]
    else:
        summary = None if adjusted.robust else _from_summary(fitted, block, adjusted.data)
        fits = [summary or fit_rows(fitted.encoded)]
    for crude in fits:
        is_alike = crude.positions == fits[0].positions
        if crude.unpenalised.fit.status is not Status.CONVERGED or not is_alike:
            return None
    return PooledInference.of(fits) if len(fits) > 1 else fits[0]


def _inference(
    fitted: Interpretation, design: Design, data: Dataset, block: TermGroup, robust: bool = False
) -> Inference:
    candidates = np.arange(int(block.is_category), design.n_columns)
    found = fit_unpenalised(design, data, candidates, Settings(), ordinal=fitted.is_ordinal)
    return inference_for(lambda: design, data, found, robust)


def _from_summary(fitted: Interpretation, block: TermGroup, data: Dataset) -> Inference | None:
    """A fit to counts: of each level, or of two points with each narrow bin's mean and variance.

    On a large table the levels save a fifth of the whole command, and the bins a quarter.
    """
    values, n_classes = fitted.encoded.values[block.columns[0]], data.n_classes

    def counted(design: Design, cells: np.ndarray, counts: np.ndarray) -> Inference:
        summary = Dataset({}, cells % n_classes, n_classes, cells, counts.astype(float))
        return _inference(fitted, design, summary, block)

    if block.is_category:
        counts = fitted.level_counts(block.columns[0]).ravel()
        cells = np.flatnonzero(counts)
        design = Design(Categories(cells // n_classes, len(block.indices)))
        return counted(design, cells, counts[cells])
    if block.terms != [Linear(block.columns[0])] or data.n < _SUMMARISED_FROM:
        return None
    low, width = values.min(), _BIN_WIDTH * values.std()
    if low == values.max():
        return None
    places = (values - low) / width
    bins = places.astype(np.intp)
    places -= bins
    keys = bins * n_classes + data.labels
    counts = np.bincount(keys)
    cells = np.flatnonzero(counts)
    means, squares = (np.bincount(keys, x)[cells] / counts[cells] for x in (places, places**2))
    spreads = np.sqrt(np.maximum(squares - means**2, 0))
    points = low + width * (cells // n_classes + means + np.array([-spreads, spreads]))
    crude = counted(Design(points.reshape(-1, 1)), np.tile(cells, 2), np.tile(counts[cells] / 2, 2))
    gentle = np.abs(crude.unpenalised.fit.coefficients).max() * width <= _MOST_BIN_RISE
    return crude if gentle and crude.unpenalised.separation is None else None
