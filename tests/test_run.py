"""What `python run.py` tells someone whose first start goes wrong."""

import ast
import runpy
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parent.parent / "run.py"


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Runs a copy of the script in a project of its own, and gives its last message."""
    shutil.copy(SCRIPT, tmp_path)
    (tmp_path / "requirements.txt").write_text("--no-index\n./no-such-library\n")
    monkeypatch.setattr(sys, "argv", ["run.py"])

    def message():
        with pytest.raises(SystemExit) as ending:
            runpy.run_path(str(tmp_path / "run.py"), run_name="__main__")
        return ending.value.code

    return message


def test_an_old_python_is_told_so(start, monkeypatch):
    ast.parse(SCRIPT.read_text("utf-8"), feature_version=(3, 6))
    monkeypatch.setattr(sys, "version_info", (3, 10, 0))
    assert "needs Python 3.11 or later" in start()


def test_a_script_taken_out_of_its_folder_makes_nothing(start, tmp_path):
    (tmp_path / "requirements.txt").unlink()
    assert "Unpack the whole download" in start()
    assert not (tmp_path / ".venv").exists()


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (PermissionError(13, "Permission denied"), "Move that folder"),
        (subprocess.CalledProcessError(1, "ensurepip"), "python3-venv"),
    ],
)
def test_an_environment_that_cannot_be_made_gets_advice(start, monkeypatch, error, advice):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(venv, "create", fail)
    assert advice in start()


def test_a_failed_first_install_leaves_nothing_behind(start, tmp_path):
    assert "could not install" in start()
    assert not (tmp_path / ".venv").exists()
