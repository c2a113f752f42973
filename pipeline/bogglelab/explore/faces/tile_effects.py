"""For weights and bags, the effect of more of a tile: of putting it in one cell of a rolled board.

The boards that merely have a tile would mislead, since a first E helps even where E is too common.
"""

import math

import numpy as np

from bogglelab.explore.sampler.draws import Floats, random_state
from bogglelab.explore.sampler.evaluator import MetricEvaluator, batch_size
from bogglelab.explore.sampler.supply import Supply
from bogglelab.explore.sampler.tile_trials import try_tiles
from bogglelab.parallel import ThreadPool
from bogglelab.progress import board_progress


def sample_products(
    supply: Supply, evaluator: MetricEvaluator, wanted: int, seed: int, pool: ThreadPool
) -> tuple[Floats, float]:
    """Solve about `wanted` boards, and return sums of products and the range of the metric.

    For each tile, a roll gives five terms: whether the changed board has a value, that value or 0,
    the same two for the board as rolled, and 1. The sums are [tile, term, term].
    """
    codes = np.array([supply.tiles.index(tile) for tile in supply.amounts])
    solved_per_roll = len(codes) + 1
    count = max(wanted // solved_per_roll, 2)
    step = batch_size(len(supply.layout)) // solved_per_roll + 1

    def roll(start: int) -> tuple[Floats, Floats]:
        numbers = np.arange(start, min(start + step, count))
        rolls = supply.roll(len(numbers), random_state(seed, "faces", start))
        cells = supply.open_cells[numbers % len(supply.open_cells)]
        [changed] = try_tiles(supply, evaluator, rolls, cells, codes)
        rolled = np.broadcast_to(evaluator(supply.boards(rolls)).T, changed.shape)
        terms = []
        for values in (changed, rolled):
            terms += [~np.isnan(values), np.nan_to_num(values)]
        table = np.array([*terms, np.ones(changed.shape)])
        return np.einsum("ibt,jbt->tij", table, table), changed[~np.isnan(changed)]

    sums, least, most = np.zeros((len(codes), 5, 5)), math.inf, -math.inf
    with pool.running(lambda: board_progress(int(sums[0, -1, -1]) * solved_per_roll, wanted)):
        for more, values in pool.map(roll, range(0, count, step)):
            least, most = values.min(initial=least), values.max(initial=most)
            sums = sums + more
    return sums, float(most - least)


def tile_differences(sums: Floats, spread: float) -> tuple[Floats, Floats]:
    """Return each tile's mean less the mean as rolled, and its variance by the delta method."""
    count, total, rolled_count, rolled_total, rolls = sums[:, -1].T
    with np.errstate(invalid="ignore", divide="ignore"):
        mean, rolled_mean = total / count, rolled_total / rolled_count
        gradient = np.array(
            [-mean / count, 1 / count, rolled_mean / rolled_count, -1 / rolled_count, 0 * rolls]
        )
        variances = np.maximum(np.einsum("it,tij,jt->t", gradient, sums, gradient), 0)
        # One more value at the far end keeps the interval open where a rare one was never seen.
        return mean - rolled_mean, variances + (spread / count) ** 2
