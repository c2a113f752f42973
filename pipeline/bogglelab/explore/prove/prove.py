"""`prove`: one start of a proof, from claiming its folder to the boards that it lists."""

import logging
import math
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial

import msgspec
import numpy as np

from bogglelab.analysis.memory import free_bytes
from bogglelab.config.output_keys import COLUMNS, METRICS, WORDS
from bogglelab.config.settings import Settings
from bogglelab.config.source_keys import COLUMN, FILE, ON_BAD
from bogglelab.errors import InputError, RunError, error_context
from bogglelab.explore.prove.chunk_task import ChunkTask, is_usable
from bogglelab.explore.prove.classes import Classes
from bogglelab.explore.prove.findings import Findings, with_fixed_bonuses
from bogglelab.explore.prove.proof_forecast import ProofForecast, forecast_proof
from bogglelab.explore.prove.proof_plan import make_plan, require_same_question
from bogglelab.explore.prove.question import Question
from bogglelab.explore.search.search import FoundBoards, confirmed
from bogglelab.explore.search.symmetry import packed
from bogglelab.game.codec import decode_boards
from bogglelab.messages import counted, duration
from bogglelab.results.columns import Column
from bogglelab.runner.dispatch import OutOfTimeError
from bogglelab.runner.run_options import Part, RunOptions
from bogglelab.runner.start import JobStart
from bogglelab.store.damage import DamageError
from bogglelab.store.folder import PROOF_ROWS
from bogglelab.store.inputs import load_word_list, save_word_list
from bogglelab.store.open_settings import open_settings
from bogglelab.store.proof_folder import (
    ChunkRecord,
    ProofFolder,
    ProofPlan,
    existing_plan,
    propose_plan,
)
from bogglelab.values import path_text
from bogglelab.version import __version__

log = logging.getLogger(__name__)

MOST_MEMORY, _LEAST_MEMORY = 560 << 20, 32 << 20  # for one class, in bytes
_WORKER_BYTES = 350 << 20  # that a worker needs besides

_KEYS_USED = (FILE, COLUMN, ON_BAD, COLUMNS, WORDS, METRICS)

_SAMPLE_SECONDS = 20  # of a dry run
# A proof that is as large as either of these starts with a quick forecast.
_MANY_CLASSES, _COUNTLESS_BOARDS = 100_000, 10**16
_GLANCE_SECONDS = 3
_FIRST_GRACE_SECONDS = 120  # past the time limit, for workers to compile and get somewhere


@dataclass(frozen=True)
class ProofResult(FoundBoards):
    """The boards that reach `at_least`. Only if it is `proved` are there no others."""

    proved: bool
    at_least: int
    share_done: float
    is_out_of_time: bool  # rather than just waiting for other parts

    @property
    def attrs(self) -> dict[str, object]:
        about = {"proof": str(self.goal), "objective": str(self.goal.objective)}
        return {**about, "proved": self.proved, "at_least": self.at_least}

    def to_json(self) -> dict[str, object]:
        return {"proved": self.proved, "at_least": self.at_least, "boards": self.solutions()}


def prove_boards(
    settings: Settings,
    options: RunOptions,
    *,
    top: object,
    at_least: object,
    objective: object,
    cells: object,
    rollable: bool,
    out: object,
    words: bool,
    dry_run: bool,
) -> ProofResult | ProofForecast:
    """List every board that reaches a score, or with `dry_run` forecast what that would cost."""
    config = open_settings(settings, "prove", _KEYS_USED)
    question = Question.of(
        config, top=top, at_least=at_least, objective=objective, cells=cells, rollable=rollable
    )
    if dry_run:
        plan, seconds = make_plan(question, options), min(options.time_limit, _SAMPLE_SECONDS)
        workers, memory = options.worker_count, _memory(options)
        return forecast_proof(question.goal, plan, plan.threshold, workers, memory, seconds)
    if out is None and (options.part or options.scheduler):
        raise InputError("--part and --scheduler need --out, a folder that every worker can see.")
    lists_words = words or bool(config.draft[WORDS])
    columns = config.columns(bonuses=question.goal.source.has_bonuses, words=lists_words)
    with ExitStack() as stack:
        if out is None:
            location = stack.enter_context(tempfile.TemporaryDirectory(prefix="bogglelab-proof-"))
        else:
            with error_context("--out"):
                location = path_text(out)
        return _Proof(question, JobStart(location, options), is_kept=out is not None).run(columns)


def _memory(options: RunOptions) -> int:
    """Choose the memory for one class. With less, more classes are split, which costs time."""
    if options.scheduler:
        return MOST_MEMORY
    share = free_bytes() // options.worker_count - _WORKER_BYTES
    return min(max(share, _LEAST_MEMORY), MOST_MEMORY)


class _Proof:
    """One start of `prove`. What it says is proved, it has read from the folder's records."""

    def __init__(self, question: Question, start: JobStart, *, is_kept: bool) -> None:
        self._question, self._goal = question, question.goal
        self._start, self._is_kept = start, is_kept
        self._records: dict[int, ChunkRecord] = {}  # by their starts, without their boards

    def run(self, columns: Sequence[Column]) -> ProofResult:
        start, storage = self._start, self._start.storage
        with start.explaining_failures():
            standing = existing_plan(storage, overwrite=start.options.overwrite)
            if standing:
                require_same_question(self._question, standing, storage.label)
            wanted = standing or make_plan(self._question, start.options)
            with start.claimed():
                plan = start.wait_out(lambda: self._commit(wanted, is_new=standing is None))
                self._folder = ProofFolder(storage, plan)
                self._findings = Findings(plan.top, self._question.at_least or plan.threshold)
                with start.log.opened():
                    start.log.record(f"bogglelab {__version__}, {start.heartbeat}\n{self._goal}")
                    start.wait_out(self._read_records)
                    with suppress(OutOfTimeError):
                        self._search()
                    start.stop_workers()
                    return start.wait_out(lambda: self._conclude(columns))

    def _commit(self, wanted: ProofPlan, *, is_new: bool) -> ProofPlan:
        storage, words = self._start.storage, self._goal.rules.dictionary
        try:
            load_word_list(storage, words.digest)
        except DamageError:  # missing or damaged; we have the words
            save_word_list(storage, words, again=True)
        if not is_new:
            return wanted
        plan = propose_plan(storage, wanted, self._start.heartbeat)
        require_same_question(self._question, plan, storage.label)
        return plan

    def _read_records(self) -> None:
        finished = {start for start, record in self._records.items() if record.is_finished}
        for found in self._folder.read_all(but=finished):
            self._take(found)

    def _take(self, found: ChunkRecord | DamageError | None) -> None:
        if isinstance(found, DamageError):
            name = self._start.storage.shown(found.name)
            self._start.log.note(f"{name} {found.fault}, so its classes are not yet searched.")
        elif found and is_usable(found, self._folder.plan, self._findings.threshold):
            self._findings.add(found.boards, found.threshold)
            self._records[found.start] = msgspec.structs.replace(found, boards={})

    def _done(self, start: int) -> int:
        return self._records[start].done if start in self._records else 0

    def _unfinished(self, starts: range) -> list[int]:
        return [n for n in starts if n not in self._records or not self._records[n].is_finished]

    @property
    def _share(self) -> range:
        number, of = self._start.options.part or Part(0, 1)
        return self._folder.plan.starts[number::of]

    def _search(self) -> None:
        start, plan, tracker = self._start, self._folder.plan, self._start.tracker
        missing = self._unfinished(self._share)
        if not missing:
            return
        start.wait_out(lambda: start.storage.delete([PROOF_ROWS]))  # lest it pass for the answer
        memory = _memory(start.options)
        self._introduce(memory)
        total = sum(plan.stop_of(n) - n for n in self._share)
        tracker.expect(sum(map(self._done, self._share)), total)
        workers = start.start_workers(len(missing)).workers
        where = start.storage.location, start.heartbeat.owner, plan.fingerprint
        stop_at = time.time() + start.deadline.seconds_left

        def tasks() -> Iterator[ChunkTask]:
            for number, first in enumerate(missing):  # lazily, since the threshold may rise
                threshold = self._findings.threshold
                yield ChunkTask(*where, first, threshold, memory, stop_at, number < workers)

        for task in start.finish(tasks(), _FIRST_GRACE_SECONDS):
            before = self._done(task.start)
            self._take(start.wait_out(partial(self._folder.read, task.start)))
            tracker.commit(task.name, self._done(task.start) - before)
            if self._findings.boards:
                best = max(self._findings.boards.values())
                tracker.activity = (
                    f"{counted(len(self._findings.boards), 'board')} so far, up to {best:,}"
                )

    def _introduce(self, memory: int) -> None:
        """Say what is to be proved. A very large proof also says how long it may take."""
        start, plan, goal = self._start, self._folder.plan, self._goal
        classes = Classes(plan.buckets, goal.symmetry.views).count
        start.log.note(
            f"{'Going on with' if self._records else 'Searching'} "
            f"{counted(classes, 'class', 'classes')} for a "
            f"{goal.objective} of {self._findings.threshold:,} or more: {goal}."
        )
        boards = math.prod(map(len, goal.cell_codes))
        if (classes >= _MANY_CLASSES or boards >= _COUNTLESS_BOARDS) and not self._records:
            threshold, workers = self._findings.threshold, start.options.worker_count
            forecast = forecast_proof(goal, plan, threshold, workers, memory, _GLANCE_SECONDS)
            least = forecast.cpu_seconds[0]
            message = f"This proof will take at least {duration(least)} of one core."
            if not self._is_kept:
                message += " Without --out, none of it is kept if it stops."
            log.warning("%s --dry-run gives a range.", message)

    def _conclude(self, columns: Sequence[Column]) -> ProofResult:
        self._read_records()  # which other parts may have written
        plan, findings = self._folder.plan, self._findings
        proved = not self._unfinished(plan.starts)
        if proved:
            self._require_whole_answer()
        else:
            findings.add(plan.known)
        goal, values = self._goal, np.array(list(findings.boards.values()), np.float64)
        codes = np.zeros((0, goal.source.shape.cells), np.uint8)
        if findings.boards:
            codes = decode_boards(list(findings.boards)).recoded(goal.source.tiles).codes
        scored = confirmed(goal, packed(with_fixed_bonuses(goal, codes)), values, columns)
        result = ProofResult(
            goal,
            scored.boards,
            scored.table(columns),
            proved=proved,
            at_least=findings.threshold,
            share_done=sum(map(self._done, plan.starts)) / plan.positions,
            is_out_of_time=bool(self._unfinished(self._share)),
        )
        # A part that is not the last could replace the last one's boards.
        is_last = proved or not self._start.options.part
        if self._is_kept and is_last and not self._has_fuller_answer():
            self._start.storage.write(PROOF_ROWS, result.to_parquet())
        seconds = duration(sum(record.cpu_seconds for record in self._records.values()))
        self._start.log.record(f"{'Proved' if proved else 'Not proved'}, after {seconds} of CPU.")
        return result

    def _has_fuller_answer(self) -> bool:
        """Whether the folder lists every board that reaches a lower score than is now asked."""
        if self._unfinished(self._folder.plan.starts):
            return False
        listed = max(record.threshold for record in self._records.values())
        return (self._question.at_least or 0) > listed and self._start.storage.exists(PROOF_ROWS)

    def _require_whole_answer(self) -> None:
        findings = self._findings
        for board, value in self._folder.plan.known.items():
            if value >= findings.threshold and findings.boards.get(board) != value:
                raise RunError(f"The proof missed the board {board}. Please report this as a bug.")
        if not findings.has_enough:
            raise findings.too_many(findings.threshold - 1)
