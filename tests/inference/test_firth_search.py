from dataclasses import replace

import numpy as np

from logit_core import Design
from logit_core.inference.firth import ProfileLikelihood
from logit_core.inference.information import CentredDesign


class Rounded(ProfileLikelihood):
    """With values as noisy as those of 100,000 separated rows, whose scores reach 10,000."""

    calls = 0

    def at(self, theta):
        self.calls += 1
        point = super().at(theta)
        noise = np.random.default_rng(theta.astype(np.float32).view(np.uint32)).normal()
        return point and replace(point, value=point.value + 1e-9 * noise)


def test_the_search_ends_where_rounding_hides_any_gain():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(200, 6))
        rows = CentredDesign.of(Design(x)), 1 * (x.sum(axis=1) > 0), np.ones(200)
        exact, rounded = ProfileLikelihood(*rows), Rounded(*rows)
        best = exact.maximise(exact.at(np.zeros(7)))
        found = rounded.maximise(rounded.at(np.zeros(7)))
        assert found.converged and rounded.calls < 200
        assert np.abs(np.linalg.solve(best.root, found.theta - best.theta)).max() < 1e-3
