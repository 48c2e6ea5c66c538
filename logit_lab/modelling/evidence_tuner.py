"""Trial fits on a sample of the rows, on which the shape and the ridge strengths are chosen."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from logit_core import Design, Penalty, Settings, fit
from logit_core.inference.evidence import TERM_PRIOR, Evidence
from logit_lab.features.encoder import Encoder
from logit_lab.features.rows import EncodedRows, Inputs
from logit_lab.features.smooths import Smooth
from logit_lab.features.terms import Term
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.duplicate_rows import disagreement

SAMPLE_ROWS = 20_000
# Rows x columns² x classes: what one curvature matrix may cost before the sample shrinks.
_MOST_WORK = 1e9
_MOST_REFITS = 6
_CLEAR_GAIN = 2.0
# Curves differ in size far more than slopes do, so each is pulled less toward the others'.
_SMOOTH_PRIOR = 2.0
ROUGH = Settings(tolerance=1e-5)


@dataclass(frozen=True)
class TrialFit:
    """A trial fit, in the columns' own units, and the ridge strengths that it had."""

    coefficients: Mapping[Term, np.ndarray]
    intercepts: np.ndarray
    strengths: Mapping[Term, float]
    evidence: Evidence

    def gain_over(self, other: "TrialFit") -> float:
        """How much lower the summed leave-one-out log-loss is."""
        if other is self:
            return 0.0
        return float((other.evidence.loo_losses - self.evidence.loo_losses).sum())

    def start(self, encoder: Encoder) -> tuple[np.ndarray, np.ndarray]:
        """A warm start for another set of terms."""
        coefficients = np.zeros((encoder.width, len(self.intercepts)))
        for term in self.coefficients.keys() & encoder.spans.keys():
            coefficients[encoder.spans[term]] = self.coefficients[term]
        return coefficients, self.intercepts


class EvidenceTuner:
    """Ridge fits on a sample of the rows, with strengths that maximise the Laplace evidence."""

    def __init__(
        self,
        inputs: Inputs,
        encoded: EncodedRows,
        data: Dataset,
        width: int,
        seed: int,
    ) -> None:
        size = int(np.clip(_MOST_WORK / width**2 / (data.n_classes - 1), 2_000, SAMPLE_ROWS))
        rows = _even_sample(data.labels, size, np.random.default_rng(seed))
        self.inputs, self.n_classes = inputs, data.n_classes
        self.n_rows = data.n
        self.is_sample = len(rows) < data.n
        self.encoded = encoded.take(rows) if self.is_sample else encoded
        self.labels = data.labels[rows]
        sampled, whole = (
            np.bincount(y, minlength=data.n_classes) for y in (self.labels, data.labels)
        )
        logs = np.log(np.maximum(whole, 1) / np.maximum(sampled, 1))
        # What undoes the sampling by class in a trial's intercepts.
        self.prior_correction = logs if data.n_classes > 2 else logs[1:] - logs[0]
        self.days = None if data.days is None else data.days[rows]
        own = _own_information(self.labels, None if data.groups is None else data.groups[rows])
        self.weights = own if data.weights is None else own * data.weights[rows]
        # Rows that repeat one another count fully in the final fit, whose ridge makes up for it.
        self.design_effect = float(1 / own.mean())
        self._blocks: dict[Term, tuple[np.ndarray, np.ndarray]] = {}

    def block(self, term: Term) -> np.ndarray:
        """The term's columns (width, rows) as `Evidence` takes them."""
        return self._scaled(term)[0]

    def _scaled(self, term: Term) -> tuple[np.ndarray, np.ndarray]:
        if term not in self._blocks:
            scale = term.prior_scale(self.encoded)
            block = term.block(self.encoded)
            columns = (block if term.is_dense else Design(block).to_dense()).T
            columns = columns - columns.mean(axis=1, keepdims=True)
            scaled = np.empty(columns.shape, np.float32)
            np.multiply(columns, 1 / scale[:, None], out=scaled, casting="same_kind")
            self._blocks[term] = scaled, scale
        return self._blocks[term]

    def effect_sizes(self, trial: TrialFit) -> dict[str, float]:
        """The variance of each column's part in the scores."""
        sizes, terms_of = {}, defaultdict(list)
        for term in trial.coefficients:
            for name in term.sources:
                terms_of[name].append(term)
        for name, terms in terms_of.items():
            own = [trial.coefficients[t].T * self._scaled(t)[1] / len(t.sources) for t in terms]
            # Many classes' scores have the sum of squares of the few rows of this factor.
            root = np.asarray(np.linalg.qr(np.hstack(own), mode="r"), np.float32)
            roots = np.hsplit(root, np.cumsum([term.width for term in terms])[:-1])
            part = sum(np.dot(r, self.block(t)) for r, t in zip(roots, terms, strict=True))
            sizes[name] = float(np.square(part).sum() / len(own[0]) / self.encoded.n) + 1e-9
        return sizes

    def tune(self, strengths: Mapping[Term, float], start: TrialFit | None = None) -> TrialFit:
        """Fit these terms, and refit at the strengths that the evidence asks for."""
        encoder = Encoder(self.inputs, strengths)
        design = encoder.design(self.encoded)
        blocks, scales = zip(*map(self._scaled, encoder.terms), strict=True)
        columns, scale = np.vstack(blocks), np.concatenate(scales)
        terms = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
        kinds = [term.prior_group for term in encoder.terms]
        prior_groups = np.array([kinds.index(kind) for kind in kinds])
        beliefs = np.array(
            [_SMOOTH_PRIOR if isinstance(t, Smooth) else TERM_PRIOR for t in encoder.terms]
        )
        warm = start.start(encoder) if start else None
        trials: list[TrialFit] = []
        for _ in range(_MOST_REFITS):
            ridge = encoder.by_column(strengths)
            result = fit(
                design,
                self.labels,
                self.n_classes,
                weights=self.weights,
                penalty=Penalty(ridge=ridge * scale**2),
                settings=ROUGH,
                warm_start=warm,
            )
            warm = result.coefficients, result.intercepts
            scores = design.times(result.coefficients) + result.intercepts
            effects = result.coefficients * scale[:, None]
            evidence = Evidence(columns, effects, ridge, scores, self.labels, self.weights)
            by_term = {term: result.coefficients[span] for term, span in encoder.spans.items()}
            trials.append(TrialFit(by_term, result.intercepts, strengths, evidence))
            better = evidence.better_ridge(terms, prior_groups, beliefs)
            if _hardly_moves(evidence, better[terms]):
                break
            strengths = dict(zip(encoder.terms, better.tolist(), strict=True))
            del trials[1:-1]
        # Where classes nearly separate the evidence can mislead, so leaving rows out must agree.
        return trials[-1] if start or trials[-1].gain_over(trials[0]) > _CLEAR_GAIN else trials[0]


def _hardly_moves(evidence: Evidence, ridge: np.ndarray) -> bool:
    """Whether the new ridge would move the fit by under half a standard error."""
    pull = (ridge - evidence.ridge) * evidence.coefficients
    return bool(np.vdot(pull, np.matvec(evidence.covariance[:, :-1, :-1], pull)) < 0.25)


def _even_sample(labels: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Rows in order, with rare classes kept whole. Sampling by class moves only the intercepts."""
    if len(labels) <= size:
        return np.arange(len(labels))
    counts, chosen = np.bincount(labels), []
    for done, label in enumerate(np.argsort(counts)):
        quota = min(counts[label], size // (len(counts) - done))
        chosen.append(rng.choice(np.flatnonzero(labels == label), quota, replace=False))
        size -= quota
    return np.sort(np.concatenate(chosen))


def _own_information(labels: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """Each row's worth: 1, or a share of 1 where a group's rows mostly have one outcome."""
    if groups is not None and disagreement(labels, groups) < 0.5:
        return 1 / np.bincount(groups)[groups]
    return np.ones(len(labels))
