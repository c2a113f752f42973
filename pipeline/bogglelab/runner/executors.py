"""What runs a job's tasks: this process, or worker processes beside it."""

import gc
import logging
import math
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from multiprocessing import resource_tracker
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, Protocol

import psutil
from joblib.externals import loky

from bogglelab.messages import counted
from bogglelab.runner.run_options import RunOptions
from bogglelab.runner.tasks import ProgressUpdate, Report, Task

log = logging.getLogger(__name__)

_WATCH_SECONDS = 0.2
# Each worker has one core, so the libraries' own thread pools would only slow its start.
_WORKER_VARIABLES = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


class WorkerLostError(Exception):
    """A worker died, by no fault of its task as far as we know."""


class Attempt(NamedTuple):
    """A task that has ended, with its error if it failed."""

    task: Task
    error: BaseException | None


class Executor(Protocol):
    """Runs tasks somewhere, and hands them back as they end."""

    @property
    def workers(self) -> int: ...

    @property
    def capacity(self) -> int:
        """How many tasks to have under way."""

    def submit(self, task: Task) -> None: ...

    def next_finished(self, timeout: float) -> Attempt | None: ...

    def close(self) -> None:
        """Abandon whatever is under way."""


class InProcessExecutor:
    """This process as the one worker, which is the quickest to start."""

    workers = capacity = 1

    def __init__(self, report: Report) -> None:
        self._report = report
        self._tasks: list[Task] = []
        self._latest: Task | None = None

    def __str__(self) -> str:
        return "1 worker"

    def submit(self, task: Task) -> None:
        self._tasks.append(task)

    def next_finished(self, timeout: float) -> Attempt | None:
        if not self._tasks:
            time.sleep(timeout)
            return None
        task = self._latest = self._tasks.pop()
        try:
            task.run(self._report)
        except Exception as error:
            return Attempt(task, error)
        return Attempt(task, None)

    def close(self) -> None:
        if self._latest is not None:
            self._latest.release()


class ProcessExecutor:
    """joblib's worker processes, which need no `__main__` guard and can be stopped at once."""

    def __init__(self, workers: int, report: Report) -> None:
        self.capacity = 2 * workers - 1  # so that workers seldom wait for the parent
        self.workers, self._report = workers, report
        self._finished: SimpleQueue[tuple[Task, Future[None]]] = SimpleQueue()
        self._said: set[str] = set()
        self._compiling: list[Future[None]] | None = None
        self._waiting: list[Task] = []
        self._start()

    def __str__(self) -> str:
        return counted(self.workers, "worker")

    def submit(self, task: Task) -> None:
        if self._compiling is None:
            jobs = task.compiling_jobs() if self.workers > 1 else []
            self._compiling = [self._call(job) for job in jobs]
        self._waiting.append(task)
        self._hand_out()

    def next_finished(self, timeout: float) -> Attempt | None:
        if self._waiting:
            wait(self._compiling or [], timeout)
            self._hand_out()
            timeout = 0
        try:
            task, future = self._finished.get(timeout=timeout)
        except Empty:
            return None
        finally:
            self._pass_on_messages()
        error = future.exception()
        return Attempt(task, WorkerLostError() if isinstance(error, BrokenExecutor) else error)

    def close(self) -> None:
        with _interrupts_held():
            self._pool.shutdown(kill_workers=True)

    def _hand_out(self) -> None:
        """Start the waiting tasks once all is compiled, or each worker would compile it again."""
        while self._waiting and all(job.done() for job in self._compiling or []):
            task = self._waiting.pop(0)
            future = self._call(partial(_run_in_worker, task))
            future.add_done_callback(lambda done, task=task: self._finished.put((task, done)))

    def _call(self, job: Callable[[], None]) -> Any:
        try:
            with _interrupts_held():
                return self._pool.submit(job)
        except BrokenExecutor:  # one death takes the whole pool with it
            self.close()
            self._start()
            return self._call(job)

    def _start(self) -> None:
        with _interrupts_held():
            if os.name == "posix":  # starting it later would undo the workers' block on SIGINT
                resource_tracker.ensure_running()
            self._messages = loky.backend.get_context().SimpleQueue()
            self._pool = loky.ProcessPoolExecutor(
                self.workers,
                initializer=_start_worker,
                initargs=(os.getpid(), self._messages),
                env=_WORKER_VARIABLES,
            )

    def _pass_on_messages(self) -> None:
        while not self._messages.empty():
            match self._messages.get():
                case ProgressUpdate() as update:
                    self._report(update)
                case (level, note) if note not in self._said:  # every worker has the same to say
                    self._said.add(note)
                    log.log(level, "%s", note)


def start_executor(options: RunOptions, most_tasks: float, report: Report) -> Executor:
    """Start this machine's workers, but no more of them than there can be tasks."""
    if multiprocessing.current_process().daemon:  # a worker of a Pool, which may start no process
        return InProcessExecutor(report)
    workers = int(min(options.worker_count, most_tasks))
    # Only another process can be stopped at a time limit whatever it is doing.
    if workers == 1 and not options.has_time_limit:
        return InProcessExecutor(report)
    return ProcessExecutor(workers, report)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Put off Ctrl-C until the block ends. Workers that start in it never receive it."""
    held: list[int] = []
    try:
        with ExitStack() as undo:
            if threading.current_thread() is threading.main_thread():
                for number in (signal.SIGINT, signal.SIGTERM):
                    if callable(handler := signal.getsignal(number)):
                        undo.callback(signal.signal, number, handler)
                        signal.signal(number, lambda number, _: held.append(number))
            if hasattr(signal, "pthread_sigmask"):
                mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
                undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
            yield
    finally:
        if held:
            signal.raise_signal(held[0])


class _ParentHandler(logging.Handler):
    """Sends a worker's notes to its parent, on the queue that also takes its progress."""

    messages: Any = None

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.put((record.levelno, record.getMessage()))


def _start_worker(parent: int, messages: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(100_000)  # or it would walk Numba's modules again and again as they load
    # A long word list grows a worker by more than joblib takes for a leak, and restarts it for.
    loky.process_executor._MAX_MEMORY_LEAK_SIZE = math.inf
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()
    _ParentHandler.messages = messages
    logger = logging.getLogger("bogglelab")
    logger.setLevel(logging.INFO)
    logger.addHandler(_ParentHandler())


def _run_in_worker(task: Task) -> None:
    task.run(_ParentHandler.messages.put)


def _die_with(parent: int) -> None:
    """End this worker with its parent. joblib's would outlive a killed one by minutes."""
    if sys.platform == "win32":  # where an orphan keeps its parent's id
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
    else:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
    os._exit(1)
