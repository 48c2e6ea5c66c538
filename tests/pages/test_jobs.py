"""The server's queue."""

import threading

from pages.ui import job_queue, store
from pages.ui.job_queue import LARGE_CELLS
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
