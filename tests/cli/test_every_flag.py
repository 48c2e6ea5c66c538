import ast
import re
from pathlib import Path

import pytest

from logit_lab.cli import main

FLAG = re.compile(r"--[a-z][a-z-]*")


@pytest.mark.parametrize("command", ["fit", "predict"])
def test_every_flag_is_used_by_a_test(command, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "10000")  # or a flag could be wrapped at its hyphen
    with pytest.raises(SystemExit):
        main([command, "--help"])
    offered = set(FLAG.findall(capsys.readouterr().out)) - {"--help"}
    tree = ast.parse(Path(__file__).with_name(f"test_{command}_flags.py").read_text("utf-8"))
    constants = (str(node.value) for node in ast.walk(tree) if isinstance(node, ast.Constant))
    assert offered
    assert offered - set(FLAG.findall(" ".join(constants))) == set()
