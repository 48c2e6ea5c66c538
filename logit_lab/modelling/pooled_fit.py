"""An unpenalised fit to each imputation, and the one equation that they average to."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from logit_core import Design, Settings, Status
from logit_lab.features.encoder import Encoder
from logit_lab.features.rows import EncodedRows
from logit_lab.modelling.imputation import Imputations
from logit_lab.modelling.unpenalised import OnProgress, UnpenalisedFit, fit_unpenalised

# A fold's model needs only the mean of the coefficients, not their variance.
TESTED_IMPUTATIONS = 3


@dataclass(frozen=True, eq=False)
class PooledFit:
    """The `fits` of one set of terms, one for each imputation. All estimate the same columns."""

    imputations: Imputations
    encoder: Encoder
    fits: list[UnpenalisedFit]

    @classmethod
    def of(
        cls,
        imputations: Imputations,
        encoder: Encoder,
        first: UnpenalisedFit,
        settings: Settings,
        on_progress: OnProgress,
    ) -> "PooledFit":
        """Fit the other imputations as `first` was. A term redundant in one is left out of all."""
        pooled, redundant = cls(imputations, encoder, [first]), dict(first.redundant)
        order = np.array(encoder.reading_order, dtype=int)
        while len(pooled.fits) < len(imputations):
            found = fit_unpenalised(
                pooled.design(len(pooled.fits)),
                imputations.data,
                order[~encoder.references[order] & ~np.isin(order, list(redundant))],
                settings,
                lambda _: on_progress(None),
                first.ordinal,
            )
            if found.redundant:
                redundant |= found.redundant
                pooled.fits.clear()
            else:
                pooled.fits.append(replace(found, redundant=redundant))
        return pooled

    def encoded(self, index: int) -> EncodedRows:
        """The rows of one imputation."""
        data = self.imputations.completed(index)
        return EncodedRows.of(self.encoder.inputs, data.columns, data.n)

    def design(self, index: int) -> Design:
        """The design of one imputation."""
        return self.encoder.design(self.encoded(index))

    @cached_property
    def mean(self) -> UnpenalisedFit:
        """The mean coefficients, with any separation or failure to converge that a fit met."""
        results = [found.fit for found in self.fits]
        result = replace(
            next((r for r in results if r.status is not Status.CONVERGED), results[0]),
            coefficients=np.mean([r.coefficients for r in results], axis=0),
            intercepts=np.mean([r.intercepts for r in results], axis=0),
        )
        shift = float(np.mean([found.intercept_shift for found in self.fits]))
        worst = next((found for found in self.fits if found.separation), self.fits[0])
        return replace(worst, fit=result, intercept_shift=shift)
