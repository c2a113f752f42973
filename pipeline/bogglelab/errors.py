"""The failures that users are told about in one message, with no traceback."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple


class InputError(ValueError):
    """Bad input. The message says what was found, where, and what to do."""


class RunError(RuntimeError):
    """The input was fine, but the work failed: a full disk, a damaged file, a lost cluster."""


@contextmanager
def error_context(subject: str) -> Iterator[None]:
    """Put `subject`, such as a file or a key, before the message of any InputError inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}" if subject else str(error)) from None


class Ending(NamedTuple):
    """What went wrong for a command that still has an answer worth giving.

    The command line prints the answer first, and then fails. Python returns the answer after
    Ctrl-C, and raises if it could not be saved.
    """

    interrupt: KeyboardInterrupt | None = None
    write_error: RunError | None = None

    @classmethod
    def after_saving(
        cls, save: Callable[[], None], interrupt: KeyboardInterrupt | None
    ) -> "Ending":
        """Call `save`, and keep any failure for later."""
        try:
            save()
        except RunError as error:
            return cls(interrupt, error)
        return cls(interrupt)

    def raise_write_error(self) -> None:
        if self.write_error:
            raise self.write_error

    def raise_any(self) -> None:
        self.raise_write_error()
        if self.interrupt:
            raise self.interrupt
