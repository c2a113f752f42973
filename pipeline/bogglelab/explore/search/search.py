"""`search`: climbs until a limit is reached, and then the boards found, confirmed by the walk."""

import io
import json
import logging
import math
import os
import time
from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from bogglelab.boards.scorers import scorer_for
from bogglelab.config.output_keys import COLUMNS, KEEP, METRICS, WORDS
from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.config.settings import Settings
from bogglelab.config.source_keys import COLUMN, FILE, ON_BAD
from bogglelab.errors import Ending, InputError, RunError, error_context
from bogglelab.explore.search.candidates import Candidates, Evaluator
from bogglelab.explore.search.feasibility import refuse_impossible
from bogglelab.explore.search.goal import Goal
from bogglelab.explore.search.hillclimb import Climber
from bogglelab.explore.search.shortlist import Shortlist
from bogglelab.explore.search.symmetry import PackedBoards, unpacked
from bogglelab.explore.search.variety import Variety, boards_to_avoid
from bogglelab.game.board import Boards
from bogglelab.game.words import MAX_WORD_LETTERS
from bogglelab.messages import counted
from bogglelab.parallel import ThreadPool
from bogglelab.progress import Progress
from bogglelab.results.columns import Column
from bogglelab.results.conditions import Floats
from bogglelab.results.frames import to_frame
from bogglelab.results.scored_batch import ScoredBatch, flat_rows
from bogglelab.store.folder import SEARCH_ROWS
from bogglelab.store.open_settings import open_settings
from bogglelab.store.out_files import OutFile, search_out_file
from bogglelab.store.parquet import write_parquet
from bogglelab.values import whole_number

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

DEFAULT_SECONDS = 10
DEFAULT_SECONDS_WITH_KEEP = 60
MAX_TOP = 10_000
_MAX_STEPS = 10**12
_WAIT_FOR_FIRST_STEP = 2  # seconds, however short the time limit

_KEYS_USED = (FILE, COLUMN, ON_BAD, COLUMNS, KEEP, WORDS, METRICS)

# A climb's number, and one of its steps or None for its end.
_ClimbReport = tuple[int, Candidates | None]


@dataclass(frozen=True)
class FoundBoards(ABC):
    """The boards that a search or a proof found, best first."""

    goal: Goal
    boards: Boards
    table: pa.Table  # their rows

    @property
    @abstractmethod
    def attrs(self) -> dict[str, object]:
        """What a DataFrame of them says of where they came from."""

    @property
    def columns(self) -> list[str]:
        return list(self.table.column_names)

    def rows(self) -> Iterator[dict[str, object]]:
        return flat_rows(self.table)

    def solutions(self) -> Iterator[dict[str, object]]:
        """Describe each board as `solve --json` does."""
        scorer = scorer_for(self.goal.rules)
        return (scorer.solve(board).to_json() for board in self.boards)

    def to_frame(self) -> "pd.DataFrame":
        frame = to_frame(self.table)
        frame.attrs.update(self.attrs.items())
        return frame

    def to_parquet(self) -> bytes:
        data, footer = io.BytesIO(), {b"PANDAS_ATTRS": json.dumps(self.attrs)}
        write_parquet(data, self.table.schema, [self.table], footer)
        return data.getvalue()


@dataclass(frozen=True)
class SearchResult(FoundBoards):
    """The boards that a search found, and how it ended."""

    seed: int
    ending: Ending = field(default_factory=Ending)

    @property
    def attrs(self) -> dict[str, object]:
        return {"search": str(self.goal), "objective": str(self.goal.objective), "seed": self.seed}

    def to_json(self) -> Iterator[dict[str, object]]:
        return self.solutions()


def search_boards(
    settings: Settings,
    *,
    objective: object,
    top: object,
    time_limit: object,
    steps: object,
    rollable: bool,
    require: object,
    forbid: object,
    keep: object,
    no_repeat: object,
    avoid: object,
    workers: object,
    out: object,
    overwrite: bool,
    words: bool,
) -> SearchResult:
    """Search for the best boards, or with `keep` for varied boards that meet a condition."""
    config = open_settings(settings, "search", _KEYS_USED)
    goal = Goal.of(
        config, objective=objective, rollable=rollable, require=require, forbid=forbid, keep=keep
    )
    if time_limit is None and steps is None:
        time_limit = DEFAULT_SECONDS_WITH_KEEP if goal.wants_variety else DEFAULT_SECONDS
    pool = ThreadPool(workers, time_limit, keep_partial=True)
    with error_context("top"):
        size = whole_number(top, 1, MAX_TOP)
    shortlist = Shortlist(goal, size, _variety(config, goal, no_repeat, avoid))
    with error_context("steps"):
        most_steps = math.inf if steps is None else whole_number(steps, 1, _MAX_STEPS)
    inputs = goal.input_paths
    if isinstance(avoid, str | os.PathLike):
        inputs += (Path(avoid), Path(avoid, SEARCH_ROWS))
    out_file = None if out is None else search_out_file(out, inputs, overwrite=overwrite)
    refuse_impossible(goal)
    _note_request(goal)

    search = _Search(goal, config.seed, shortlist, most_steps, pool)
    search.run()
    lists_words = words or bool(config.draft[WORDS])
    columns = config.columns(bonuses=goal.source.has_bonuses, words=lists_words, also=goal.columns)
    found = confirmed(goal, shortlist.boards.cells, shortlist.boards.value, columns)
    log.info("%s", search.verdict())

    result = SearchResult(
        goal, found.boards, found.table(columns), config.seed, Ending(pool.interrupt)
    )
    if out_file is None or not found:
        return result
    return replace(
        result, ending=Ending.after_saving(partial(_save, result, out_file, out), pool.interrupt)
    )


def _variety(config: ResolvedConfig, goal: Goal, no_repeat: object, avoid: object) -> Variety:
    if not goal.wants_variety and (no_repeat is not None or avoid is not None):
        raise InputError("--no-repeat and --avoid are for boards made to order. Give --keep too.")
    with error_context("no_repeat"):
        length = None if no_repeat is None else whole_number(no_repeat, 1, MAX_WORD_LETTERS)
    for word in goal.required:
        if length and len(word) >= length and word in goal.rules.words:
            raise InputError(
                f"Every board must hold {word}, so it would repeat. Raise --no-repeat."
            )
    return Variety(goal, length, boards_to_avoid(config, avoid))


def _note_request(goal: Goal) -> None:
    log.info("Searching %s.", goal)
    for word in goal.required:
        if word not in goal.rules.words:
            log.info("%s scores nothing under these rules, but every board holds it.", word)


def best_in_steps(goal: Goal, size: int, seed: int, steps: int, pool: ThreadPool) -> Candidates:
    """Climb for so many steps, and return the best boards that were met."""
    shortlist = Shortlist(goal, size, Variety(goal, None, ()))
    _Search(goal, seed, shortlist, steps, pool).run()
    return shortlist.boards


def confirmed(
    goal: Goal, cells: PackedBoards, values: Floats, columns: Sequence[Column]
) -> ScoredBatch:
    """Put boards in order, and check their values by solving them again with the walk."""
    cells = goal.symmetry.canonical(cells)
    order = np.lexsort((*cells.T[::-1], -values))
    evaluator = Evaluator(goal, "walk", also=[column.name for column in columns])
    scored = evaluator.score(cells[order])
    if not evaluator.confirms(scored, values[order]):
        raise RunError("The two solvers disagree about a board. Please report this as a bug.")
    return scored


def _save(result: SearchResult, file: OutFile, folder: object) -> None:
    file.write(result.to_parquet())
    log.info("Load them with: bogglelab.load(%r)", str(folder))


class _Search:
    """Runs climbs on several threads, and takes their steps as if one thread had made them all.

    Steps are offered to the shortlist in the order of the climbs. That is why a search with a seed
    and a number of steps gives the same boards for any number of workers.
    """

    def __init__(
        self, goal: Goal, seed: int, shortlist: Shortlist, most_steps: float, pool: ThreadPool
    ) -> None:
        self._goal, self._seed, self._shortlist, self._pool = goal, seed, shortlist, pool
        self._steps, self._most_steps = 0, most_steps
        self._started, self._seconds = time.monotonic(), 0.0
        self._leader: Candidates | None = None  # the highest board so far
        self._waiting: dict[int, deque[Candidates | None]] = defaultdict(deque)
        self._turn = 0  # the climb whose steps come next

    def run(self) -> None:
        with self._pool.running(self._progress):
            climber = Climber(self._goal, self._seed, self._pool.pause)
            climber.prepare()
            self._started = time.monotonic()  # now, so that compiling cannot use up the time
            for report in self._pool.stream(partial(_climb_reports, climber)):
                if report:
                    self._receive(*report)
                self._offer(self._steps_in_turn())
                if self._is_late() or self._has_ended:
                    break
        if not self._has_ended:  # it was cut short, so the order no longer matters
            later = (self._waiting[number] for number in sorted(self._waiting))
            self._offer(step for steps in later for step in steps if step is not None)

    def verdict(self) -> str:
        found, wanted = len(self._shortlist.boards), self._shortlist.size
        effort = f"in {counted(self._steps, 'step')} and {self._seconds:.1f} s"
        why = self._shortlist.variety.why_no_more() if self._goal.wants_variety else ""
        if not found and not self._shortlist.variety.has_refused:
            return (
                f"Found no board that meets the request {effort}. Search longer, or ask for less."
            )
        if found < wanted:
            kind = "unlike board" if self._goal.wants_variety else "board"
            shortfall = f"Found only {counted(found, kind)} of the {wanted:,} asked for, {effort}."
            return f"{shortfall} {why}".rstrip()
        return f"Found {counted(found, 'board')} {effort}."

    @property
    def _has_ended(self) -> bool:
        return self._steps >= self._most_steps or self._shortlist.is_final

    def _is_late(self) -> bool:
        self._seconds = time.monotonic() - self._started
        least = 0 if self._steps else _WAIT_FOR_FIRST_STEP
        return self._seconds >= max(self._pool.time_limit, least)

    def _receive(self, number: int, step: Candidates | None) -> None:
        self._waiting[number].append(step)
        if step:
            known = step if self._leader is None else step.joined(self._leader)
            self._leader = known.highest(1)

    def _steps_in_turn(self) -> Iterator[Candidates]:
        """Yield the steps received so far that no earlier climb's steps must still precede."""
        while self._waiting[self._turn]:
            step = self._waiting[self._turn].popleft()
            if step is None:
                del self._waiting[self._turn]
                self._turn += 1
            else:
                yield step

    def _offer(self, steps: Iterable[Candidates]) -> None:
        for step in steps:
            self._shortlist.offer(step, self._is_late)
            self._steps += 1
            if self._has_ended:
                return

    def _progress(self) -> Progress | None:
        goal, shortlist = self._goal, self._shortlist
        if self._leader is None:
            return None
        if goal.wants_variety:
            return Progress(
                f"{len(shortlist.boards):,} of {counted(shortlist.size, 'board')} so far"
            )
        [board] = unpacked(goal.symmetry.canonical(self._leader.cells), goal.source)
        value = self._leader.value[0] + 0  # which turns -0 into 0
        return Progress(f"best so far: {board}, {goal.objective} {value:,.15g}")


def _climb_reports(climber: Climber, number: int) -> Iterator[_ClimbReport]:
    for step in climber.climb(number):
        yield number, step
    yield number, None
