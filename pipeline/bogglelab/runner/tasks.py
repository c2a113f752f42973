"""What the runner asks of a task, whether it is a run's shards or a proof's classes."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from bogglelab.errors import RunError
from bogglelab.store.heartbeats import heartbeat_name
from bogglelab.store.storage import Storage


class ProgressUpdate(NamedTuple):
    """How much of a task is done so far, in its job's own unit."""

    task: str  # its name
    done: int
    moment: float  # by `time.monotonic`


Report = Callable[[ProgressUpdate], None]


class Task(Protocol):
    """Work that any process can do, and that is safe to do twice. It stores its own results."""

    @property
    def name(self) -> str:
        """What a message calls it. No other task of its job has the same."""

    def run(self, report: Report) -> None: ...

    def compiling_jobs(self) -> list[Callable[[], None]]:
        """Return any compiling that several workers can share before the first task."""

    def release(self) -> None:
        """Free what this thread has kept for later tasks."""


class UnseenRunError(RunError):
    """A worker cannot see the folder of the run that it was asked to work on."""


def require_owner(storage: Storage, owner: str) -> None:
    """Refuse to write unless the folder has the heartbeat of the process that asked.

    That keeps rows off the wrong disk, and a forgotten task out of a run that has started over.
    """
    if not storage.exists(heartbeat_name(owner)):
        raise UnseenRunError(
            f"A worker cannot see the run in {storage.location}. Every worker needs that folder, "
            "on a shared disk or in S3, and it must stay in place during the run."
        )


def no_report(_update: ProgressUpdate) -> None:
    """Do nothing. It is the `Report` of a task that nobody watches."""
