import numpy as np
import pytest
from scipy.stats import chi2

from logit_lab.inference import coefficients


@pytest.mark.parametrize("df", [1, 2, 3, 4, 19, 39, 500, 999])
def test_chi_square_tails_match_scipy(df):
    for statistic in [-1e-12, 0, 1e-9, *np.geomspace(0.01, 3 * df + 1_000, 40), np.inf]:
        p = coefficients.Test("", statistic, df).p
        assert p == pytest.approx(chi2.sf(statistic, df), rel=1e-10, abs=1e-300)
