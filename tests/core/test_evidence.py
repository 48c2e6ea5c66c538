"""Forward selection by the evidence, on tables whose true terms are known."""

import numpy as np
import pytest

from logit_core import Design, Penalty, fit
from logit_core.inference.evidence import Evidence


@pytest.mark.parametrize("n_classes", [2, 3, 12])
def test_a_block_adds_nothing_once_its_copy_is_chosen(n_classes):
    random = np.random.default_rng(n_classes)
    X, extra = random.normal(size=(4000, 2)), random.normal(size=(3, 2, 4000)).astype(np.float32)
    signal = np.hstack([X, extra[0].T, extra[1].T / 2]) @ random.normal(0, 0.7, (6, n_classes))
    y = (signal + random.gumbel(size=signal.shape)).argmax(axis=1)
    result = fit(Design(X), y, n_classes, penalty=Penalty(1.0))
    scores, columns = X @ result.coefficients + result.intercepts, X.T.astype(np.float32)
    evidence = Evidence(columns, result.coefficients, np.ones(2), scores, y, np.ones(4000))
    blocks = [extra[0], extra[1], extra[2], extra[0]]
    chosen = [index % 3 for index, _ in evidence.forward_select(blocks, np.full(4, 4.0))]
    assert sorted(chosen) == [0, 1]
