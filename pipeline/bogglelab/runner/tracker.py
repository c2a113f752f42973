"""Adds up what the workers report, into the progress and the rate of a job."""

import sys
import time
from contextlib import suppress

from bogglelab.progress import Progress, ProgressDisplay
from bogglelab.runner.run_log import RunLog
from bogglelab.runner.tasks import ProgressUpdate

_QUIET_SECONDS = 0.2


class ProgressTracker:
    """Counts the work done, and times it from when the first worker was ready."""

    def __init__(self, run_log: RunLog, unit: str, *, is_shown: bool) -> None:
        """`unit` is what is counted, as in `Progress`."""
        self.solved = 0  # and committed, by this start
        self._unit = unit
        self.activity = ""  # such as what the last look found
        self._under_way: dict[str, int] = {}  # solved but not committed, by task
        self._done_before = self._total = 0
        self._started = self._began = self._latest = time.monotonic()
        self._has_begun = False
        show_line = _print_line if is_shown else None
        self._display = ProgressDisplay(show_line, run_log.record, _QUIET_SECONDS)

    def start_clock(self) -> None:
        """Note that the workers are being started."""
        self._started = self._began = self._latest = time.monotonic()

    def expect(self, done: int, total: int) -> None:
        """Set how much work the plan has, and how much of that is finished."""
        self._done_before, self._total = done - self.solved, total
        self._under_way.clear()

    @property
    def seconds_starting(self) -> float:
        return self._began - self._started

    @property
    def seconds(self) -> float:
        return self._latest - self._began

    @property
    def progress(self) -> Progress:
        done = self.solved + sum(self._under_way.values())
        per_second = done / self.seconds if self.seconds else 0
        return Progress(
            self.activity, self._done_before + done, self._total, self._unit, per_second
        )

    def update(self, update: ProgressUpdate) -> None:
        if not self._has_begun:
            self._has_begun, self._began = True, update.moment
        self._under_way[update.task] = update.done
        self._latest = max(self._latest, update.moment)
        self.show()

    def commit(self, task: str, done: int) -> None:
        self._under_way.pop(task, None)
        self.solved += done
        self._latest = time.monotonic()

    def show(self) -> None:
        progress = self.progress
        if progress.done > self._done_before and self.seconds >= _QUIET_SECONDS:
            self._display.show(progress)
        else:  # a line would have no rate to give yet
            self._display.draw_bar(progress)

    def close(self) -> None:
        self._display.close()


def _print_line(line: str) -> None:
    with suppress(OSError, ValueError):  # nobody is listening any more
        print(line, file=sys.stderr, flush=True)
