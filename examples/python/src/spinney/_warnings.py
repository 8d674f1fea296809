"""The library's warnings, as Python's."""

import inspect
import warnings
from collections.abc import Iterable


class SpinneyWarning(UserWarning):
    """A result may not be what was meant. The message names the cause and the remedy."""


def warn(messages: Iterable[str]) -> None:
    """Issues each message from the first line outside this package."""
    for message in messages:
        frame, level = inspect.currentframe(), 1
        while frame is not None and frame.f_globals.get("__package__") == __package__:
            frame, level = frame.f_back, level + 1
        warnings.warn(message, SpinneyWarning, stacklevel=level)
