"""Who calls the shard function, and the loop that keeps them busy and retries what fails."""

import errno
import gc
import logging
import math
import os
import signal
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, Protocol

from joblib.externals import loky

from bogglelab.errors import RunError
from bogglelab.runner.shard import Task, release_tools, run_shard
from bogglelab.store.shards import Shard

log = logging.getLogger(__name__)

_WATCH_SECONDS = 0.2
# Each worker has one core, so the libraries' own thread pools would only slow its start.
_WORKER_VARIABLES = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")

MAX_ATTEMPTS = 5
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

_POLL_SECONDS = 0.25
_GRACE_SECONDS = 5  # for shards that are under way at the time limit


class WorkerLostError(Exception):
    """A worker died, by no fault of its shard as far as we know."""


class Attempt(NamedTuple):
    task: Task
    error: BaseException | None


class Executor(Protocol):
    @property
    def capacity(self) -> int:
        """How many tasks to have under way."""

    def submit(self, task: Task) -> None: ...

    def next_finished(self, timeout: float) -> Attempt | None: ...

    def close(self) -> None:
        """Abandon whatever is under way."""


class InProcess:
    """Starts soonest, and is all that one core can use."""

    capacity = 1

    def __init__(self, pause: Callable[[], None]) -> None:
        self._pause = pause
        self._tasks: list[Task] = []

    def __str__(self) -> str:
        return "1 worker"

    def submit(self, task: Task) -> None:
        self._tasks.append(task)

    def next_finished(self, timeout: float) -> Attempt:
        task = self._tasks.pop()
        try:
            run_shard(task, self._pause)
        except Exception as error:
            return Attempt(task, error)
        return Attempt(task, None)

    def close(self) -> None:
        release_tools()


class Processes:
    """joblib's worker processes, which need no `__main__` guard."""

    def __init__(self, workers: int) -> None:
        self.capacity = 2 * workers  # so that no worker waits for the parent
        self._workers = workers
        self._finished: SimpleQueue[tuple[Task, Future[None]]] = SimpleQueue()
        self._said: set[str] = set()
        self._start()

    def __str__(self) -> str:
        return f"{self._workers} workers"

    def submit(self, task: Task) -> None:
        try:
            with _interrupts_blocked():
                future = self._pool.submit(run_shard, task)
        except BrokenExecutor:  # one death takes the whole pool with it
            self.close()
            self._start()
            self.submit(task)
        else:
            future.add_done_callback(lambda done: self._finished.put((task, done)))

    def next_finished(self, timeout: float) -> Attempt | None:
        self._pass_on_notes()
        try:
            task, future = self._finished.get(timeout=timeout)
        except Empty:
            return None
        error = future.exception()
        return Attempt(task, WorkerLostError() if isinstance(error, BrokenExecutor) else error)

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)

    def _start(self) -> None:
        self._notes = loky.backend.get_context().SimpleQueue()
        self._pool = loky.ProcessPoolExecutor(
            self._workers,
            initializer=_start_worker,
            initargs=(os.getpid(), self._notes),
            env=_WORKER_VARIABLES,
        )

    def _pass_on_notes(self) -> None:
        """Once each, since every worker has the same to say."""
        while not self._notes.empty():
            level, note = self._notes.get()
            if note not in self._said:
                self._said.add(note)
                log.log(level, "%s", note)


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """Workers started here inherit the block, so Ctrl-C is the parent's alone to act on."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class _NotesToParent(logging.Handler):
    def __init__(self, notes: Any) -> None:
        super().__init__()
        self._notes = notes

    def emit(self, record: logging.LogRecord) -> None:
        self._notes.put((record.levelno, record.getMessage()))


def _start_worker(parent: int, notes: Any) -> None:
    gc.set_threshold(100_000)  # or it would walk Numba's modules again and again as they load
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()
    logger = logging.getLogger("bogglelab")
    logger.setLevel(logging.INFO)
    logger.addHandler(_NotesToParent(notes))


def _die_with(parent: int) -> None:
    """Left alone, joblib's workers outlive a killed parent by minutes."""
    while os.getppid() == parent:
        time.sleep(_WATCH_SECONDS)
    os._exit(1)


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
        attempt = executor.next_finished(_POLL_SECONDS)
        if attempt is None:
            deadline.enforce()
            yield None
            continue
        under_way -= 1
        if attempt.error is None:
            yield attempt.task.shard
        else:
            failures[attempt.task.shard] += 1
            note(_reason_to_retry(attempt, failures[attempt.task.shard]))
            retries.append(attempt.task)


def _reason_to_retry(attempt: Attempt, failures: int) -> str:
    """Raises if there is none."""
    task, error = attempt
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
