"""Shards on an existing Dask cluster, whose workers may come and go."""

import logging
import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from bogglelab.errors import InputError, RunError
from bogglelab.runner.executors import Attempt, WorkerLostError
from bogglelab.runner.shard import Task, require_owner, run_shard
from bogglelab.store.locations import storage_at
from bogglelab.version import __version__

log = logging.getLogger(__name__)

_CONNECT_SECONDS = 10
_CENSUS_SECONDS = 2


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                '--scheduler needs Dask. Install it with: pip install "dask[distributed]"'
            ) from None
        # Its client logs a traceback for each fault that we report in a sentence.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        self._address = address
        self._killed = distributed.KilledWorker
        try:
            self._client: Any = distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"--scheduler: no Dask scheduler answers at {address}. "
                "Give the address that `dask scheduler` printed, such as tcp://HOST:8786."
            ) from error
        self._futures: set[Any] = set()  # Dask forgets a task once nobody holds its future
        self._finished: SimpleQueue[tuple[Task, Any]] = SimpleQueue()
        self._threads = -1
        self._next_census = 0.0

    def __str__(self) -> str:
        return f"the Dask cluster at {self._address}"

    @property
    def capacity(self) -> int:
        if time.monotonic() >= self._next_census:
            self._take_census()
        return 2 * max(self._threads, 1)

    def check_workers(self, location: str, owner: str) -> None:
        answers = self._client.run(_obstacle, location, owner, __version__, on_error="return")
        for worker, obstacle in answers.items():
            if isinstance(obstacle, ImportError):
                obstacle = f"{obstacle}. Install bogglelab wherever Dask runs."
            if obstacle:
                raise InputError(f"Dask worker {worker}: {obstacle}")

    def submit(self, task: Task) -> None:
        try:
            future = self._client.submit(run_shard, task, pure=False)
        except Exception as error:  # Dask raises a bare Exception once its scheduler has gone
            raise self._lost() from error
        self._futures.add(future)
        future.add_done_callback(lambda done: self._finished.put((task, done)))

    def next_finished(self, timeout: float) -> Attempt | None:
        try:
            task, future = self._finished.get(timeout=timeout)
        except Empty:
            return None
        self._futures.remove(future)
        if future.cancelled():
            raise self._lost()
        error = future.exception() if future.status == "error" else None
        return Attempt(task, WorkerLostError() if isinstance(error, self._killed) else error)

    def close(self) -> None:
        with suppress(OSError):
            self._client.close(timeout=1)

    def _take_census(self) -> None:
        try:
            threads = sum(self._client.nthreads().values())
        except (OSError, AttributeError) as error:
            raise self._lost() from error
        if threads == 0 != self._threads:
            log.warning("Waiting for workers to join %s.", self)
        self._threads, self._next_census = threads, time.monotonic() + _CENSUS_SECONDS

    def _lost(self) -> RunError:
        return RunError(f"The Dask scheduler at {self._address} has gone.")


def _obstacle(location: str, owner: str, version: str) -> str | None:
    """Runs on each worker."""
    if version != __version__:
        return f"It has bogglelab {__version__}, and this is {version}. Install the same on all."
    try:
        require_owner(storage_at(location), owner)
    except (InputError, RunError) as error:
        return str(error)
    return None
