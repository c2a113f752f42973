"""One start of `run`: commit the plan, solve what is missing, and complete the run if we can."""

import math
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from threading import Thread

from bogglelab.analysis.looks import Look
from bogglelab.config.settings import Settings
from bogglelab.config.stored import Json
from bogglelab.config.variant import RunConfig
from bogglelab.errors import RunError
from bogglelab.messages import counted
from bogglelab.progress import board_progress
from bogglelab.runner.dispatch import OutOfTimeError, enforce_deadline
from bogglelab.runner.forecast import check_room, folder_of, warn_of_ceiling, work_left
from bogglelab.runner.plan import commit_look, commit_plan
from bogglelab.runner.races import describe_look, look_at
from bogglelab.runner.run_options import RunOptions
from bogglelab.runner.schedule import task_ranges
from bogglelab.runner.shard import ShardTask
from bogglelab.runner.start import JobStart
from bogglelab.store import claim
from bogglelab.store.folder import RunFolder
from bogglelab.store.heartbeats import Heartbeat
from bogglelab.store.manifest import Manifest
from bogglelab.store.open_settings import open_run_settings
from bogglelab.store.shard_files import damaged_shards
from bogglelab.store.shards import Shard
from bogglelab.store.status import Status
from bogglelab.store.storage import OutageError
from bogglelab.store.word_table import is_complete, write_word_table
from bogglelab.version import __version__

# So that neither a summary mid-run nor the end of a run has many more tallies than this to add.
_SHARDS_PER_SUM = 200


def run_boards(settings: Settings, options: RunOptions) -> "RunResult":
    """Solve the boards of a config or a run folder, or those that the folder still lacks."""
    return Job(open_run_settings(settings), options).run()


@dataclass(frozen=True)
class RunResult:
    """What one start of `run` did."""

    folder: RunFolder  # as this start left it
    boards: int  # that this start solved
    seconds: float  # of solving
    seconds_starting: float  # before that: starting workers, compiling and building tries
    is_out_of_time: bool
    has_stopping_rule: bool

    @property
    def is_undecided(self) -> bool:
        """Whether a stopping rule has yet to get its answer."""
        race = self.folder.manifest.race
        return self.has_stopping_rule and race is not None and not race.is_decided

    def to_json(self) -> Json:
        return Status.of(self.folder).to_json()


class Job:
    """One start of `run`, from claiming the folder to completing the run."""

    def __init__(self, settings: RunConfig, options: RunOptions) -> None:
        self._settings, self._options = settings, options
        start = self._start = JobStart(folder_of(settings), options, "board")
        self._storage, self._log, self._tracker = start.storage, start.log, start.tracker
        self._unsummed: list[Shard] = []

    def run(self) -> RunResult:
        """Do this start's share. Whatever can be refused is refused before anything is written."""
        settings, storage, options = self._settings, self._storage, self._options
        start = self._start
        with start.explaining_failures():
            # Storage that does not answer this is more likely a wrong address than an outage.
            work = work_left(settings, options, storage)
            with start.claimed(lambda: check_room(settings, options, storage, work)) as others:
                manifest = start.wait_out(lambda: commit_plan(settings, storage, start.heartbeat))
                with self._log.opened():
                    self._introduce(manifest, others)
                    return self._work(manifest)

    def _work(self, manifest: Manifest) -> RunResult:
        tracker = self._tracker
        is_share_done = (
            self._race(manifest) if manifest.awaits_look else self._solve_share(manifest)
        )
        self._start.stop_workers()
        folder = self._start.wait_out(self._conclude)
        if is_share_done and not self._options.part and not folder.is_finished:
            raise RunError(f"{folder} was extended or repaired meanwhile, and has work left.")
        self._log.record(
            f"Solved {counted(tracker.solved, 'board')}. The run has "
            f"{board_progress(folder.boards_done, folder.manifest.boards)}."
        )
        is_out_of_time = not (is_share_done or folder.is_finished)
        return RunResult(
            folder=folder,
            boards=tracker.solved,
            seconds=tracker.seconds,
            seconds_starting=tracker.seconds_starting,
            is_out_of_time=is_out_of_time,
            has_stopping_rule=bool(self._settings.until),
        )

    def _race(self, manifest: Manifest) -> bool:
        """Solve and look in turn. Return True once the race is over, or False if time runs out."""
        rule, tracker, first_revision = self._settings.until, self._tracker, manifest.revision
        assert rule is not None

        def pause() -> None:
            if tracker.solved:  # or starts with a short limit would never get past a long look
                enforce_deadline(self._start.deadline)

        def look_and_plan() -> tuple[Look, Manifest]:
            folder = RunFolder(self._storage, manifest)
            if not folder.has_every_shard:
                raise RunError(f"{folder} was repaired meanwhile, and has work left.")
            if manifest.revision == first_revision:
                warn_of_ceiling(folder)
            look = look_at(folder, pause)
            return look, commit_look(self._settings, self._storage, manifest, look)

        # The first look needs this slow import, which would then keep the workers waiting.
        Thread(target=import_module, args=["scipy.special"]).start()
        with suppress(OutOfTimeError):
            while self._solve_share(manifest):
                boards = counted(max(entry.count for entry in manifest.entries), "board")
                look, manifest = self._start.wait_out(look_and_plan)
                tracker.activity = describe_look(rule, look, len(manifest.entries))
                if not manifest.awaits_look:
                    return self._solve_share(manifest)  # nothing, unless another got further
                self._log.note(f"At {boards}: {tracker.activity or 'too few values yet'}.")
                if self._start.deadline.has_passed:
                    break
        return False

    def _solve_share(self, manifest: Manifest) -> bool:
        """Solve what is missing of this start's share. Return False if time runs out first."""
        shards = self._start.wait_out(lambda: self._shards_to_solve(manifest))
        total, missing = self._options.boards_of(manifest), sum(shard.boards for shard in shards)
        self._tracker.expect(total - missing, total)
        if not shards:
            return True
        if (executor := self._start.executor) is None:
            if missing < total:
                self._log.note(f"Resuming at {board_progress(total - missing, total)}.")
            executor = self._start.start_workers(math.inf if manifest.awaits_look else len(shards))
            boards = "boards" if manifest.awaits_look else counted(missing, "board")
            self._log.note(f"Solving {boards} into {self._storage.label}, on {executor}.")
        solved_before = self._tracker.solved
        with suppress(OutOfTimeError):
            self._solve(manifest, shards, min(executor.workers, len(shards)))
        return self._tracker.solved - solved_before == missing

    def _shards_to_solve(self, manifest: Manifest) -> list[Shard]:
        """Those of this start's share that are missing, once the plainly damaged are set aside."""
        if damaged := damaged_shards(RunFolder(self._storage, manifest)):
            for shard in filter(damaged.__contains__, self._options.shards_of(manifest)):
                claim.set_aside(self._storage, [manifest.output.name_of(shard)])
                name, fault = self._storage.shown(damaged[shard].name), damaged[shard].fault
                self._log.note(f"{name} {fault}, so its boards will be solved again.")
        return self._options.share_of(RunFolder(self._storage, manifest))

    def _introduce(self, manifest: Manifest, others: list[Heartbeat]) -> None:
        entries = "\n".join(map(str, manifest.entries))
        self._log.record(f"bogglelab {__version__}, {self._start.heartbeat}\n{entries}")
        seeds = {entry.name: entry.settings.seed for entry in manifest.entries}
        drawn = {seeds[v.name] for v in self._settings.variants if v.seed is None} - {None}
        for seed in drawn:
            self._log.note(f"The config has no seed, so this run has seed = {seed}.")
        if others and not self._options.part:
            self._log.note(f"The folder may also be in use by {others[0]}. That is safe.")
        if manifest.output.keep and manifest.metrics:
            with suppress(RunError):  # whatever is wrong with a tally is dealt with later
                tally = RunFolder(self._storage, manifest).tally(manifest.entries[0])
                metrics = manifest.metrics.values()
                for name in (each.name for each in metrics if not tally.metric(each.expression)):
                    self._log.note(
                        f"The metric {name} was not tallied for the boards so far, and kept rows "
                        "are no fair sample. To have it, start over with --overwrite."
                    )

    def _solve(self, manifest: Manifest, shards: list[Shard], workers: int) -> None:
        tasks = (
            ShardTask(
                location=self._storage.location,
                owner=self._start.heartbeat.owner,
                output=manifest.output,
                metrics=manifest.tallied,
                entries=entries,
                start=start,
                stop=stop,
                is_race=manifest.awaits_look,
                seconds_left=self._start.deadline.seconds_left,
            )
            for entries, start, stop in task_ranges(manifest, shards, workers)
        )
        for task in self._start.finish(tasks):
            self._tracker.commit(task.name, task.boards)
            self._unsummed += task.shards
            if len(self._unsummed) >= _SHARDS_PER_SUM:
                variants = {shard.variant for shard in self._unsummed}
                with suppress(OutageError):  # the next sums will cover these too
                    RunFolder(self._storage, manifest).save_sums(variants)
                self._unsummed.clear()

    def _conclude(self) -> RunFolder:
        """Complete the run if it is finished. Whichever process first finds that does so."""
        folder = RunFolder.at(self._storage)
        if folder.is_finished and not is_complete(folder):
            folder.save_sums(range(len(folder.entries)))
            write_word_table(folder)
        return folder
