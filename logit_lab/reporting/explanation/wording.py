"""Numbers and lists as they stand in tables and sentences."""

import math

from logit_lab.inference.coefficients import Coefficient, Test
from logit_lab.reporting.grid import P_VALUE, cell_text

# An odds ratio beyond a million either way is not written out.
WIDEST_LOG_ODDS = math.log(1e6)


def odds_ratio(log_odds: float | None) -> float | None:
    """None for one too large to hold."""
    return None if log_odds is None or log_odds > 700 else math.exp(log_odds)


def ratio_text(log_odds: float, decimals: int | None = None) -> str:
    """An odds ratio, to the digits that its size deserves."""
    if abs(log_odds) > WIDEST_LOG_ODDS:
        return ">1,000,000" if log_odds > 0 else "<0.000001"
    ratio, decimals = math.exp(log_odds), decimals or _decimals(Coefficient(log_odds))
    if ratio < 0.1:
        decimals = 1 - math.floor(math.log10(ratio))
    return f"{ratio:,.{0 if ratio >= 100 else 1 if ratio >= 10 else decimals}f}"


def ratio_texts(coefficient: Coefficient) -> tuple[str, str]:
    """The odds ratio, and its interval if it has one, to the same decimals."""
    ends, decimals = (coefficient.low, coefficient.high), _decimals(coefficient)
    interval = " to ".join(ratio_text(end, decimals) for end in ends if end is not None)
    return ratio_text(coefficient.value, decimals), interval


def _decimals(coefficient: Coefficient) -> int:
    """Two, and more where those would round away a small effect, or the side of 1 that it is on."""
    ends = [abs(x) for x in (coefficient.low, coefficient.high) if x is not None]
    size = max([abs(coefficient.value), *ends])
    return 4 if 0 < size < 0.005 else 3 if 0 < size < 0.05 or min(ends, default=1) < 0.005 else 2


def ratio_cell(coefficient: Coefficient) -> str:
    """As journals print it: 2.23 (1.17 to 4.28)."""
    ratio, interval = ratio_texts(coefficient)
    return ratio + f" ({interval})" * bool(interval)


def number_text(value: float, digits: int = 3) -> str:
    """Whole from `digits` figures up. Four figures get no comma, as they may be a year."""
    comma = "," * bool(abs(value) >= 10_000)
    whole = 10 ** (digits - 1) <= abs(value) < 1e15
    return format(value, f"{comma}.0f" if whole else f"{comma}.{digits}g")


def p_text(p: float) -> str:
    """A p-value in a sentence: "p = 0.026" or "p < 0.001"."""
    text = cell_text(p, P_VALUE)
    return f"p < {text[1:]}" if "<" in text else f"p = {text}"


def result_text(test: Test) -> str:
    """A test's statistic, degrees of freedom and p-value."""
    p = p_text(test.p)
    if test.residual_df:
        return (
            f"F = {test.statistic / test.df:,.2f} on {test.df} and {test.residual_df:,.0f} df, {p}"
        )
    return f"χ² = {test.statistic:,.2f} on {test.df} df, {p}"
