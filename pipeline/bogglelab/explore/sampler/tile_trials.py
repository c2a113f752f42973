"""What one more of a tile does to a board, for `faces` and `design`."""

import numpy as np

from bogglelab.explore.sampler.draws import Floats, Ints
from bogglelab.explore.sampler.evaluator import MetricEvaluator
from bogglelab.explore.sampler.supply import Rolls, Supply


def try_tiles(
    supply: Supply, evaluator: MetricEvaluator, rolls: Rolls, cells: Ints, codes: Ints
) -> Floats:
    """Put each tile in turn in one cell of each board, and return [metric, board, tile]."""
    trials = rolls.take(np.repeat(np.arange(len(cells)), len(codes)))
    changed = np.repeat(cells, len(codes))
    trials.codes[np.arange(len(changed)), changed] = np.tile(codes, len(cells))
    return evaluator(supply.boards(trials)).reshape(-1, len(cells), len(codes))
