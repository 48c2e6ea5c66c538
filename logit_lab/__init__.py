"""Logit Lab: from a data file to a checked, explained logistic regression."""

from typing import Any

__version__ = "0.2.1"
__all__ = ["LogitClassifier"]


def __getattr__(name: str) -> Any:
    # scikit-learn takes over a second to import, and only the estimator needs it.
    if name == "LogitClassifier":
        from logit_lab.estimator import LogitClassifier

        return LogitClassifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
