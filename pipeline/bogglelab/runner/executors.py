"""Who calls the shard function: this process, worker processes beside it, or a Dask cluster."""

import gc
import logging
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from multiprocessing import resource_tracker
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, Protocol

from joblib.externals import loky

from bogglelab.errors import InputError, RunError
from bogglelab.messages import counted
from bogglelab.runner.shard import (
    ProgressUpdate,
    Task,
    compiling_jobs,
    release_solvers,
    require_owner,
    run_shards,
)
from bogglelab.store.locations import storage_at
from bogglelab.version import __version__

log = logging.getLogger(__name__)

_WATCH_SECONDS = 0.2
# Each worker has one core, so the libraries' own thread pools would only slow its start.
_WORKER_VARIABLES = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")

_CONNECT_SECONDS = 10
_CENSUS_SECONDS = 2


class WorkerLostError(Exception):
    """A worker died, by no fault of its shard as far as we know."""


class Attempt(NamedTuple):
    task: Task
    error: BaseException | None


class Executor(Protocol):
    @property
    def capacity(self) -> int:
        """How many tasks to have under way."""

    def submit(self, task: Task) -> None: ...

    def next_finished(self, timeout: float) -> Attempt | None: ...

    def close(self) -> None:
        """Abandon whatever is under way."""


class InProcess:
    """This process as the one worker, which is the quickest to start."""

    capacity = 1

    def __init__(self, report: Callable[[ProgressUpdate], None]) -> None:
        self._report = report
        self._tasks: list[Task] = []

    def __str__(self) -> str:
        return "1 worker"

    def submit(self, task: Task) -> None:
        self._tasks.append(task)

    def next_finished(self, timeout: float) -> Attempt | None:
        if not self._tasks:
            time.sleep(timeout)
            return None
        task = self._tasks.pop()
        try:
            run_shards(task, self._report)
        except Exception as error:
            return Attempt(task, error)
        return Attempt(task, None)

    def close(self) -> None:
        release_solvers()


class Processes:
    """joblib's worker processes, which need no `__main__` guard and can be stopped at once."""

    def __init__(self, workers: int, report: Callable[[ProgressUpdate], None]) -> None:
        self.capacity = 2 * workers - 1  # so that workers seldom wait for the parent
        self._workers, self._report = workers, report
        self._finished: SimpleQueue[tuple[Task, Future[None]]] = SimpleQueue()
        self._said: set[str] = set()
        self._compiling: list[Future[None]] | None = None
        self._waiting: list[Task] = []
        self._start()

    def __str__(self) -> str:
        return counted(self._workers, "worker")

    def submit(self, task: Task) -> None:
        if self._compiling is None:
            jobs = compiling_jobs(task) if self._workers > 1 else []
            self._compiling = [self._call(job) for job in jobs]
        self._waiting.append(task)
        self._hand_out()

    def next_finished(self, timeout: float) -> Attempt | None:
        if self._waiting:
            wait(self._compiling or [], timeout)
            self._hand_out()
            timeout = 0
        try:
            task, future = self._finished.get(timeout=timeout)
        except Empty:
            return None
        finally:
            self._pass_on_messages()
        error = future.exception()
        return Attempt(task, WorkerLostError() if isinstance(error, BrokenExecutor) else error)

    def close(self) -> None:
        with _interrupts_held():
            self._pool.shutdown(kill_workers=True)

    def _hand_out(self) -> None:
        """Start the waiting tasks, once all is compiled: or each would compile the rest itself."""
        while self._waiting and all(job.done() for job in self._compiling or []):
            task = self._waiting.pop(0)
            future = self._call(partial(_run_in_worker, task))
            future.add_done_callback(lambda done, task=task: self._finished.put((task, done)))

    def _call(self, job: Callable[[], None]) -> Any:
        try:
            with _interrupts_held():
                return self._pool.submit(job)
        except BrokenExecutor:  # one death takes the whole pool with it
            self.close()
            self._start()
            return self._call(job)

    def _start(self) -> None:
        with _interrupts_held():
            if os.name == "posix":  # starting it later would undo the workers' block on SIGINT
                resource_tracker.ensure_running()
            self._messages = loky.backend.get_context().SimpleQueue()
            self._pool = loky.ProcessPoolExecutor(
                self._workers,
                initializer=_start_worker,
                initargs=(os.getpid(), self._messages),
                env=_WORKER_VARIABLES,
            )

    def _pass_on_messages(self) -> None:
        while not self._messages.empty():
            match self._messages.get():
                case ProgressUpdate() as update:
                    self._report(update)
                case (level, note) if note not in self._said:  # every worker has the same to say
                    self._said.add(note)
                    log.log(level, "%s", note)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Put off Ctrl-C until the block ends. Workers that start in it never receive it."""
    held: list[int] = []
    try:
        with ExitStack() as undo:
            if threading.current_thread() is threading.main_thread():
                for number in (signal.SIGINT, signal.SIGTERM):
                    if callable(handler := signal.getsignal(number)):
                        undo.callback(signal.signal, number, handler)
                        signal.signal(number, lambda number, _: held.append(number))
            if hasattr(signal, "pthread_sigmask"):
                mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
                undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
            yield
    finally:
        if held:
            signal.raise_signal(held[0])


class _ToParent(logging.Handler):
    """A worker's line to its parent, for notes and for headway."""

    messages: Any = None

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.put((record.levelno, record.getMessage()))


def _start_worker(parent: int, messages: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(100_000)  # or it would walk Numba's modules again and again as they load
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()
    _ToParent.messages = messages
    logger = logging.getLogger("bogglelab")
    logger.setLevel(logging.INFO)
    logger.addHandler(_ToParent())


def _run_in_worker(task: Task) -> None:
    run_shards(task, _ToParent.messages.put)


def _die_with(parent: int) -> None:
    """End this worker with its parent. joblib's would outlive a killed one by minutes."""
    while os.getppid() == parent:
        time.sleep(_WATCH_SECONDS)
    os._exit(1)


class Cluster:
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
        self._next_census = 0.0

    def __str__(self) -> str:
        return f"the Dask cluster at {self._address}"

    @property
    def capacity(self) -> int:
        if time.monotonic() >= self._next_census:
            self._take_census()
        return 2 * max(sum(n for w, n in self._threads.items() if w not in self._unfit), 1)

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
        call = self._dumps((run_shards, task))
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
            self._shun(*refusal)
            self.submit(task)
            return None
        return Attempt(task, None)

    def close(self) -> None:
        with suppress(OSError):
            self._client.close(timeout=1)

    def _shun(self, worker: str, reason: str) -> None:
        """Go on without a worker that joined late and cannot do the work, if any other can."""
        is_new = worker not in self._unfit
        self._unfit.add(worker)
        self._take_census()
        if self._threads and self._unfit.issuperset(self._threads):
            raise RunError(f"Dask worker {worker}: {reason}")
        if is_new:
            self._note(f"Dask worker {worker} is left out: {reason}")

    def _take_census(self) -> None:
        try:
            threads = self._client.nthreads()
        except (OSError, AttributeError) as error:
            raise self._lost() from error
        if not threads and (self._threads or not self._next_census):
            self._note(f"Waiting for workers to join {self}.")
        self._threads, self._next_census = threads, time.monotonic() + _CENSUS_SECONDS

    def _lost(self) -> RunError:
        return RunError(f"The Dask scheduler at {self._address} has gone.")


def _guarded() -> Callable[[bytes], tuple[str, str] | None]:
    """Build what a worker runs: a pickled call, made only if the worker has this bogglelab.

    A nested function travels as code, so even a worker with no bogglelab can run it. It returns
    None, or the worker's address and its reason to refuse.
    """
    version = __version__

    def solve_shards(call: bytes, dask_worker: Any = None) -> tuple[str, str] | None:
        from distributed import get_worker

        address = (dask_worker or get_worker()).address
        try:
            from bogglelab.version import __version__ as found
        except ImportError as error:
            return address, f"{error}. Install bogglelab wherever Dask runs."
        if found != version:
            reason = f"It has bogglelab {found}, and this is {version}. Install the same on all."
            return address, reason
        from bogglelab.runner.shard import UnseenRunError
        from bogglelab.store.storage import AccessError

        function, *arguments = pickle.loads(call)
        try:
            function(*arguments)
        except (UnseenRunError, AccessError) as error:
            return address, str(error)
        return None

    return solve_shards


def _require_folder(location: str, owner: str) -> None:
    require_owner(storage_at(location), owner)
