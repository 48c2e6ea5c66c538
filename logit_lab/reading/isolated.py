"""Running a reader in a process of its own, where a crash in its library ends nothing else."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable

from logit_lab.reading.request import Request
from logit_lab.reading.table import Table

Reader = Callable[[bytes, Request], Table]

# Many times what a sound file takes. A damaged one can send a library round in circles.
_SECONDS, _BYTES_A_SECOND = 60, 50_000


def isolated(read: Reader, kind: str, data: bytes, request: Request) -> Table:
    """What `read` gives or raises. If it crashes or hangs, the file is refused as damaged.

    The file passes as plain bytes: only our own objects are pickled.
    """
    with request.opening(kind, subprocess.SubprocessError):
        answer = subprocess.run(
            [sys.executable, "-P", "-c", f"import {__name__} as child; child.serve()"],
            input=pickle.dumps((read, data, request)),
            capture_output=True,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            timeout=_SECONDS + len(data) / _BYTES_A_SECOND,
            check=True,
        )
    if isinstance(result := pickle.loads(answer.stdout), Exception):
        raise result
    return result


def serve() -> None:
    """The child's side of `isolated`."""
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)  # whatever a library prints stays out of the answer
        read, data, request = pickle.load(sys.stdin.buffer)
        try:
            answer.write(pickle.dumps(read(data, request)))
        except Exception as error:
            answer.write(pickle.dumps(error))
