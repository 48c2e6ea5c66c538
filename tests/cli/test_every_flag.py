import ast
import re
from pathlib import Path

import pytest

from logit_lab.cli import main

TESTS = Path(__file__).parents[1]
FLAG = re.compile(r"--[a-z][a-z-]*")


@pytest.mark.parametrize("command", ["fit", "predict", "evaluate", "compare"])
def test_every_flag_is_used_by_a_test(command, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "10000")  # or a flag could be wrapped at its hyphen
    with pytest.raises(SystemExit):
        main([command, "--help"])
    offered = set(FLAG.findall(capsys.readouterr().out)) - {"--help"}
    trees = (ast.parse(path.read_text("utf-8")) for path in TESTS.rglob("*.py"))
    nodes = (node for tree in trees for node in ast.walk(tree))
    constants = (str(node.value) for node in nodes if isinstance(node, ast.Constant))
    assert offered
    assert offered - set(FLAG.findall(" ".join(constants))) == set()
