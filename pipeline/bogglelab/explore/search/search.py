"""A whole search: climbs until a limit is reached, then the boards, confirmed by the walk."""

import logging
import math
import os
import time
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from bogglelab.config.output_keys import KEEP, WORDS
from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.errors import RunError, error_context
from bogglelab.explore.search.candidates import Candidates, Evaluator
from bogglelab.explore.search.feasibility import refuse_impossible
from bogglelab.explore.search.goal import Goal
from bogglelab.explore.search.shortlist import Shortlist
from bogglelab.optimize.saving import Destination
from bogglelab.optimize.threads import ClimbThreads
from bogglelab.parallel import MAX_WORKERS, usable_cores
from bogglelab.results.scored_batch import ScoredBatch
from bogglelab.values import duration_seconds, whole_number

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

DEFAULT_SECONDS = 10
DEFAULT_SECONDS_WITH_KEEP = 60
MAX_TOP = 10_000
_WAIT_FOR_FIRST_STEP = 2  # seconds, however short the time limit


class Search:
    """A checked request, and what has been found for it so far. `request` is as for `Goal.of`."""

    def __init__(
        self,
        setup: ResolvedConfig,
        *,
        top: object,
        steps: object,
        time_limit: object,
        workers: object,
        out: str | os.PathLike[str] | None,
        overwrite: bool,
        words: bool,
        **request: Any,
    ) -> None:
        self.goal = goal = Goal.of(setup, **request)
        if time_limit is None and steps is None:
            time_limit = DEFAULT_SECONDS_WITH_KEEP if goal.keep else DEFAULT_SECONDS
        with error_context("time limit"):
            self._most_seconds = math.inf if time_limit is None else duration_seconds(time_limit)
        self.shortlist = Shortlist(goal, _count("top", top, MAX_TOP))
        self._most_steps = math.inf if steps is None else _count("steps", steps, 10**12)
        self._workers = _count(
            "workers", usable_cores() if workers is None else workers, MAX_WORKERS
        )
        self.destination = None if out is None else Destination(out, overwrite=overwrite)
        refuse_impossible(goal)
        words = words or bool(setup.draft[WORDS])
        self.columns = setup.columns(
            bonuses=goal.source.has_bonuses, words=words, also=goal.columns
        )
        if setup.draft[KEEP] and not goal.keep:
            log.info("output.keep is for runs. To search for such boards, give it as --keep.")
        self.seed, self.steps = setup.seed, 0
        self._started, self.seconds = time.monotonic(), 0.0
        self.leader: Candidates | None = None  # the highest board so far

    def run(self, watch: Callable[["Search"], None] = lambda _: None) -> None:
        """Search, calling `watch` often. After an interrupt, `result` has what was found."""
        for word in self.goal.required:
            if word not in self.goal.rules.words:
                log.info("%s scores nothing under these rules, but every board holds it.", word)
        threads = ClimbThreads(self.goal, self.seed, self._workers)
        try:
            threads.start()
            self._started = time.monotonic()  # now, so that compiling cannot use up the time
            while not self._has_ended and not self._is_late():
                if step := threads.receive():
                    known = step if self.leader is None else step.joined(self.leader)
                    self.leader = known.highest(1)
                self._offer(threads.steps_in_turn())
                watch(self)
        finally:
            threads.stop()
            if not self._has_ended:
                self._offer(threads.steps_out_of_turn())

    def result(self) -> ScoredBatch:
        """The boards found, best first, solved again and confirmed by the other solver."""
        found, names = self.shortlist.boards, tuple(column.name for column in self.columns)
        cells = self.goal.symmetry.canonical(found.cells)
        order = np.lexsort((*cells.T[::-1], -found.value))
        judge = Evaluator(self.goal, "walk", shown=names)
        solved = judge.solved(cells[order], words="words" in names)
        if not judge.confirms(solved, found.value[order]):
            raise RunError("The two solvers disagree about a board. Please report this as a bug.")
        return solved

    @property
    def attrs(self) -> dict[str, object]:
        return {"search": str(self.goal), "objective": str(self.goal.objective), "seed": self.seed}

    @property
    def _has_ended(self) -> bool:
        return self.steps >= self._most_steps or self.shortlist.is_final

    def _is_late(self) -> bool:
        self.seconds = time.monotonic() - self._started
        return self.seconds >= max(self._most_seconds, 0 if self.steps else _WAIT_FOR_FIRST_STEP)

    def _offer(self, steps: Iterable[Candidates]) -> None:
        for step in steps:
            self.shortlist.offer(step, self._is_late)
            self.steps += 1
            if self._has_ended:
                return


def _count(name: str, value: object, most: int) -> int:
    with error_context(name):
        return whole_number(value, 1, most)


def search(
    *,
    config: Any = None,
    objective: str = "score",
    top: int = 10,
    time_limit: float | str | None = None,
    steps: int | None = None,
    rollable: bool = False,
    require: str | Iterable[str] = (),
    forbid: Any = None,
    keep: Mapping[str, object] | str | Iterable[str] = (),
    workers: int | None = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    words: bool = False,
    variant: str | None = None,
    **settings: Any,
) -> "pd.DataFrame":
    """The best boards found, best first, with a run's columns. Empty if none meets the request.

    With `keep`, such as `{"word_count": "80..150"}` or `"cells_used == 16"`, unlike boards that
    meet it instead. `words=True` adds each board's words.
    `settings` are keys of a config: `rows=3`, `dictionary="us"`, `seed=1`.
    """
    setup = ResolvedConfig.from_keywords(config, settings, variant)
    request: dict[str, Any] = {"objective": objective, "keep": keep, "rollable": rollable}
    request |= {"require": require, "forbid": forbid, "out": out, "overwrite": overwrite}
    request |= {"top": top, "steps": steps, "time_limit": time_limit, "workers": workers}
    job = Search(setup, words=words, **request)
    job.run()
    table = job.result().table(job.columns)
    if job.destination and len(table):
        job.destination.write(table, job.attrs)
    frame: pd.DataFrame = table.to_pandas()
    frame.attrs.update(job.attrs.items())
    return frame
