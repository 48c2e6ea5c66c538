"""The server's queue."""

import threading

import pytest

from pages.ui import job_queue, store
from pages.ui.job_queue import LARGE_CELLS, QUICK_BYTES, QueueSlot
from pages.ui.jobs import Job


def until_stopped(started):
    def task(report):
        started.set()
        while not report(None):
            threading.Event().wait(0.005)
        return "stopped"

    return task


def test_a_second_large_job_waits_while_small_ones_pass():
    started = [threading.Event() for _ in range(2)]
    first = Job.start(until_stopped(started[0]), LARGE_CELLS + 1)
    assert started[0].wait(10)
    second = Job.start(until_stopped(started[1]), LARGE_CELLS + 1)
    assert Job.start(lambda report: "small", 10).result.result(10) == "small"
    assert not started[1].is_set() and second.slot.ahead == 1
    first.stop()
    assert started[1].wait(10)
    second.stop()
    assert second.result.result(10) == "stopped"


def test_no_job_waits_past_the_limit_however_many_run(monkeypatch):
    assert job_queue.MAX_WAIT_SECONDS < 10
    monkeypatch.setattr(job_queue, "MAX_WAIT_SECONDS", 0.05)
    started = [threading.Event() for _ in range(12)]
    running = [Job.start(until_stopped(event), LARGE_CELLS + 1) for event in started[:2]]
    running += [Job.start(until_stopped(event), 10) for event in started[2:]]
    all_started = all(event.wait(10) for event in started)
    for job in running:
        job.stop()
    assert all_started


def test_a_job_waits_while_running_ones_need_the_memory(monkeypatch):
    monkeypatch.setattr(job_queue, "MAX_WAIT_SECONDS", 0.0)
    monkeypatch.setattr(store, "BUDGET_BYTES", 2**40)
    started = [threading.Event() for _ in range(2)]
    first = Job.start(until_stopped(started[0]), 2**33)
    assert started[0].wait(10)
    second = Job.start(until_stopped(started[1]), 2**33)
    assert not started[1].wait(0.6)
    first.stop()
    assert started[1].wait(10)
    second.stop()


@pytest.fixture
def clock(monkeypatch):
    """A clock that the test sets, over a queue whose workers are all taken."""
    # Earlier tests' jobs must first leave the real queue, or they would stay in it for ever.
    with job_queue._changed:
        assert job_queue._changed.wait_for(lambda: not job_queue._running + job_queue._waiting, 30)
    now = [0.0]
    monkeypatch.setattr(job_queue, "monotonic", lambda: now[0])
    monkeypatch.setattr(job_queue, "_running", [QueueSlot(True), QueueSlot(False)])
    monkeypatch.setattr(job_queue, "_waiting", [])
    return now


def waits(slot):
    """The queue asks whether a job is cancelled before it starts only if it would have to wait."""
    asked = []
    with slot.acquired(cancelled=lambda: asked.append(slot in job_queue._waiting) or True):
        return asked[0]


def test_a_due_job_starts_though_those_ahead_of_it_have_not_woken(clock):
    job_queue._waiting.extend(QueueSlot(False) for _ in range(18))
    slot = QueueSlot(True)
    clock[0] = 8.9
    assert waits(slot)
    clock[0] = 9.0
    assert not waits(slot)
    assert not waits(slot), "a project takes two turns, and has waited already"


def test_work_on_a_small_file_never_waits(clock):
    with QueueSlot(False).turn(QUICK_BYTES):
        assert len(job_queue._running) == 2
