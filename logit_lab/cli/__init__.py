"""The `logit-lab` command. Each subcommand imports what it needs, so that all start quickly."""

import gc
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module

from logit_lab import folders
from logit_lab.findings import InputError

BAD_INPUT = 2


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit status."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments[:1] == ["app"]:
        return _run_app(arguments[1:])
    from threadpoolctl import threadpool_limits

    from logit_lab.cli.arguments import parser
    from logit_lab.memory import keep_freed_memory

    keep_freed_memory()
    gc.set_threshold(100_000)  # the collector would walk a wide table's columns again and again
    options = parser().parse_args(arguments)
    try:
        module = "commands" if options.command in ("fit", "predict") else "validation"
        module = "embedding" if options.command == "download" else module
        with threadpool_limits(1):  # the cores are shared out by `map_threads`
            getattr(import_module(f"logit_lab.cli.{module}"), options.command)(options)
    except InputError as error:
        return _refuse(str(error))
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        return _refuse(f"Cannot use “{error.filename}”: {error.strerror}.")
    except MemoryError:
        return _refuse("This computer ran out of memory. Use fewer rows or columns.")
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if os.environ.get("LOGIT_LAB_TRACEBACK"):
            raise
        print(f"logit-lab: failed on a fault of its own ({error!r}).", file=sys.stderr)
        return 1
    return 0


def _refuse(message: str) -> int:
    print(f"logit-lab: {message}", file=sys.stderr)
    return BAD_INPUT


def _run_app(flags: list[str]) -> int:
    """Streamlit's own command, on this computer alone unless a later flag says otherwise."""
    script = str(folders.APP / "streamlit_app.py")
    command = [sys.executable, "-m", "streamlit", "run", script, "--server.address", "127.0.0.1"]
    addresses = re.findall(r"--server\.address[= ](\S*)", " ".join([*command, *flags]))
    if addresses[-1] in ("127.0.0.1", "localhost", "::1"):
        # One's own work is kept until the app closes.
        os.environ.setdefault("LOGIT_LAB_IDLE_MINUTES", "inf")
        os.environ.setdefault("LOGIT_LAB_MEMORY_MB", "inf")
    if os.name == "posix":
        os.execv(sys.executable, [*command, *flags])
    import subprocess

    return subprocess.call([*command, *flags])
