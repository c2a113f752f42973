"""Metrics of boards, from any thread."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bogglelab.chance.work import Work
from bogglelab.config.output_keys import METRICS
from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.config.run_config import check_playable
from bogglelab.errors import error_context
from bogglelab.explore.sampler.draws import Floats
from bogglelab.game.board import Boards
from bogglelab.game.rules import Rules
from bogglelab.game.sources import Source
from bogglelab.results.columns import extras_for, numeric_columns, tag_columns
from bogglelab.results.expressions import Expression
from bogglelab.results.scored_batch import ScoredBatch
from bogglelab.solver.solver import Solver

_CELLS_IN_A_BATCH = 1 << 20


def playable(setup: ResolvedConfig) -> Source:
    """The source of the boards, once the rules are known to fit it."""
    source, rules = setup.source, setup.rules
    with error_context(setup.draft.subject):
        check_playable(source, rules)
    return source


def described(setup: ResolvedConfig) -> dict[Any, object]:
    """What figures depend on, for a DataFrame's `attrs`."""
    return {"boards": str(setup.source), "rules": str(setup.rules), "seed": setup.seed}


def named_or_parsed(setup: ResolvedConfig, written: object) -> Expression:
    """The config's metric of that name, or else the expression that was written."""
    named = dict(setup.draft.edits_of(METRICS)).get(str(written).strip())
    return named or Expression.parse(written)


def metric_of(setup: ResolvedConfig, written: object) -> Expression:
    return named_or_parsed(setup, written).over(numeric_columns(t.name for t in setup.rules.tags))


def batch_size(cells: int) -> int:
    return min(_CELLS_IN_A_BATCH // cells, 1 << 16)


class MetricEvaluator:
    def __init__(self, rules: Rules, metrics: Sequence[Expression], work: Work) -> None:
        used = {name for metric in metrics for name in metric.columns}
        tags = tuple(t for t in rules.tags if used & {c.name for c in tag_columns(t.name)})
        self.rules = rules if tags == rules.tags else replace(rules, tags=tags)
        self.metrics, self._extras, self._work = metrics, extras_for(used), work
        self._idle: list[Solver] = []  # building one takes a while, so they outlive the threads
        self._lock = threading.Lock()

    def __call__(self, boards: Boards) -> Floats:
        """[metric, board], with NaN where a metric divides by zero."""
        solved = self.solve(boards)
        return np.array([m.evaluate(solved.numbers, len(boards)) for m in self.metrics], np.float64)

    def solve(self, boards: Boards) -> ScoredBatch:
        self._work.pause()
        with self._lock:
            solver = self._idle.pop() if self._idle else Solver(self.rules, "auto", self._extras)
        try:
            scores = solver.score(boards, pause=self._work.pause)
        finally:
            self._idle.append(solver)
        return ScoredBatch(np.arange(len(boards)), boards, scores, self.rules)
