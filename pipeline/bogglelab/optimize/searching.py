"""A whole search: climbs until a limit is reached, then the boards, confirmed by the walk."""

import logging
import math
import os
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from bogglelab.adhoc.setup import Setup
from bogglelab.cores import MAX_WORKERS, usable_cores
from bogglelab.errors import RunError
from bogglelab.game.board import Boards
from bogglelab.optimize.climbing import Climber
from bogglelab.optimize.feasibility import refuse_impossible
from bogglelab.optimize.goal import Goal
from bogglelab.optimize.judge import Judge, Judged
from bogglelab.optimize.saving import Destination
from bogglelab.optimize.shortlist import Shortlist
from bogglelab.optimize.threads import ClimbThreads
from bogglelab.results.columns import columns_for
from bogglelab.results.rows import Solved
from bogglelab.settings.durations import seconds
from bogglelab.settings.output import WORDS
from bogglelab.settings.values import about, whole
from bogglelab.solver.engine import Solver

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

DEFAULT_SECONDS = 10
DEFAULT_SECONDS_WITH_KEEP = 60
MAX_TOP = 10_000


class Search:
    """A checked request, and what has been found for it so far. `request` is as for `Goal.of`."""

    def __init__(
        self,
        setup: Setup,
        *,
        top: object,
        steps: object,
        time_limit: object,
        workers: object,
        out: str | os.PathLike[str] | None,
        overwrite: bool,
        **request: Any,
    ) -> None:
        self.goal = goal = Goal.of(setup, **request)
        if time_limit is None and steps is None:
            time_limit = DEFAULT_SECONDS_WITH_KEEP if goal.keep else DEFAULT_SECONDS
        with about("time limit"):
            self._most_seconds = math.inf if time_limit is None else seconds(time_limit)
        self.shortlist = Shortlist(goal, _count("top", top, MAX_TOP))
        self._most_steps = math.inf if steps is None else _count("steps", steps, 10**12)
        self._workers = _count(
            "workers", usable_cores() if workers is None else workers, MAX_WORKERS
        )
        self.destination = None if out is None else Destination(out, overwrite=overwrite)
        refuse_impossible(goal)
        self.seed, self.steps, self.seconds = setup.seed, 0, 0.0
        self.leader: Judged | None = None  # the highest board so far

    def run(self, watch: Callable[["Search"], None] = lambda _: None) -> None:
        """Search, calling `watch` often. After an interrupt, `boards` has what was found."""
        for word in self.goal.required:
            if word not in self.goal.rules.words:
                log.info("%s scores nothing under these rules, but every board holds it.", word)
        threads = ClimbThreads(partial(Climber, self.goal, self.seed), self._workers)
        try:
            threads.start()
            # The clock starts at the first step, so that compiling cannot use up the time.
            while (step := threads.receive()) is None:
                pass
            started = time.monotonic()
            while not self._take(step, threads) and self.seconds < self._most_seconds:
                watch(self)
                step, self.seconds = threads.receive(), time.monotonic() - started
        finally:
            threads.stop()
            if not self._has_ended:
                self._offer(threads.steps_out_of_turn())
            threads.join()

    def boards(self) -> Boards:
        """Best first, and each confirmed by the other solver."""
        found = self.shortlist.boards
        codes = self.shortlist.symmetry.canonical(found.codes)
        again = Judge(self.goal, "walk")(codes, found.keys).valid()
        if again.value.tolist() != found.value.tolist():
            raise RunError("The two solvers disagree about a board. Please report this as a bug.")
        order = np.lexsort((*codes.T[::-1], -found.value))
        return Boards(self.goal.shape, self.goal.tiles, codes[order])

    def table(self, boards: Boards, *, words: bool) -> pa.Table:
        scores = Solver(self.goal.rules, "walk").score(boards, words=words)
        return Solved(np.arange(len(boards)), boards, scores, self.goal.rules).table(
            columns_for(words=words)
        )

    @property
    def attrs(self) -> dict[str, object]:
        return {"search": str(self.goal), "objective": self.goal.objective, "seed": self.seed}

    @property
    def _has_ended(self) -> bool:
        return self.steps >= self._most_steps or self.shortlist.is_final

    def _take(self, step: Judged | None, threads: ClimbThreads) -> bool:
        if step:
            self.leader = (step if self.leader is None else step.joined(self.leader)).highest(1)
        self._offer(threads.steps_in_turn())
        return self._has_ended

    def _offer(self, steps: Iterable[Judged]) -> None:
        for step in steps:
            self.shortlist.offer(step)
            self.steps += 1
            if self._has_ended:
                return


def _count(name: str, value: object, most: int) -> int:
    with about(name):
        return whole(value, 1, most)


def search(
    *,
    config: Any = None,
    objective: str = "score",
    top: int = 10,
    time_limit: float | str | None = None,
    steps: int | None = None,
    rollable: bool = False,
    require: str | Iterable[str] = (),
    forbid: str | os.PathLike[str] | None = None,
    keep: Mapping[str, object] | str | Iterable[str] = (),
    workers: int | None = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    words: bool = False,
    variant: str | None = None,
    **settings: Any,
) -> "pd.DataFrame":
    """The best boards found, best first, with a run's columns. Empty if none meets the request.

    With `keep`, such as `{"word_count": "80..150"}`, unlike boards within those ranges instead.
    `settings` are keys of a config: `rows=3`, `dictionary="us"`, `seed=1`.
    """
    setup = Setup.from_keywords(config, settings, variant)
    request = {"objective": objective, "require": require, "forbid": forbid, "keep": keep}
    limits = {"top": top, "steps": steps, "time_limit": time_limit, "workers": workers}
    job = Search(setup, rollable=rollable, out=out, overwrite=overwrite, **request, **limits)
    job.run()
    table = job.table(job.boards(), words=words or bool(setup.draft[WORDS]))
    if job.destination and len(table):
        job.destination.write(table, job.attrs)
    frame: pd.DataFrame = table.to_pandas()
    frame.attrs.update(job.attrs.items())
    return frame
