"""How far a piece of work has got, and the one way to show that while it runs."""

import logging
import math
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any, TypeVar, cast

from bogglelab.messages import counted, duration, escape_control_characters, rate

if TYPE_CHECKING:
    from rich.progress import Progress as RichProgress

log = logging.getLogger(__name__)

QUIET_SECONDS = 2.0  # work that is done sooner shows no progress

_REDRAW_SECONDS = 0.25
_SHORTEST_GAP_SECONDS, _LONGEST_GAP_SECONDS = 2, 600  # between lines

_terminal_in_use = threading.Lock()  # nested work must not draw a second bar over the first

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """The state of some work at one moment. Work of unknown size has only an `activity`."""

    activity: str = ""
    done: int = 0
    total: int = 0
    unit: str = ""  # what is counted, such as "board"; without one only the percentage shows
    per_second: float = 0

    @property
    def is_under_way(self) -> bool:
        return not self.total or 0 < self.done < self.total

    def __str__(self) -> str:
        if not self.total:
            return self.activity
        text = f"{100 * self.done // self.total}%"  # rounded down, so that 100% means all
        if self.unit:
            text = f"{self.done:,} of {counted(self.total, self.unit)} ({text})"
        if self.per_second:
            if self.unit:
                text += f", {rate(self.per_second)}"
            text += f", {duration((self.total - self.done) / self.per_second)} left"
        return f"{self.activity}: {text}" if self.activity else text


def board_progress(done: int, total: int, boards_per_second: float = 0) -> Progress:
    """Return the progress of a job that is counted in boards."""
    return Progress("", done, total, "board", boards_per_second)


class ProgressDisplay:
    """Shows progress as a live bar on a terminal, and elsewhere as lines that grow further apart.

    `show_line` prints a line where there is no bar; None shows nothing at all. `record_line` gets
    every line, bar or not.
    """

    def __init__(
        self,
        show_line: Callable[[str], None] | None = log.info,
        record_line: Callable[[str], None] | None = None,
        quiet_seconds: float | None = None,
    ) -> None:
        self._show_line, self._record_line = show_line, record_line
        self._quiet_seconds = QUIET_SECONDS if quiet_seconds is None else quiet_seconds
        self._started = time.monotonic()
        self._next_line_at, self._last_line = self._quiet_seconds, ""
        self._is_terminal = bool(show_line) and sys.stderr is not None and sys.stderr.isatty()
        self._bar: RichProgress | None = None
        self._last_drawn_at = -math.inf

    @property
    def is_due(self) -> bool:
        """Whether `show` would do anything now, for progress that is costly to work out."""
        elapsed = time.monotonic() - self._started
        if self._is_terminal:
            return elapsed >= max(self._quiet_seconds, self._last_drawn_at + _REDRAW_SECONDS)
        return elapsed >= self._next_line_at

    def show(self, progress: Progress) -> None:
        """Update the bar, and write a line if one is due. Call it as often as you like."""
        self.draw_bar(progress)
        elapsed = time.monotonic() - self._started
        if elapsed < self._next_line_at or not progress.is_under_way:
            return
        if (line := str(progress)) == self._last_line:
            return
        gap = min(_SHORTEST_GAP_SECONDS + elapsed / 2, _LONGEST_GAP_SECONDS)
        self._next_line_at, self._last_line = elapsed + gap, line
        if self._record_line:
            self._record_line(line)
        if self._show_line and not self._is_terminal:
            self._show_line(line)

    def draw_bar(self, progress: Progress) -> None:
        """Update the bar alone, if there is a terminal for one."""
        if not self._is_terminal or time.monotonic() - self._started < self._quiet_seconds:
            return
        if self._bar is None and _terminal_in_use.acquire(blocking=False):
            self._bar = _new_bar(progress)
            self._bar.start()
        if self._bar is not None:
            self._last_drawn_at = time.monotonic() - self._started
            text = escape_control_characters(str(progress))
            self._bar.update(self._bar.task_ids[0], completed=progress.done, description=text)

    def close(self) -> None:
        """Take the bar off the terminal."""
        if self._bar is not None:
            with suppress(OSError):
                self._bar.stop()
            self._bar = None
            _terminal_in_use.release()


def with_progress(steps: Sequence[T], activity: str) -> Iterator[T]:
    """Yield the steps, showing how many are done if they turn out to be slow."""
    with closing(ProgressDisplay()) as display:
        for done, step in enumerate(steps):
            display.show(Progress(activity, done, len(steps)))
            yield step


def _new_bar(progress: Progress) -> "RichProgress":
    from rich import progress as rich_progress
    from rich.console import Console

    bar = rich_progress.Progress(
        rich_progress.SpinnerColumn(),
        rich_progress.BarColumn(bar_width=None),
        rich_progress.TextColumn("{task.description}", markup=False),
        console=Console(file=cast(IO[str], _ClosableStream(sys.stderr))),
        refresh_per_second=1 / _REDRAW_SECONDS,
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("", completed=progress.done, total=progress.total or None)
    return bar


class _ClosableStream:
    """A stream that ignores failed writes, since a terminal may be closed while a run goes on."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream

    def write(self, text: str) -> None:
        with suppress(OSError):
            self._stream.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
