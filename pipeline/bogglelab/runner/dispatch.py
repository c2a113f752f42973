"""Keeping an executor busy until the shards are done, time is up, or a fault will not go away."""

import errno
import math
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator

from bogglelab.errors import RunError
from bogglelab.runner.executors import Executor, Outcome, WorkerLostError
from bogglelab.runner.shard import Task
from bogglelab.store.shards import Shard

MAX_ATTEMPTS = 5
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

_POLL_SECONDS = 0.25
_GRACE_SECONDS = 5  # for shards that are under way at the time limit


class OutOfTimeError(Exception):
    pass


class Deadline:
    def __init__(self, seconds: float | None) -> None:
        self._moment = math.inf if seconds is None else time.monotonic() + seconds

    @property
    def has_passed(self) -> bool:
        return time.monotonic() >= self._moment

    def enforce(self) -> None:
        if time.monotonic() >= self._moment + _GRACE_SECONDS:
            raise OutOfTimeError


def dispatch(
    executor: Executor, tasks: Iterable[Task], deadline: Deadline, note: Callable[[str], None]
) -> Iterator[Shard | None]:
    """Yield each shard as it is committed, and None now and then while none is."""
    fresh, retries = iter(tasks), deque[Task]()
    failures = Counter[Shard]()
    under_way, has_begun = 0, False
    while True:
        # However short the time limit, each start gets something done.
        while under_way < executor.capacity and not (has_begun and deadline.has_passed):
            task = retries.popleft() if retries else next(fresh, None)
            if task is None:
                break
            executor.submit(task)
            under_way += 1
        has_begun = True
        if not under_way:
            return
        outcome = executor.next_outcome(_POLL_SECONDS)
        if outcome is None:
            deadline.enforce()
            yield None
            continue
        under_way -= 1
        if outcome.error is None:
            yield outcome.task.shard
        else:
            failures[outcome.task.shard] += 1
            note(_reason_to_retry(outcome, failures[outcome.task.shard]))
            retries.append(outcome.task)


def _reason_to_retry(outcome: Outcome, failures: int) -> str:
    """Raises if there is none."""
    task, error = outcome
    assert error is not None
    if isinstance(error, WorkerLostError):
        if failures < MAX_ATTEMPTS:
            return "A worker died. Its work will be done again."
        raise RunError(
            f"Workers died {failures} times on shard {task.shard.stem}. "
            "If memory is short, use fewer --workers."
        )
    if isinstance(error, OSError) and error.errno not in DISK_FULL and failures < MAX_ATTEMPTS:
        return f"A shard will be done again, after this: {error}"
    raise error
