"""Turning every failure into a message. No traceback reaches a visitor."""

import logging

from logit_lab.findings import InputError


def as_input_error(error: Exception) -> InputError:
    """Any failure as an error that is fit to show. Unexpected ones are logged."""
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
