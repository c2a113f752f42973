"""The values of metrics on sampled boards."""

from collections.abc import Hashable, Sequence

import numpy as np

from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.explore.sampler.draws import Floats
from bogglelab.game.board import BoardBatch, Boards
from bogglelab.game.rules import Rules
from bogglelab.parallel import ThreadPool
from bogglelab.results.metrics import Metric
from bogglelab.results.scorer import Scorer
from bogglelab.solver.limits import BATCH_SIZE

_CELLS_IN_A_BATCH = 1 << 20


def batch_size(cells: int) -> int:
    """Return how many boards of this many cells to sample at a time."""
    return min(_CELLS_IN_A_BATCH // cells, BATCH_SIZE)


def game_attrs(config: ResolvedConfig) -> dict[Hashable, object]:
    """Return what sampled figures depend on, for a DataFrame's `attrs`."""
    return {"boards": str(config.source), "rules": str(config.rules), "seed": config.seed}


class MetricEvaluator:
    """Computes metrics of boards, on any of a pool's threads."""

    def __init__(self, rules: Rules, metrics: Sequence[Metric], pool: ThreadPool) -> None:
        self.metrics, self._pool = metrics, pool
        self._scorer = Scorer(rules, (name for m in metrics for name in m.expression.columns))

    def __call__(self, boards: Boards) -> Floats:
        """Return [metric, board], with NaN where a metric has no value."""
        scored = self._scorer.score(BoardBatch.numbered(boards), self._pool.pause)
        return np.array([m.values(scored.numbers, len(boards)) for m in self.metrics], np.float64)
