"""Generated tables whose truth is known, each with fresh rows of the kind it would be used on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logit, ndtr

from logit_core import Design, fit

FRESH = 20_000
Rng = np.random.Generator
_PEOPLE = ["patient_id", "MRN", "Kunde", "会员", "correo", "device", "ref", "участник", "nom"]
_SITES = ["site_id", "hospital_id", "school_id", "clinic code", "store_id"]
_BRANCHES = ["branch", "Filiale", "região", "product", "渠道"]
_DATES = ["order_date", "Datum", "fecha", "日期", "when", "ts"]


@dataclass(frozen=True)
class Simulation:
    """`slopes` are the true population-averaged log odds ratios, by column."""

    table: pd.DataFrame
    fresh: pd.DataFrame
    slopes: dict[str, float]


def _numbers(x: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(x.round(3)).add_prefix("x")


def _slopes(rng: Rng, p: int, size: float) -> np.ndarray:
    slopes = rng.normal(size=p)
    return size * slopes / np.linalg.norm(slopes)


def _named(slopes: np.ndarray) -> dict[str, float]:
    return {f"x{i}": slope for i, slope in enumerate(slopes)}


def _rows(rng: Rng, n: int, slopes: np.ndarray, offset: float | np.ndarray = 0.0) -> pd.DataFrame:
    x = rng.normal(size=(n, len(slopes)))
    return _numbers(x).assign(y=(x @ slopes + offset + rng.logistic(size=n) > 0).astype(int))


def _grouped(
    rng: Rng, sizes: np.ndarray, slopes: np.ndarray, alike: float, icc: float
) -> pd.DataFrame:
    """A Gaussian copula ties a group's outcomes together, and keeps the slopes exact."""
    unit = np.repeat(np.arange(len(sizes)), sizes)

    def draw(share: float, width: int) -> np.ndarray:
        own, noise = rng.normal(size=(len(sizes), width)), rng.normal(size=(len(unit), width))
        return share**0.5 * own[unit] + (1 - share) ** 0.5 * noise

    x = draw(alike, len(slopes))
    y = x @ slopes + logit(ndtr(draw(icc, 1)[:, 0])) > 0
    return _numbers(x).assign(unit=unit, y=y.astype(int))


def _codes(rng: Rng, n: int) -> np.ndarray:
    numbers = rng.choice(900_000, n, replace=False) + 100_000
    letters = ["".join(rng.choice(list("aeiklmnorst"), 7)) for _ in range(n)]
    forms = [
        np.arange(1, n + 1),
        numbers,
        [f"P{x}" for x in numbers],
        [f"{x[:3].title()} {x[3:].title()}" for x in letters],
        [f"{x}@example.org" for x in letters],
    ]
    return np.array(forms[rng.integers(len(forms))])


def _maybe_shuffled(rng: Rng, frame: pd.DataFrame) -> pd.DataFrame:
    return frame.sample(frac=1, random_state=rng) if rng.random() < 0.5 else frame


def independent(rng: Rng) -> Simulation:
    """With the columns that could be mistaken for groups or time: ages, counts, branches, dates."""
    slopes, branches = _slopes(rng, rng.integers(2, 9), rng.uniform(0.5, 2)), rng.normal(0, 0.6, 12)
    branch, date = rng.choice(_BRANCHES), rng.choice(_DATES)

    def rows(n: int) -> pd.DataFrame:
        age, at = rng.integers(18, 80, n), rng.integers(12, size=n)
        return _rows(rng, n, slopes, 0.02 * (age - 50) + branches[at]).assign(
            age=age,
            amount=rng.lognormal(4, 0.6, n).astype(int),
            **{branch: np.array(list("ABCDEFGHIJKL"))[at]},
            **{date: np.datetime64("2023-01-01") + rng.integers(700, size=n)},
        )

    return Simulation(rows(rng.integers(500, 2_500)), rows(FRESH), _named(slopes) | {"age": 0.02})


def repeated_people(rng: Rng) -> Simulation:
    """Two to ten visits each, under any heading, as numbers, codes, names or addresses."""
    slopes = _slopes(rng, rng.integers(2, 13), rng.choice([0, 1.0]))
    alike, icc, name = rng.choice([0.5, 0.95]), rng.choice([0.5, 0.9, 1.0]), rng.choice(_PEOPLE)
    sizes = rng.integers(2, 11, rng.integers(80, 300))
    table = _grouped(rng, sizes, slopes, alike, icc)
    table = table.assign(unit=_codes(rng, len(sizes))[table.unit]).rename(columns={"unit": name})
    fresh = _rows(rng, FRESH, slopes).assign(**{name: np.arange(FRESH) + 2_000_000})
    return Simulation(_maybe_shuffled(rng, table), fresh, _named(slopes))


def few_sites(rng: Rng) -> Simulation:
    """Eight to fifteen sites that differ in patients and outcomes. New rows have new sites."""
    slopes, name = _slopes(rng, rng.integers(3, 7), 1.0), rng.choice(_SITES)
    alike, icc = rng.uniform(0.1, 0.4), rng.uniform(0.1, 0.3)
    table = _grouped(rng, rng.integers(50, 150, rng.integers(8, 16)), slopes, alike, icc)
    fresh = _rows(rng, FRESH, slopes).assign(**{name: "S999"})
    table = table.assign(unit="S" + table.unit.astype(str)).rename(columns={"unit": name})
    return Simulation(table, fresh, _named(slopes))


def copies(rng: Rng) -> Simulation:
    """Two to four stacked exports: exact, stamped with a date, or with one column remeasured."""
    slopes, kind = _slopes(rng, rng.integers(8, 16), rng.choice([0, 1.0])), rng.integers(3)
    once, fresh = _rows(rng, rng.integers(200, 600), slopes), _rows(rng, FRESH, slopes)
    exports = [once.copy() for _ in range(rng.integers(2, 5))]
    for i, frame in enumerate([*exports, fresh]):
        if kind == 1:
            frame["exported"] = f"2024-0{i + 1}-28"
        elif kind == 2:
            frame["balance"] = rng.normal(size=len(frame)).round(2)
    return Simulation(_maybe_shuffled(rng, pd.concat(exports)), fresh, _named(slopes))


def drift(rng: Rng) -> Simulation:
    """The outcome's level wanders over two years. New rows are from the next four months."""
    slopes, name = _slopes(rng, rng.integers(1, 5), rng.choice([0.2, 1.0])), rng.choice(_DATES)
    level = np.cumsum(rng.normal(0, 0.05, 850))
    level -= level[:730].mean()

    def rows(days: np.ndarray) -> pd.DataFrame:
        dates = np.datetime64("2022-01-01") + days
        return _rows(rng, len(days), slopes, level[days]).assign(**{name: dates})

    many = rows(days := rng.integers(730, size=5 * FRESH))
    averaged = fit(Design(np.c_[many.filter(like="x"), days]), many.y.to_numpy(), 2).coefficients[
        :-1, 0
    ]
    table = _maybe_shuffled(rng, rows(np.sort(rng.integers(730, size=rng.integers(1_500, 4_000)))))
    return Simulation(table, rows(rng.integers(730, 850, FRESH)), _named(averaged))


def rare_events(rng: Rng) -> Simulation:
    """One to three rows in a hundred are positive."""
    slopes, offset = _slopes(rng, rng.integers(3, 8), rng.uniform(0.5, 1.5)), rng.uniform(-5, -4)
    table = _rows(rng, rng.integers(2_000, 5_000), slopes, offset)
    return Simulation(table, _rows(rng, 3 * FRESH, slopes, offset), _named(slopes))


def wide_noise(rng: Rng) -> Simulation:
    """200 to 2,000 rows of 10 to 50 columns that have nothing to do with the outcome."""
    n = int(np.exp(rng.uniform(np.log(200), np.log(2_000))))
    slopes = np.zeros(rng.integers(10, min(n // 12, 50)))
    return Simulation(_rows(rng, n, slopes), _rows(rng, FRESH, slopes), _named(slopes))


def missing_codes(rng: Rng) -> Simulation:
    """Some cells of one column hold a code such as 999 or -9999."""
    slopes = _slopes(rng, rng.integers(2, 6), 1.5)
    code = rng.choice([999, 998, 888, -999, -9999, 99999, 9999999, -99, 7777])

    def rows(n: int) -> pd.DataFrame:
        frame = _rows(rng, n, slopes)
        return frame.assign(x0=frame.x0.mask(rng.random(n) < 0.06, code))

    return Simulation(rows(rng.integers(500, 2_000)), rows(FRESH), _named(slopes))


FAMILIES: dict[str, Callable[[Rng], Simulation]] = {
    family.__name__.replace("_", " "): family
    for family in (
        independent,
        repeated_people,
        few_sites,
        copies,
        drift,
        rare_events,
        wide_noise,
        missing_codes,
    )
}
