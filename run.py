"""Set up Logit Lab in `.venv`, then open the app (`python run.py`) or test it (`run.py test`)."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

# Before any annotation, and in a file that Python 3.6 can parse, so that an old one gets this far.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        f"Logit Lab needs Python 3.11 or later, and this is {sys.version.split()[0]}. "
        "Install a newer one from python.org, then run this again in a new window."
    )

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
CHECKS = ("ruff check", "ruff format --check", "mypy", "lint-imports --no-cache")
PIP_INSTALL = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check")
INSTALL_FAILED = """
Logit Lab could not install the libraries that it needs; the lines above say why.
Check that this computer is online and has 2 GB free, then run this again.
If a library has no version for this Python, install Python 3.13 and run this with that."""


def run(program: str, *arguments: str) -> int:
    """Run one of the environment's programs, and give its exit status."""
    return subprocess.call([PROGRAMS / program, *arguments], cwd=ROOT)


def is_whole() -> bool:
    """Whether the environment runs pip. One that was interrupted, or lost its Python, does not."""
    try:
        check = [str(PROGRAMS / "python"), "-c", "import pip.__main__"]
        return (ENVIRONMENT / "pyvenv.cfg").exists() and not subprocess.run(
            check, capture_output=True
        ).returncode
    except OSError:
        return False


def create_environment() -> None:
    """Make an empty environment, in place of any broken one."""
    try:
        venv.create(ENVIRONMENT, clear=True, with_pip=True)
    except OSError as error:
        sys.exit(
            f"Logit Lab cannot write in {ROOT} ({error.strerror}). "
            "Move that folder to one of your own, such as Documents, then run this again."
        )
    except subprocess.CalledProcessError:
        sys.exit(
            "This Python cannot set up pip. On Debian or Ubuntu, install the package "
            "python3-venv; elsewhere, install Python from python.org. Then run this again."
        )


def set_up(*requirements: str) -> None:
    """Install once, and again only when a list of requirements changes."""
    if not all((ROOT / name).exists() for name in requirements):
        sys.exit(
            "run.py needs the rest of its folder. Unpack the whole download, and run it there."
        )
    is_new = not is_whole()
    if is_new:
        create_environment()
    for name in requirements:
        wanted, installed = (ROOT / name).read_bytes(), ENVIRONMENT / name
        if not installed.exists() or installed.read_bytes() != wanted:
            print(
                f"Installing the libraries in {name}. This takes a few minutes, once.", flush=True
            )
            if run("python", *PIP_INSTALL, "--requirement", name):
                if is_new:
                    # The next try may be with another Python.
                    shutil.rmtree(ENVIRONMENT, ignore_errors=True)
                sys.exit(INSTALL_FAILED)
            installed.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    """Test or open the app, and give the exit status."""
    if arguments[:1] == ["test"]:
        set_up("requirements.txt", "requirements-dev.txt")
        for check in CHECKS:
            status = run(*check.split())
            if status:
                return status
        return run("pytest", *arguments[1:])
    set_up("requirements.txt")
    print(
        "Starting Logit Lab. If your browser does not open, go to the address below.\n"
        "Keep this window open while you work. To stop, save your project and press Ctrl+C here.",
        flush=True,
    )
    return run("python", "-m", "logit_lab", "app", *arguments)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
