"""What the client raises, and how it passes on the server's notes."""

import inspect
import warnings


class WsdwebError(Exception):
    """Anything that kept the server from doing what was asked."""


class Refused(WsdwebError):
    """The server said no. The message is its own, and `status` is the HTTP status."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class JobFailed(WsdwebError):
    """An import, a run or a release failed or was cancelled."""


class Unreachable(WsdwebError):
    """No whole reply came."""


class ServerNote(UserWarning):
    """Something to check of work that was done, such as rows that matched no instance."""


def note(message: str) -> None:
    """Warn, naming the caller's own line and not one of this package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, ServerNote, stacklevel=level)
