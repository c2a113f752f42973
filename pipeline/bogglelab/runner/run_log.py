"""What a run says as it goes: a bar on a terminal, an occasional line elsewhere, and its log."""

import logging
import math
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from bogglelab.errors import InputError, RunError
from bogglelab.messages import progress_line
from bogglelab.runner.shard import ProgressUpdate, Task
from bogglelab.store.claim import LOGS
from bogglelab.store.shards import Shard
from bogglelab.store.storage import Storage

log = logging.getLogger(__name__)

_FIRST_LINE_SECONDS = 0.2
_FIRST_WAIT_SECONDS = 5  # it doubles from here, so that a night's log stays short
_LONGEST_WAIT_SECONDS = 600
_REPEAT_SECONDS = 0.5


class RunLog:
    """This start's file in logs/. A log that cannot be written never stops a run."""

    def __init__(self, storage: Storage, owner: str) -> None:
        self._storage = storage
        self._name = f"{LOGS}/{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{owner}.log"
        self._unwritten = ""  # kept through an outage, and until the folder is a run's
        self._is_open = False
        self._last_note = ("", 0.0)

    def record(self, text: str) -> None:
        self._unwritten += f"{datetime.now(UTC):%Y-%m-%d %H:%M:%SZ} {text}\n"
        with suppress(OSError, RunError):
            if self._is_open:
                self._storage.append(self._name, self._unwritten.encode(errors="replace"))
                self._unwritten = ""

    def note(self, text: str) -> None:
        """Record a line and show it, but only once when one fault hits many shards."""
        last_text, last_time = self._last_note
        self._last_note = text, time.monotonic()
        if text != last_text or time.monotonic() - last_time > _REPEAT_SECONDS:
            log.info("%s", text)
            self.record(text)

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Write to the folder from here on, and record a failure or an interruption."""
        self._is_open = True
        try:
            yield
        except Exception as error:
            is_expected = isinstance(error, InputError | RunError | OSError)
            self.record(f"Failed: {error if is_expected else traceback.format_exc()}")
            raise
        except BaseException:
            self.record("Interrupted.")
            raise


class Progress:
    """Boards solved, and their rate from the moment that the first worker was ready to solve."""

    def __init__(self, done: int, total: int, run_log: RunLog, *, show: bool) -> None:
        self.solved = 0  # and committed, by this start
        self._under_way: dict[Shard, int] = {}  # solved but not committed, by task
        self._done_before, self._total = done, total
        self._log, self._show = run_log, show
        self._started = self._began = self._latest = time.monotonic()
        self._has_begun = False
        self._next_line, self._wait = _FIRST_LINE_SECONDS, _FIRST_WAIT_SECONDS
        self._bar: Any = _start_bar(done, total) if show and _is_terminal() else None

    @property
    def seconds_starting(self) -> float:
        return self._began - self._started

    @property
    def seconds(self) -> float:
        return self._latest - self._began

    @property
    def rate(self) -> float:
        return (self.solved + sum(self._under_way.values())) / (self.seconds or math.inf)

    def report(self, update: ProgressUpdate) -> None:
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
        done = self._done_before + self.solved + sum(self._under_way.values())
        line = progress_line(done, self._total, self.rate)
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done, description=line)
        elapsed = time.monotonic() - self._began
        if self._done_before < done < self._total and elapsed >= self._next_line:
            self._next_line = elapsed + self._wait
            self._wait = min(2 * self._wait, _LONGEST_WAIT_SECONDS)
            self._log.record(line)
            if self._show and not self._bar:
                with suppress(OSError, ValueError):  # nobody is listening any more
                    print(line, file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._bar:
            with suppress(OSError):
                self._bar.stop()


def _is_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


def _start_bar(done: int, total: int) -> Any:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.SpinnerColumn(),
        progress.BarColumn(bar_width=None),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(file=_ForgivingStream(sys.stderr)),  # type: ignore[arg-type]
        refresh_per_second=4,
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task(progress_line(done, total, 0), completed=done, total=total)
    bar.start()
    return bar


class _ForgivingStream:
    """A terminal that may be closed while the run goes on."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def write(self, text: str) -> None:
        with suppress(OSError):
            self._stream.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
