"""Work that is shared among threads gives what a plain loop gives."""

import threading
import time

import numpy as np
import pytest

from benchmarks.tables import customers
from logit_lab import analysis, threads
from logit_lab.analysis import Stopped, analyze
from logit_lab.evaluation.splitters import choose_splitter, foreseen_splits
from logit_lab.modelling import tuning
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import read_table
from logit_lab.reading.subset import rows_of
from logit_lab.threads import map_threads


@pytest.fixture(autouse=True)
def four_cores(monkeypatch):
    monkeypatch.setattr(threads.pa, "cpu_count", lambda: 4)
    monkeypatch.setattr(threads, "_spare_cores", threading.Semaphore(3))


@pytest.fixture(scope="module")
def table():
    text = customers(15_000, np.random.default_rng(3)).to_csv(index=False)
    return read_table(text.encode(), "customers.csv")


def test_nested_calls_keep_their_order_and_share_the_cores():
    running, most = set(), []

    def inner(item):
        running.add(threading.get_ident())
        time.sleep(0.002)
        most.append(len(running))
        running.discard(threading.get_ident())
        return item

    found = map_threads(lambda i: map_threads(inner, range(i)), range(12))
    assert found == [list(range(i)) for i in range(12)]
    assert 1 < max(most) <= 4


def test_the_earliest_error_is_raised_and_later_items_never_start():
    started = []

    def work(item):
        started.append(item)
        time.sleep(0.05 * (item == 0))
        raise ValueError(item)

    with pytest.raises(ValueError, match=r"^0$"):
        map_threads(work, range(100))
    assert len(started) <= 4
    assert all(threads._spare_cores.acquire(blocking=False) for _ in range(3))


def test_items_too_large_to_hold_twice_stay_on_the_callers_thread():
    used = map_threads(lambda _: threading.get_ident(), range(50), True, 2 * threads.spare_bytes)
    assert set(used) == {threading.get_ident()}


def test_folds_beside_the_final_fit_give_the_very_numbers_of_folds_after_it(table, monkeypatch):
    steps = []
    together = analyze(table, Recipe(), on_step=steps.append)
    monkeypatch.setattr(threads, "spare_bytes", 0)
    monkeypatch.setattr(analysis, "foreseen_splits", lambda *_: [])
    in_turn = analyze(table, Recipe())
    assert np.array_equal(together.model.coefficients, in_turn.model.coefficients)
    for field in ("folds", "by_repeat"):
        first, second = (getattr(x.decision.evaluation, field) for x in (together, in_turn))
        assert np.array_equal(first, second)
    assert (np.diff([step.done for step in steps]) >= 0).all()


@pytest.mark.parametrize("n", [150, 900, 1_600])
def test_foreseen_splits_are_those_that_the_final_model_asks_for(table, n):
    few = rows_of(table, np.arange(n))
    training = analyze(few, Recipe(goal="explain")).training
    foreseen = foreseen_splits(training.data, training.plan.recipe)
    asked = choose_splitter(training, few).splits(training)
    for first, second in zip(foreseen, asked, strict=True):
        assert all(map(np.array_equal, first, second))


def test_stopping_ends_every_fit(table):
    before = threading.active_count()
    with pytest.raises(Stopped):
        analyze(table, Recipe(), on_step=lambda step: step.stage.startswith("Testing"))
    assert threading.active_count() == before


def test_a_design_in_single_precision_gives_the_same_probabilities(table, monkeypatch):
    recipe = Recipe(shape="curved")
    double = analyze(table, recipe)
    monkeypatch.setattr(tuning, "_LONG_DESIGN", 0)
    monkeypatch.setattr(tuning, "_SINGLE_WIDTH", 0)
    single = analyze(table, recipe)
    first, second = (x.model.probabilities(x.training.encoded) for x in (double, single))
    assert 0 < np.abs(first - second).max() < 1e-7
