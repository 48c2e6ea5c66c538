"""Turning every failure into a message. No traceback reaches a visitor."""

import logging
from collections.abc import Callable
from typing import Any

from logit_lab.findings import InputError
from pages.ui.state import work


def explained(error: Exception) -> InputError:
    if isinstance(error, InputError):
        # Its traceback would keep the refused file in memory.
        return InputError(str(error), error.fix)
    if isinstance(error, MemoryError):
        return InputError("The server ran out of memory. Use fewer rows or columns.")
    logging.getLogger("logit_lab").error("Unexpected failure", exc_info=error)
    return InputError(
        "Something went wrong inside Logit Lab; it is not your doing. Your data and settings are "
        "kept, and the server's log has the details."
    )


def guarded(action: Callable[..., object]) -> Callable[..., None]:
    """A widget's callback, whose failure the page then shows."""

    def run(*arguments: Any) -> None:
        try:
            action(*arguments)
        except Exception as error:
            work().error = explained(error)

    return run
