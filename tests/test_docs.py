"""The manual against the product: its examples run, its links resolve and its names exist."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from logit_lab.cli import main
from logit_lab.cli.arguments import parser
from logit_lab.storage import model_schema, project_schema

ROOT = Path(__file__).parent.parent
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", *MANUAL]
COMMANDS = ("fit", "predict", "evaluate", "compare")


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text(page), re.DOTALL)


def commands(page):
    lines = "\n".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [
        shlex.split(line, comments=True)[1:]
        for line in lines
        if re.match(f"logit-lab ({'|'.join(COMMANDS)})", line)
    ]


def anchors(page):
    """The page's headings, as GitHub turns them into anchors."""
    headings = re.findall(r"^#+ (.+)", text(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [p for p in PAGES if commands(p) or blocks(p, "python")], ids=lambda page: page.name
)
def test_documented_commands_and_code_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    for command in commands(page):
        assert main(command) == 0, command
    exec("\n".join(blocks(page, "python")), {})


def test_the_documented_flags_are_those_that_exist(capsys):
    for command in COMMANDS:
        with pytest.raises(SystemExit):
            parser().parse_args([command, "--help"])
    flags = set(re.findall(r"--[a-z][a-z-]*", capsys.readouterr().out)) - {"--help"}
    assert flags == set(re.findall(r"--[a-z][a-z-]*", text("docs/command-line.md")))


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in MANUAL if f"(docs/{page.name})" not in text("README.md")] == []


def test_the_guide_names_controls_as_the_app_does():
    files = [*(ROOT / "pages").rglob("*.py"), *(ROOT / "logit_lab").rglob("*.py")]
    source = "".join(map(text, files))
    names = re.findall(r"\*\*(.+?)\*\*", text("docs/guide.md"))
    assert [name for name in names if name not in source] == []


@pytest.mark.parametrize("schema", [model_schema, project_schema])
def test_stored_formats_are_listed_with_their_versions(schema):
    assert f"| `{schema.FORMAT}` | {schema.VERSION} |" in text("docs/outputs.md")
