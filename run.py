"""Set up Logit Lab in `.venv`, then open the app (`python run.py`) or test it (`run.py test`)."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
CHECKS = ("ruff check", "ruff format --check", "mypy", "lint-imports --no-cache")


def run(program: str, *arguments: str) -> None:
    if status := subprocess.call([PROGRAMS / program, *arguments], cwd=ROOT):
        sys.exit(status)


def is_whole() -> bool:
    """Whether the environment runs pip. One that was interrupted, or lost its Python, does not."""
    try:
        check = [str(PROGRAMS / "python"), "-c", "import pip.__main__"]
        return (ENVIRONMENT / "pyvenv.cfg").exists() and not subprocess.run(
            check, capture_output=True
        ).returncode
    except OSError:
        return False


def set_up(*requirements: str) -> None:
    """Install once, and again only when a list of requirements changes."""
    if not is_whole():
        venv.create(ENVIRONMENT, clear=True, with_pip=True)
    for name in requirements:
        wanted, installed = (ROOT / name).read_bytes(), ENVIRONMENT / name
        if not installed.exists() or installed.read_bytes() != wanted:
            print(f"Installing {name}; this takes a few minutes, once.", flush=True)
            run("python", "-m", "pip", "install", "--quiet", "--requirement", name)
            installed.write_bytes(wanted)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Logit Lab needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        set_up("requirements.txt", "requirements-dev.txt")
        for check in CHECKS:
            run(*check.split())
        run("pytest", *arguments[1:])
    else:
        set_up("requirements.txt")
        run("python", "-m", "logit_lab", "app", *arguments)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
