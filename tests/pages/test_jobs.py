"""The server's queue."""

import threading
from types import SimpleNamespace

from pages.ui import job_queue, jobs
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


def test_a_job_whose_visitor_has_gone_stops(monkeypatch):
    server = SimpleNamespace(is_active_session=lambda session: False)
    monkeypatch.setattr(
        jobs, "runtime", SimpleNamespace(exists=lambda: True, get_instance=lambda: server)
    )
    monkeypatch.setattr(jobs, "get_script_run_ctx", lambda **_: SimpleNamespace(session_id="gone"))
    monkeypatch.setattr(jobs, "ABANDONED_AFTER_SECONDS", 0.05)
    assert Job.start(until_stopped(threading.Event()), 10).result.result(10) in ("stopped", None)


def test_long_jobs_do_not_shut_others_out(monkeypatch):
    monkeypatch.setattr(job_queue, "LONG_SECONDS", 0.05)
    started = [threading.Event() for _ in range(3)]
    running = [Job.start(until_stopped(event), 10) for event in started]
    all_started = all(event.wait(10) for event in started)
    for job in running:
        job.stop()
    assert all_started
