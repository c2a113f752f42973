"""Who calls the shard function: this process, or worker processes beside it."""

import gc
import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, Protocol

from joblib.externals import loky

from bogglelab.runner.shard import Task, release_tools, run_shard

log = logging.getLogger(__name__)

_WATCH_SECONDS = 0.2
# Each worker has one core, so the libraries' own thread pools would only slow its start.
_WORKER_VARIABLES = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


class WorkerLostError(Exception):
    """A worker died, by no fault of its shard as far as we know."""


class Outcome(NamedTuple):
    task: Task
    error: BaseException | None


class Executor(Protocol):
    @property
    def capacity(self) -> int:
        """How many tasks to have under way."""

    def submit(self, task: Task) -> None: ...

    def next_outcome(self, timeout: float) -> Outcome | None: ...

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

    def next_outcome(self, timeout: float) -> Outcome:
        task = self._tasks.pop()
        try:
            run_shard(task, self._pause)
        except Exception as error:
            return Outcome(task, error)
        return Outcome(task, None)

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

    def next_outcome(self, timeout: float) -> Outcome | None:
        self._pass_on_notes()
        try:
            task, future = self._finished.get(timeout=timeout)
        except Empty:
            return None
        error = future.exception()
        return Outcome(task, WorkerLostError() if isinstance(error, BrokenExecutor) else error)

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
