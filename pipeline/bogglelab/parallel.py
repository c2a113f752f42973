"""Threads, time limits and Ctrl-C, for all work but a run's, which uses processes.

Threads suffice here because the kernels, NumPy and Arrow release Python's lock.
"""

import itertools
import math
import os
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from bogglelab.errors import error_context
from bogglelab.progress import Progress, ProgressDisplay
from bogglelab.values import duration_seconds, whole_number

MAX_WORKERS = 1024
_POLL_SECONDS = 0.05

Item = TypeVar("Item")
Result = TypeVar("Result")


def usable_cores() -> int:
    """Count the cores that CPU affinity, container quotas and a Slurm allocation allow."""
    import joblib  # slow to import, and many commands need no count

    cores: int = joblib.cpu_count()
    allotted = os.environ.get("SLURM_CPUS_PER_TASK", "")
    if allotted.isdecimal() and int(allotted):
        return min(cores, int(allotted))
    return cores


def worker_count(workers: object) -> int:
    """Check a user's number of workers. None means one for each usable core."""
    if workers is None:
        return usable_cores()
    with error_context("workers"):
        return whole_number(workers, 1, MAX_WORKERS)


def time_limit_seconds(time_limit: object) -> float:
    """Check a user's time limit. None means no limit, which is infinity."""
    if time_limit is None:
        return math.inf
    with error_context("time limit"):
        return duration_seconds(time_limit)


class Deadline:
    """The moment that is a given number of seconds after its creation."""

    def __init__(self, seconds: float = math.inf) -> None:
        self._moment = time.monotonic() + seconds

    @property
    def seconds_left(self) -> float:
        """The time until the deadline, which is negative once it has passed."""
        return self._moment - time.monotonic()

    @property
    def has_passed(self) -> bool:
        return self.seconds_left <= 0


class _StoppedError(Exception):
    """Unwinds a task that is no longer wanted."""


class ThreadPool:
    """Runs tasks on threads inside a `with pool.running():` block, which may be entered again.

    With `keep_partial`, the deadline and Ctrl-C end the block early and raise nothing, so that the
    caller can return what it has. `interrupt` and `is_cut_short` then say what happened.
    """

    def __init__(
        self, workers: object = None, time_limit: object = None, *, keep_partial: bool = False
    ) -> None:
        self.workers, self.time_limit = worker_count(workers), time_limit_seconds(time_limit)
        self.deadline = Deadline()
        self.interrupt: KeyboardInterrupt | None = None
        self.is_cut_short = False
        self._keep_partial = keep_partial
        # Each thread holds the stop signal of its own block. Ctrl-C can leave a thread that was
        # just starting unjoined, and it must still see the signal after the block has ended.
        self._thread_state = threading.local()

    @contextmanager
    def running(self, progress: Callable[[], Progress | None] | None = None) -> Iterator[None]:
        """Start the threads, and stop them at the end. `progress` is polled while they work."""
        stopping = threading.Event()
        self._threads = ThreadPoolExecutor(
            self.workers, initializer=self._start_thread, initargs=(stopping,)
        )
        self._progress, self._display = progress, ProgressDisplay()
        try:
            yield
        except (KeyboardInterrupt, _StoppedError) as reason:
            if not self._keep_partial:
                raise
            self.is_cut_short = True
            if isinstance(reason, KeyboardInterrupt):
                self.interrupt = reason
        finally:
            stopping.set()
            self._display.close()
            self._threads.shutdown(cancel_futures=True)

    def start_clock(self) -> None:
        """Start the time limit. Call it after a first result, so that compiling does not count."""
        self.deadline = Deadline(self.time_limit)

    def pause(self) -> None:
        """Raise if the work is no longer wanted. Tasks call this between kernels."""
        stopping = getattr(self._thread_state, "stopping", None)
        if (stopping and stopping.is_set()) or self.deadline.has_passed:
            raise _StoppedError

    def call(self, function: Callable[[], Result]) -> Result:
        """Run one task on a thread, which leaves this one free to receive Ctrl-C."""
        return self._result_of(self._threads.submit(function))

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Yield a result for each item, in the order of the items, which may be endless."""
        futures = (self._threads.submit(function, item) for item in items)
        under_way = deque(islice(futures, 2 * self.workers))
        try:
            while under_way:
                yield self._result_of(under_way.popleft())
                under_way.extend(islice(futures, 1))
        finally:
            for future in under_way:
                future.cancel()

    def stream(self, generate: Callable[[int], Iterable[Result]]) -> Iterator[Result | None]:
        """Run `generate(0)`, `generate(1)` and so on without end, and yield results as they come.

        None is yielded after a moment without one, so that the caller can watch the clock.
        """
        numbers, results = itertools.count(), queue.SimpleQueue[Result]()

        def work() -> None:
            for number in numbers:
                for result in generate(number):
                    self.pause()
                    results.put(result)

        futures = [self._threads.submit(work) for _ in range(self.workers)]
        while True:
            self._show_progress()
            for future in futures:
                if future.done():
                    future.result()  # `work` ends only by raising
            try:
                result = results.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                result = None
            yield result

    def _start_thread(self, stopping: threading.Event) -> None:
        self._thread_state.stopping = stopping

    def _result_of(self, future: Future[Result]) -> Result:
        while True:
            self._show_progress()
            if wait([future], timeout=_POLL_SECONDS).done:
                return future.result()

    def _show_progress(self) -> None:
        if self._progress and self._display.is_due and (progress := self._progress()):
            self._display.show(progress)
