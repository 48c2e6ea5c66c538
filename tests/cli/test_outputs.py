"""An output is written whole or not at all, and only over a file of its own kind."""

import errno
import os
from pathlib import Path

import pytest

import run as launcher

ALL = "--model m.json --project p.logitlab --report r.html --report r.docx --report r.xlsx"


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def test_every_output_replaces_an_earlier_one(run, rows):
    for flags in ("", "--ranked --reasons", ""):
        assert run("fit", "rows.csv", "--goal", "explain", *ALL.split())[0] == 0
        for output in ("o.csv", "o.xlsx"):
            assert run("predict", "m.json", "rows.csv", "--output", output, *flags.split())[0] == 0


def test_a_full_disk_leaves_every_earlier_file_as_it_was(run, rows, monkeypatch):
    outputs = ["--model", "m.json", "--project", "p.logitlab"]
    run("fit", "rows.csv", *outputs)
    before, written = contents(), []

    def fill_up(descriptor):
        written.append(descriptor)
        if len(written) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_up)
    status, _, error = run("fit", "rows.csv", "--goal", "explain", *outputs)
    assert status == 2 and "“p.logitlab”: No space" in error
    assert contents() == before


@pytest.mark.parametrize(
    "command",
    [
        "fit rows.csv --model other.csv",
        "fit rows.csv --model p.logitlab",
        "fit rows.csv --report other.xlsx",
        "fit rows.csv --model same.html --report same.html",
        "fit p.logitlab --project p.logitlab",
        "fit rows.csv --like m.json --model m.json",
        "predict m.json rows.csv --output other.csv",
        "predict m.json rows.csv --output other.xlsx",
    ],
)
def test_an_input_or_a_file_of_another_kind_is_never_replaced(run, rows, command):
    run("fit", "rows.csv", "--goal", "explain", "--model", "m.json", "--project", "p.logitlab")
    rows.to_csv("other.csv")
    rows.to_excel("other.xlsx")
    before = contents()
    status, _, error = run(*command.split())
    assert status == 2 and "would overwrite" in error and contents() == before


def test_a_half_made_environment_is_made_again(tmp_path, monkeypatch):
    environment = tmp_path / ".venv"
    monkeypatch.setattr(launcher, "PROGRAMS", environment / launcher.PROGRAMS.name)
    monkeypatch.setattr(launcher, "ENVIRONMENT", environment)
    launcher.venv.create(environment, with_pip=False)
    (environment / "requirements.txt").write_text("said to be installed")
    assert not launcher.is_whole()
    launcher.set_up()
    assert launcher.is_whole() and not (environment / "requirements.txt").exists()


@pytest.mark.skipif(os.name != "posix", reason="the app replaces the process there alone")
@pytest.mark.parametrize(("flags", "idle"), [("", "inf"), ("--server.address 0.0.0.0", None)])
def test_only_ones_own_app_keeps_work_until_it_closes(run, monkeypatch, flags, idle):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(os, "execv", lambda *_: launcher.sys.exit())
    with pytest.raises(SystemExit):
        run("app", *flags.split())
    assert os.environ.get("LOGIT_LAB_IDLE_MINUTES") == idle
