"""One start of a job that keeps its results in a folder, such as a run or a proof."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager

from bogglelab.errors import RunError
from bogglelab.parallel import Deadline
from bogglelab.runner.dask_executor import DaskExecutor
from bogglelab.runner.dispatch import DISK_FULL, GRACE_SECONDS, Outages, SomeTask, dispatch
from bogglelab.runner.executors import Executor, start_executor
from bogglelab.runner.run_log import RunLog
from bogglelab.runner.run_options import RunOptions
from bogglelab.runner.tracker import ProgressTracker
from bogglelab.store import claim
from bogglelab.store.heartbeats import Heartbeat, beating, clear_leftovers
from bogglelab.store.locations import storage_at


class JobStart:
    """A start's claim on its folder, with its log, its time limit, its workers and its progress."""

    def __init__(self, location: str, options: RunOptions, unit: str = "") -> None:
        """`unit` is what its progress counts."""
        self.options, self.deadline = options, Deadline(options.time_limit)
        part = str(options.part) if options.part else None
        self.heartbeat = Heartbeat(part=part, overwriting=options.overwrite)
        self.storage = storage_at(location, self.heartbeat.owner)
        self.log = RunLog(self.storage, self.heartbeat.owner)
        self.tracker = ProgressTracker(self.log, unit, is_shown=options.progress)
        self._outages = Outages(self.deadline, self.log.note)
        self.wait_out = self._outages.wait_out
        self._cluster: DaskExecutor | None = None
        self.executor: Executor | None = None  # until there is first a task

    @contextmanager
    def explaining_failures(self) -> Iterator[None]:
        """Turn the system's errors into messages that say what to do."""
        label = self.storage.label
        try:
            yield
        except OSError as error:
            if error.errno in DISK_FULL:
                raise RunError(
                    f"There is no room left for {label} ({os.strerror(error.errno)}). "
                    "What is finished is safe. Free some disk space, and run the same command "
                    "again."
                ) from error
            raise RunError(
                f"{label}: {error}. What is finished is safe: "
                "run the same command again once that is put right."
            ) from error

    @contextmanager
    def claimed(self, last_check: Callable[[], None] = lambda: None) -> Iterator[list[Heartbeat]]:
        """Show others that we are at work on the folder, and yield those that are too.

        `last_check` may still refuse the job, before anything is written.
        """
        storage, heartbeat, wait_out = self.storage, self.heartbeat, self.wait_out
        with ExitStack() as stack:
            wait_out(lambda: claim.other_processes(storage, heartbeat))
            wait_out(lambda: clear_leftovers(storage))  # which may be what fills the disk
            last_check()
            if self.options.scheduler:
                self._cluster = DaskExecutor(self.options.scheduler, self.log.note)
                stack.enter_context(closing(self._cluster))
            wait_out(lambda: stack.enter_context(beating(storage, heartbeat)))
            if self._cluster:
                self._cluster.check_workers(storage.location, heartbeat.owner)
            stack.enter_context(closing(self.tracker))
            stack.callback(self.stop_workers)
            yield wait_out(lambda: claim.other_processes(storage, heartbeat))  # who now see us

    def start_workers(self, most_tasks: float) -> Executor:
        """Take the cluster, or start workers here, but no more than there can be tasks."""
        self.tracker.start_clock()
        self.executor = self._cluster or start_executor(
            self.options, most_tasks, self.tracker.update
        )
        return self.executor

    def stop_workers(self) -> None:
        executor, self.executor = self.executor, None
        if executor:
            executor.close()

    def finish(
        self, tasks: Iterable[SomeTask], first_grace: float = GRACE_SECONDS
    ) -> Iterator[SomeTask]:
        """Have the workers do the tasks, and yield each as it ends. See `dispatch`."""
        assert self.executor is not None
        ended = dispatch(
            self.executor, tasks, self.deadline, self._outages, self.log.note, first_grace
        )
        for task in ended:
            if task is not None:
                yield task
            self.tracker.show()
            self.heartbeat.boards_per_second = self.tracker.progress.per_second
