"""One start of `run`: commit the plan, solve what is missing, and complete the run if we can."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from bogglelab.errors import RunError
from bogglelab.runner.cluster import Cluster
from bogglelab.runner.executors import (
    DISK_FULL,
    Deadline,
    Executor,
    InProcess,
    OutOfTimeError,
    Processes,
    dispatch,
)
from bogglelab.runner.forecast import check_room, storage_for, work_left
from bogglelab.runner.options import Options
from bogglelab.runner.plan import commit_plan
from bogglelab.runner.progress import Progress, RunLog
from bogglelab.runner.shard import Task
from bogglelab.settings.config import load_settings
from bogglelab.settings.resolved import Settings
from bogglelab.store import claim
from bogglelab.store.folder import RunFolder
from bogglelab.store.heartbeats import Heartbeat, beating, clear_litter
from bogglelab.store.manifest import Manifest
from bogglelab.store.shards import Shard
from bogglelab.store.storage import Storage
from bogglelab.store.word_table import is_complete, write_word_table
from bogglelab.version import __version__
from bogglelab.wording import counted, progress_line

# So that neither a summary mid-run nor the end of a run has many more tallies than this to add.
_SHARDS_PER_SUM = 200


def run(
    config: str | os.PathLike[str] | Mapping[str, object],
    *,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    overwrite: bool = False,
    progress: bool = True,
) -> Path | str:
    """Solve the boards of a config, or those of them that its run folder still lacks.

    `config` is a TOML file, or a dict of the same form, which needs `out`. Returns the run
    folder: a Path, or a str for one in S3.
    """
    options = Options(workers=workers, overwrite=overwrite, progress=progress)
    settings = load_settings(config, {} if out is None else {"output.dir": out})
    location = Job(settings, options).run().folder.storage.location
    return location if "://" in location else Path(location)


@dataclass(frozen=True)
class Result:
    folder: RunFolder  # as this start left it
    boards: int  # that this start solved
    seconds: float
    is_out_of_time: bool


class Job:
    def __init__(self, settings: Settings, options: Options) -> None:
        self._settings, self._options = settings, options
        self._deadline = Deadline(options.time_limit)
        part = str(options.part) if options.part else None
        self._heartbeat = Heartbeat(part=part, overwriting=options.overwrite)
        self._storage = storage_for(settings, self._heartbeat.owner)
        self._log = RunLog(self._storage, self._heartbeat.owner)

    def run(self) -> Result:
        """Whatever can be refused is refused before anything is written."""
        storage, options = self._storage, self._options
        with _explained(storage), ExitStack() as stack:
            work = work_left(self._settings, options, storage)
            claim.rivals(storage, self._heartbeat)
            clear_litter(storage)  # which may be what fills the disk
            check_room(self._settings, options, storage, work)
            cluster = None
            if options.scheduler:
                cluster = stack.enter_context(closing(Cluster(options.scheduler)))
            stack.enter_context(beating(storage, self._heartbeat))
            if cluster:
                cluster.check_workers(storage.location, self._heartbeat.owner)
            rivals = claim.rivals(storage, self._heartbeat)  # again, now that they can see us
            folder = RunFolder(storage, commit_plan(self._settings, storage, self._heartbeat))
            self._introduce(folder.manifest, rivals)
            with self._log.ending_recorded():
                return self._work(folder, cluster)

    def _work(self, folder: RunFolder, cluster: Cluster | None) -> Result:
        shards = self._options.share_of(folder)
        total = self._options.boards_of(folder.manifest)
        done = total - sum(shard.boards for shard in shards)
        if 0 < done < total:
            self._log.note(f"Resuming at {progress_line(done, total, 0)}.")
        with closing(Progress(done, total, self._log, show=self._options.progress)) as progress:
            if shards:
                with suppress(OutOfTimeError):
                    self._solve(folder.manifest, shards, cluster, progress)
            folder = self._conclude()
        is_share_done = done + progress.solved == total
        if is_share_done and not self._options.part and not folder.has_every_shard:
            raise RunError(f"{folder} was extended or repaired meanwhile, and has work left.")
        self._log.record(
            f"Solved {counted(progress.solved, 'board')}. The run has "
            f"{progress_line(folder.boards_done, folder.manifest.boards, 0)}."
        )
        is_out_of_time = not (is_share_done or folder.has_every_shard)
        return Result(folder, progress.solved, progress.seconds, is_out_of_time)

    def _introduce(self, manifest: Manifest, rivals: list[Heartbeat]) -> None:
        self._log.record(f"bogglelab {__version__}, {self._heartbeat}")
        self._log.record("\n".join(map(str, manifest.entries)))
        seeds = {entry.name: entry.settings.seed for entry in manifest.entries}
        drawn = {seeds[v.name] for v in self._settings.variants if v.seed is None} - {None}
        for seed in drawn:
            self._log.note(f"The config has no seed, so this run has seed = {seed}.")
        if rivals and not self._options.part:
            self._log.note(f"The folder may also be in use by {rivals[0]}. That is safe.")

    def _solve(
        self, manifest: Manifest, shards: list[Shard], cluster: Cluster | None, progress: Progress
    ) -> None:
        def pause() -> None:
            self._deadline.enforce()
            progress.advance(0)

        workers = min(self._options.worker_count, len(shards))
        executor: Executor = cluster or (Processes(workers) if workers > 1 else InProcess(pause))
        where = self._storage.location, self._heartbeat.owner
        tasks = (
            Task(
                *where,
                manifest.output,
                manifest.entries[s.variant],
                s,
                tuple(manifest.metrics.values()),
            )
            for s in shards
        )
        unsummed: list[Shard] = []
        with closing(executor):
            boards = counted(sum(shard.boards for shard in shards), "board")
            self._log.note(f"Solving {boards} into {self._storage.label}, on {executor}.")
            for shard in dispatch(executor, tasks, self._deadline, self._log.note):
                progress.advance(shard.boards if shard else 0)
                self._heartbeat.boards_per_second = progress.rate
                unsummed += [shard] if shard else []
                if len(unsummed) >= _SHARDS_PER_SUM:
                    RunFolder(self._storage, manifest).save_sums({s.variant for s in unsummed})
                    unsummed.clear()

    def _conclude(self) -> RunFolder:
        """Whichever process first finds every shard there completes the run."""
        folder = RunFolder.at(self._storage)
        if folder.has_every_shard and not is_complete(folder):
            folder.save_sums(range(len(folder.entries)))
            write_word_table(folder)
        return folder


@contextmanager
def _explained(storage: Storage) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in DISK_FULL:
            raise RunError(
                f"There is no room left for {storage.label} ({os.strerror(error.errno)}). "
                "What is finished is safe. Free some disk space, and run the same command again."
            ) from error
        raise RunError(
            f"{storage.label}: {error}. What is finished is safe: "
            "run the same command again once that is put right."
        ) from error
