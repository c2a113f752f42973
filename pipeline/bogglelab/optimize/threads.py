"""Climbs on several threads, handed over as if one thread had made them one after another."""

import queue
import threading
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import partial
from itertools import count

from bogglelab.explore.search.candidates import Candidates
from bogglelab.explore.search.goal import Goal
from bogglelab.explore.search.hillclimb import Climber

_POLL_SECONDS = 0.05


class _StoppedError(Exception):
    pass


class ClimbThreads:
    """Runs climbs on threads, which suffice because the kernels release Python's lock."""

    def __init__(self, goal: Goal, seed: int, workers: int) -> None:
        self._new_climber, self._workers = partial(Climber, goal, seed, self._pause), workers
        self._threads: list[threading.Thread] = []
        self._numbers, self._stopped = count(), threading.Event()
        self._reports = queue.SimpleQueue[tuple[int, Candidates | Exception | None]]()
        self._waiting: dict[int, deque[Candidates | None]] = defaultdict(deque)  # None ends a climb
        self._turn = 0

    def start(self) -> None:
        first = self._new_climber()
        first.prepare()  # on this thread, which Ctrl-C can interrupt
        for climber in [first, *[None] * (self._workers - 1)]:
            self._threads.append(threading.Thread(target=self._work, args=[climber]))
            self._threads[-1].start()

    def stop(self) -> None:
        """Abandon the steps under way, and wait for the threads to end."""
        self._stopped.set()
        for thread in self._threads:
            if thread.ident is not None:
                thread.join()

    def receive(self) -> Candidates | None:
        """The next step that any thread makes, or None after a moment without one."""
        try:
            number, report = self._reports.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            return None
        if isinstance(report, Exception):
            raise report
        self._waiting[number].append(report)
        return report

    def steps_in_turn(self) -> Iterator[Candidates]:
        """The steps received so far that no earlier climb's steps must still precede."""
        while self._waiting[self._turn]:
            step = self._waiting[self._turn].popleft()
            if step is None:
                del self._waiting[self._turn]
                self._turn += 1
            else:
                yield step

    def steps_out_of_turn(self) -> Iterator[Candidates]:
        for number in sorted(self._waiting):
            yield from (step for step in self._waiting.pop(number) if step is not None)

    def _pause(self) -> None:
        if self._stopped.is_set():
            raise _StoppedError

    def _work(self, climber: Climber | None) -> None:
        try:
            climber = climber or self._new_climber()
            for number in self._numbers:
                for step in climber.climb(number):
                    self._pause()
                    self._reports.put((number, step))
                self._reports.put((number, None))
        except Exception as error:
            self._reports.put((-1, error))
