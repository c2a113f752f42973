"""Keeps an executor busy until the tasks are done, time is up, or a fault will not go away."""

import errno
import math
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar, cast

from bogglelab.errors import RunError
from bogglelab.messages import duration
from bogglelab.parallel import Deadline
from bogglelab.runner.executors import Attempt, Executor, WorkerLostError
from bogglelab.runner.tasks import Task
from bogglelab.store.storage import OutageError, T

SomeTask = TypeVar("SomeTask", bound=Task)

MAX_ATTEMPTS = 5
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

_POLL_SECONDS = 0.1
GRACE_SECONDS = 3  # for tasks that are under way at the time limit
_LONGEST_OUTAGE_SECONDS = 3600
_LONGEST_PAUSE_SECONDS = 15  # between tries during an outage


class OutOfTimeError(RunError):
    """The run's time limit passed with work left."""

    def __str__(self) -> str:
        return "The time limit has passed."


def enforce_deadline(deadline: Deadline, grace: float = GRACE_SECONDS) -> None:
    """Raise OutOfTimeError once the time limit, and the grace after it, have passed."""
    if deadline.seconds_left <= -grace:
        raise OutOfTimeError


class Outages:
    """Waits for storage that has stopped answering, and says when it went and came back."""

    def __init__(self, deadline: Deadline, note: Callable[[str], None]) -> None:
        self._deadline, self._note = deadline, note
        self._began: float | None = None
        self._next_try = -math.inf

    @property
    def may_try(self) -> bool:
        return time.monotonic() >= self._next_try

    def failed(self, error: OutageError) -> None:
        now = time.monotonic()
        if self._began is None:
            self._began = now
            patience = duration(_LONGEST_OUTAGE_SECONDS)
            self._note(f"{error.args[0]}. Waiting out the outage, for up to {patience}.")
        if now - self._began > _LONGEST_OUTAGE_SECONDS:
            raise RunError(
                f"{error.args[0]}, and has not answered for {duration(now - self._began)}. "
                "What is finished is safe: run the same command again once it is back."
            ) from error
        self._next_try = now + min((now - self._began) / 4 + _POLL_SECONDS, _LONGEST_PAUSE_SECONDS)

    def succeeded(self) -> None:
        if self._began is not None:
            self._note(f"The outage is over, after {duration(time.monotonic() - self._began)}.")
        self._began, self._next_try = None, -math.inf

    def wait_out(self, work: Callable[[], T]) -> T:
        """Call `work`, which must be safe to repeat, until it meets no outage."""
        while True:
            if self._began is not None and self._deadline.has_passed:
                raise OutOfTimeError
            if not self.may_try:
                time.sleep(_POLL_SECONDS / 2)
                continue
            try:
                result = work()
            except OutageError as error:
                self.failed(error)
            else:
                self.succeeded()
                return result


def dispatch(
    executor: Executor,
    tasks: Iterable[SomeTask],
    deadline: Deadline,
    outages: Outages,
    note: Callable[[str], None],
    first_grace: float,
) -> Iterator[SomeTask | None]:
    """Yield each task as it ends well, and None now and then while none does.

    `first_grace` is how long past the time limit to wait, if no task has ended yet.
    """
    fresh, retries = iter(tasks), deque[SomeTask]()
    failures, grace = Counter[str](), first_grace
    under_way, is_open = 0, True  # however short the time limit, the first tasks are tried
    while True:
        while is_open and outages.may_try and under_way < executor.capacity:
            task = retries.popleft() if retries else next(fresh, None)
            if task is None:
                break
            executor.submit(task)
            under_way += 1
        is_open = not deadline.has_passed
        if not under_way and not (retries and is_open):
            return
        attempt = executor.next_finished(_POLL_SECONDS)
        if attempt is None:
            enforce_deadline(deadline, grace)
            yield None
            continue
        under_way -= 1
        task, error = cast(SomeTask, attempt.task), attempt.error
        if error is None:
            outages.succeeded()
            grace = GRACE_SECONDS
            yield task
            continue
        if isinstance(error, OutageError):
            outages.failed(error)
        else:
            failures[task.name] += 1
            note(_reason_to_retry(attempt, failures[task.name]))
        retries.append(task)


def _reason_to_retry(attempt: Attempt, failures: int) -> str:
    """Say why a failed task is tried again, or raise its error if it is not."""
    task, error = attempt
    assert error is not None
    if isinstance(error, WorkerLostError):
        if failures < MAX_ATTEMPTS:
            return "A worker died. Its work will be done again."
        raise RunError(
            f"Workers died {failures} times on {task.name}. "
            "If memory is short, use fewer --workers."
        )
    if isinstance(error, OSError) and error.errno not in DISK_FULL and failures < MAX_ATTEMPTS:
        return f"Some work will be done again, after this: {error}"
    raise error
