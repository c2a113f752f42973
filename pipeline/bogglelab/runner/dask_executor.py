"""Runs tasks on an existing Dask cluster."""

import logging
import pickle
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from bogglelab.errors import InputError, RunError
from bogglelab.runner.executors import Attempt, WorkerLostError
from bogglelab.runner.tasks import Task, no_report, require_owner
from bogglelab.store.locations import storage_at
from bogglelab.version import __version__

_CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 2


class DaskExecutor:
    """An existing Dask cluster, whose workers may come and go."""

    def __init__(self, address: str, note: Callable[[str], None]) -> None:
        try:
            import cloudpickle  # type: ignore[import-untyped]
            import distributed
        except ImportError:
            raise InputError(
                '--scheduler needs Dask. Install it with: pip install "dask[distributed]"'
            ) from None
        # Its client logs a traceback for each fault that we report in a sentence.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        self._address, self._note = address, note
        self._killed, self._dumps = distributed.KilledWorker, cloudpickle.dumps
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
        self._threads: dict[str, int] = {}  # by worker
        self._unfit: set[str] = set()
        self._next_count = 0.0

    def __str__(self) -> str:
        return f"the Dask cluster at {self._address}"

    @property
    def workers(self) -> int:
        if time.monotonic() >= self._next_count:
            self._count_workers()
        return max(sum(n for worker, n in self._threads.items() if worker not in self._unfit), 1)

    @property
    def capacity(self) -> int:
        return 2 * self.workers

    def check_workers(self, location: str, owner: str) -> None:
        """Refuse to start unless every worker that is there can do the work."""
        call = self._dumps((_require_folder, location, owner))
        for worker, answer in self._client.run(_guarded(), call, on_error="return").items():
            if answer:
                reason = answer if isinstance(answer, Exception) else answer[1]
                raise InputError(f"Dask worker {worker}: {reason}")

    def submit(self, task: Task) -> None:
        fit = [worker for worker in self._threads if worker not in self._unfit]
        where = {"workers": fit, "allow_other_workers": True} if self._unfit and fit else {}
        call = self._dumps((task.run, no_report))
        try:
            future = self._client.submit(_guarded(), call, pure=False, **where)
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
        if future.status == "error":
            error = future.exception()
            return Attempt(task, WorkerLostError() if isinstance(error, self._killed) else error)
        try:
            refusal = future.result(timeout=_CONNECT_SECONDS)
        except (OSError, CancelledError):  # its worker has died since
            return Attempt(task, WorkerLostError())
        if refusal:
            self._exclude_worker(*refusal)
            self.submit(task)
            return None
        return Attempt(task, None)

    def close(self) -> None:
        with suppress(OSError):
            self._client.close(timeout=1)

    def _exclude_worker(self, worker: str, reason: str) -> None:
        """Go on without a worker that joined late and cannot do the work, if any other can."""
        is_new = worker not in self._unfit
        self._unfit.add(worker)
        self._count_workers()
        if self._threads and self._unfit.issuperset(self._threads):
            raise RunError(f"Dask worker {worker}: {reason}")
        if is_new:
            self._note(f"Dask worker {worker} is left out: {reason}")

    def _count_workers(self) -> None:
        try:
            threads = self._client.nthreads()
        except (OSError, AttributeError) as error:
            raise self._lost() from error
        if not threads and (self._threads or not self._next_count):
            self._note(f"Waiting for workers to join {self}.")
        self._threads, self._next_count = threads, time.monotonic() + _RECOUNT_SECONDS

    def _lost(self) -> RunError:
        return RunError(f"The Dask scheduler at {self._address} has gone.")


def _guarded() -> Callable[[bytes], tuple[str, str] | None]:
    """Build what a worker runs: a pickled call, made only if the worker has this bogglelab.

    A nested function travels as code, so even a worker with no bogglelab can run it. It returns
    None, or the worker's address and its reason to refuse.
    """
    version = __version__

    def bogglelab_task(call: bytes, dask_worker: Any = None) -> tuple[str, str] | None:
        from distributed import get_worker

        address = (dask_worker or get_worker()).address
        try:
            from bogglelab.version import __version__ as found
        except ImportError as error:
            return address, f"{error}. Install bogglelab wherever Dask runs."
        if found != version:
            reason = f"It has bogglelab {found}, and this is {version}. Install the same on all."
            return address, reason
        from bogglelab.runner.tasks import UnseenRunError
        from bogglelab.store.storage import AccessError

        function, *arguments = pickle.loads(call)
        try:
            function(*arguments)
        except (UnseenRunError, AccessError) as error:
            return address, str(error)
        return None

    return bogglelab_task


def _require_folder(location: str, owner: str) -> None:
    require_owner(storage_at(location), owner)
