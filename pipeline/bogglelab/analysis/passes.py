"""A pass over many rows: in pieces of bounded size, on a few threads, with progress if slow."""

import logging
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

_PIECE_VALUES = 1 << 20  # rows times columns
_MOST_THREADS = 4
_SILENT_SECONDS = 2.0

logger = logging.getLogger(__name__)


def pieces(spans: Iterable[range], columns: int) -> list[range]:
    """Cut ranges of boards into pieces whose columns take a few megabytes."""
    size = _PIECE_VALUES // max(columns, 2)
    return [span[at : at + size] for span in spans for at in range(0, len(span), size)]


def each_piece(work: Callable[[range], T], parts: Sequence[range], task: str) -> Iterator[T]:
    """Yield the results in order. Arrow and NumPy let the threads run side by side."""
    pool, ahead = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)), 2 * _MOST_THREADS
    try:
        waiting = deque(pool.submit(work, part) for part in parts[:ahead])
        for at in with_progress(range(len(parts)), task):
            waiting.extend(pool.submit(work, part) for part in parts[at + ahead : at + ahead + 1])
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def with_progress(steps: Sequence[T], task: str) -> Iterator[T]:
    """Yield the steps and, if they are slow, log how far they have got, ever less often."""
    started, due = time.monotonic(), _SILENT_SECONDS
    for done, step in enumerate(steps):
        if (seconds := time.monotonic() - started) >= due:
            logger.info("%s: %d%%", task, 100 * done // len(steps))
            due = 1.5 * seconds + 1
        yield step
