"""Adds up what the workers report, into the progress and the rate of a run."""

import sys
import time
from contextlib import suppress

from bogglelab.progress import Progress, ProgressDisplay
from bogglelab.runner.run_log import RunLog
from bogglelab.runner.shard import ProgressUpdate, Task
from bogglelab.store.shards import Shard

_QUIET_SECONDS = 0.2


class ProgressTracker:
    """Counts the boards solved, and times them from when the first worker was ready to solve."""

    def __init__(self, run_log: RunLog, *, is_shown: bool) -> None:
        self.solved = 0  # and committed, by this start
        self.activity = ""  # such as what the last look found
        self._under_way: dict[Shard, int] = {}  # solved but not committed, by task
        self._done_before = self._total = 0
        self._started = self._began = self._latest = time.monotonic()
        self._has_begun = False
        show_line = _print_line if is_shown else None
        self._display = ProgressDisplay(show_line, run_log.record, _QUIET_SECONDS)

    def expect(self, done: int, total: int) -> None:
        """Set how many boards the plan has, and how many of those are finished."""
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
        boards = self.solved + sum(self._under_way.values())
        per_second = boards / self.seconds if self.seconds else 0
        return Progress(self.activity, self._done_before + boards, self._total, "board", per_second)

    def update(self, update: ProgressUpdate) -> None:
        if not self._has_begun:
            self._has_begun, self._began = True, update.moment
        self._under_way[update.shard] = update.boards
        self._latest = max(self._latest, update.moment)
        self.show()

    def commit(self, task: Task) -> None:
        self._under_way.pop(task.shards[0], None)
        self.solved += task.boards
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
