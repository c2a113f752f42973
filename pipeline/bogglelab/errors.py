"""The failures that users are told about in one message, with no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input. The message says what was found, where, and what to do."""


class RunError(RuntimeError):
    """The input was fine, but the work failed: a full disk, a damaged file, a lost cluster."""


@contextmanager
def error_context(subject: str) -> Iterator[None]:
    """Say which file, variant or key any InputError inside is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}" if subject else str(error)) from None
