"""A proof's task: searches one chunk of classes, and keeps its record up to date."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from bogglelab.errors import RunError
from bogglelab.explore.prove.class_search import ClassSearch, Prover
from bogglelab.explore.prove.classes import Classes
from bogglelab.explore.prove.findings import CandidateScorer, Findings
from bogglelab.explore.prove.proof_plan import goal_of
from bogglelab.explore.search.goal import Goal
from bogglelab.runner.tasks import ProgressUpdate, Report, require_owner
from bogglelab.store.locations import storage_at
from bogglelab.store.proof_folder import ChunkRecord, ProofFolder, ProofPlan, read_plan

_SAVE_SECONDS = 2  # which is all that a kill can cost a worker
_LEAST_SECONDS = 0.25  # of searching, for a task that must get somewhere


class ChunkTask(NamedTuple):
    """One chunk, to be searched until it is finished or the time is up."""

    location: str
    owner: str  # of the heartbeat of the process that asks
    fingerprint: str
    start: int
    threshold: int
    memory: int  # in bytes, for one class
    stop_at: float  # by `time.time`
    must_advance: bool  # even if that time has passed, so that short runs reach the end

    @property
    def name(self) -> str:
        return f"the classes from {self.start}"

    def run(self, report: Report) -> None:
        if self.must_advance or time.time() < self.stop_at:
            folder, searcher = _worker_cache.open(self)
            _ChunkSearch(self, folder, searcher, report).run()

    def compiling_jobs(self) -> list[Callable[[], None]]:
        return []

    def release(self) -> None:
        _worker_cache.kept = None


class Searcher:
    """All that a process needs to search any of a plan's classes."""

    def __init__(self, goal: Goal, plan: ProofPlan, memory: int) -> None:
        self.classes = Classes(plan.buckets, goal.symmetry.views)
        self.prover = Prover(goal, self.classes.atoms, memory)
        self.scorer = CandidateScorer(goal)

    def step(self, search: ClassSearch, findings: Findings) -> None:
        """Search for a moment, and add what that finds."""
        candidates = search.step(findings.threshold)
        findings.add(self.scorer.reaching(candidates, findings.threshold))


def is_usable(record: ChunkRecord, plan: ProofPlan, threshold: int) -> bool:
    """Say whether a record lists all that is wanted. One made for a higher score may not."""
    return bool(plan.top) or record.threshold <= threshold


class _ChunkSearch:
    """One task while it runs."""

    def __init__(
        self, task: ChunkTask, folder: ProofFolder, searcher: Searcher, report: Report
    ) -> None:
        self._task, self._folder, self._searcher, self._report = task, folder, searcher, report
        plan, start = folder.plan, task.start
        record = folder.read(start)
        if not (isinstance(record, ChunkRecord) and is_usable(record, plan, task.threshold)):
            record = ChunkRecord(plan.fingerprint, start, plan.stop_of(start), start, [], 0, {}, 0)
        self._record, self._done_before = record, record.done
        self._findings = Findings(plan.top, task.threshold)
        self._findings.add(record.boards, record.threshold)
        self._search: ClassSearch | None = None  # of a class that has left `pending`
        self._saved_at, self._counted_cpu = time.monotonic(), time.thread_time()

    def run(self) -> None:
        record, searched = self._record, 0.0
        self._report(ProgressUpdate(self._task.name, 0, time.monotonic()))
        while self._search or self._take_class():
            assert self._search is not None
            started, was_built = time.monotonic(), self._search.is_built
            self._searcher.step(self._search, self._findings)
            if was_built or self._search.is_over:
                searched += time.monotonic() - started
            if self._search.is_over:
                record.pending += self._search.remainder()
                self._search = None
            has_advanced = searched >= _LEAST_SECONDS or not self._task.must_advance
            if has_advanced and time.time() >= self._task.stop_at:
                break
            if time.monotonic() - self._saved_at >= _SAVE_SECONDS:
                saved = self._save()
                done = saved.done - self._done_before
                self._report(ProgressUpdate(self._task.name, done, time.monotonic()))
        self._save()

    def _take_class(self) -> bool:
        """Start on the next class, the smallest first. Return False if none is left."""
        record = self._record
        while not record.pending and record.next < record.stop:
            if board_class := self._searcher.classes.at(record.next):
                record.pending.append(board_class)
            record.next += 1
        if record.pending:
            threshold = self._findings.threshold
            self._search = ClassSearch(self._searcher.prover, record.pending.pop(), threshold)
        return self._search is not None

    def _save(self) -> ChunkRecord:
        record, cpu = self._record, time.thread_time()
        record.cpu_seconds += cpu - self._counted_cpu
        saved = msgspec.structs.replace(
            record,
            pending=record.pending + (self._search.remainder() if self._search else []),
            threshold=self._findings.threshold,
            boards=self._findings.boards,
        )
        require_owner(self._folder.storage, self._task.owner)
        self._folder.write(saved)
        self._saved_at, self._counted_cpu = time.monotonic(), cpu
        return saved


class _SearcherCache(threading.local):
    """What a worker built for its latest proof."""

    def __init__(self) -> None:
        self.kept: tuple[str, ProofFolder, Searcher] | None = None

    def open(self, task: ChunkTask) -> tuple[ProofFolder, Searcher]:
        if self.kept is None or self.kept[0] != task.owner:
            self.kept = None  # first, so that two arenas are never held at once
            storage = storage_at(task.location, task.owner)
            require_owner(storage, task.owner)
            plan = read_plan(storage)
            if plan.fingerprint != task.fingerprint:
                raise RunError(f"The proof in {storage.label} was replaced meanwhile.")
            searcher = Searcher(goal_of(plan, storage), plan, task.memory)
            self.kept = task.owner, ProofFolder(storage, plan), searcher
        return self.kept[1:]


_worker_cache = _SearcherCache()
