"""Tasks on every core, whose results come in order until the time is up or Ctrl-C is pressed."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Self, TypeVar

from bogglelab.errors import InputError, error_context
from bogglelab.messages import duration
from bogglelab.parallel import MAX_WORKERS, usable_cores
from bogglelab.values import duration_seconds, number, whole_number

log = logging.getLogger(__name__)

Task = TypeVar("Task")
Result = TypeVar("Result")

_FIRST_NOTE_SECONDS, _MOST_SECONDS_BETWEEN_NOTES = 2.0, 30.0


class _StoppedError(Exception):
    pass


class Work:
    """Use it as `with work:`. The time limit and Ctrl-C end that block early, and raise nothing."""

    def __init__(self, workers: object = None, time_limit: object = None) -> None:
        with error_context("workers"):
            self.workers = (
                usable_cores() if workers is None else whole_number(workers, 1, MAX_WORKERS)
            )
        with error_context("time limit"):
            self.time_limit = math.inf if time_limit is None else duration_seconds(time_limit)
        self.status: Callable[[], str] | None = None  # for notes of progress
        self.interrupt: KeyboardInterrupt | None = None
        self.is_cut_short = False
        self.deadline = math.inf
        self._started = time.monotonic()
        self._next_note = _FIRST_NOTE_SECONDS
        self._stop = threading.Event()

    def __enter__(self) -> Self:
        self._stop = threading.Event()
        self._threads = ThreadPoolExecutor(self.workers)
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> bool:
        self._stop.set()
        self._threads.shutdown(cancel_futures=True)
        if isinstance(error, KeyboardInterrupt):
            self.interrupt = error
        has_stopped = isinstance(error, KeyboardInterrupt | _StoppedError)
        self.is_cut_short |= has_stopped
        return has_stopped

    def start_clock(self) -> None:
        """Call it after a first result, so that compiling cannot use up the time."""
        self.deadline = time.monotonic() + self.time_limit

    def pause(self) -> None:
        """A task calls this between kernels. It raises if the task is no longer wanted."""
        if self._stop.is_set() or time.monotonic() > self.deadline:
            raise _StoppedError

    def map(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Results in the order of the tasks, which may be endless."""
        started = (self._threads.submit(function, task) for task in tasks)
        waiting: deque[Future[Result]] = deque(islice(started, 2 * self.workers))
        try:
            while waiting:
                self._note_progress()
                if wait([waiting[0]], timeout=0.1).done:
                    yield waiting.popleft().result()
                    waiting.extend(islice(started, 1))
        finally:
            for future in waiting:
                future.cancel()

    def _note_progress(self) -> None:
        elapsed = time.monotonic() - self._started
        if self.status and elapsed >= self._next_note:
            self._next_note = elapsed + min(1 + elapsed / 2, _MOST_SECONDS_BETWEEN_NOTES)
            log.info("%6s  %s", duration(elapsed), self.status())


def as_precision(value: object) -> float:
    """Read the half-width of an interval, as a share of its estimate: "2%" or 0.02."""
    text = str(value).strip().removeprefix("±")
    with error_context("precision"):
        share = float(number(text.removesuffix("%").strip())) / (100 if "%" in text else 1)
        if not 0.0001 <= share <= 1:
            raise InputError(f"{text} is out of range. Give 0.01% to 100%, as in 2% or 0.02.")
    return share
