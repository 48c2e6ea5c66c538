"""The commands and code that the docs show are run, and their links followed."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from logit_lab.cli import main
from logit_lab.cli.arguments import parser

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    lines = "\n".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [
        shlex.split(line, comments=True)[1:]
        for line in lines
        if re.match("logit-lab (fit|predict)", line)
    ]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if commands(p) or blocks(p, "python")], ids=lambda page: page.name
)
def test_documented_commands_and_code_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    for command in commands(page):
        assert main(command) == 0, command
    exec("\n".join(blocks(page, "python")), {})


def test_every_flag_is_documented(capsys):
    for command in ("fit", "predict"):
        with pytest.raises(SystemExit):
            parser().parse_args([command, "--help"])
    flags = set(re.findall(r"--[a-z-]+", capsys.readouterr().out)) - {"--help"}
    assert flags <= set(
        re.findall(r"--[a-z-]+", (ROOT / "docs/command-line.md").read_text("utf-8"))
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
