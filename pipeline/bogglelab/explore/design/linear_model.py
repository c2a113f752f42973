"""Picks the few changes that are best if each has the effect that its slope predicts."""

from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse

from bogglelab.errors import RunError
from bogglelab.explore.design.amounts import TileAmounts
from bogglelab.explore.sampler.draws import Floats
from bogglelab.parallel import ThreadPool

# Beside the steepest slope, which counts as 1.
_COST_OF_A_CHANGE, _COST_OF_A_MISS = 1e-3, 100
_MOST_SECONDS = 10.0  # for one programme, which usually takes a hundredth of a second


class LinearModel(NamedTuple):
    """How the objective and each held mean respond to one more of each tile."""

    costs: Floats  # [group, tile]: the slopes of what should fall
    slopes: Floats  # [hold, group, tile]
    lows: Floats  # of the change in each held mean
    highs: Floats


def best_step(
    space: TileAmounts,
    now: Floats,
    model: LinearModel,
    size: int,
    most_changes: float,
    pool: ThreadPool,
) -> Floats:
    """New amounts, within `size` changes of `now` and `most_changes` of the recipe's start.

    For a large bag, `size` counts hundredths of it.
    """
    (groups, tiles), count, holds = now.shape, now.size, len(model.lows)
    unit = 1 if space.is_dice else max(round(now.sum() / 100), 1)
    # More of one tile soon stops helping, which slopes cannot show.
    reach = unit * max(size // (8 if space.is_dice else 4), 1)
    totals = now.sum(axis=0)
    scales = np.abs(model.slopes).max(axis=(1, 2), initial=1e-300)
    slopes = model.slopes.reshape(holds, count) / scales[:, None]
    lows, highs = np.array([model.lows, model.highs]) / scales + slopes @ now.ravel()

    # Columns: the amounts, their gains on the start, their gains on now, and misses of the holds.
    each, every, miss = sparse.identity(count), np.ones((1, count)), sparse.identity(holds)
    by_group = sparse.kron(sparse.identity(groups), np.ones((1, tiles)))
    by_tile = sparse.kron(np.ones((1, groups)), sparse.identity(tiles))
    rows: list[tuple[list[Any], Any, Any]] = [
        ([by_group, None, None, None], space.start.sum(axis=1), space.start.sum(axis=1)),
        ([by_tile, None, None, None], np.maximum(totals - reach, space.least), totals + reach),
        ([each, -each, None, None], np.full(count, -np.inf), space.start.ravel()),
        ([each, None, -each, None], np.full(count, -np.inf), now.ravel()),
        ([None, every, None, None], [0], [most_changes]),
        ([None, None, every, None], [0], [size * unit]),
        ([slopes, None, None, sparse.hstack([miss, -miss])], lows, highs),
    ]
    blocks, *ends = zip(*rows, strict=True)
    constraints = optimize.LinearConstraint(sparse.bmat(blocks), *map(np.concatenate, ends))
    others = np.repeat([_COST_OF_A_CHANGE, _COST_OF_A_MISS], [2 * count, 2 * holds])
    costs = np.append(model.costs / np.abs(model.costs).max(initial=1e-300), others)

    def solve(least: Floats, most: Floats, *, whole: bool) -> Floats:
        bounds = np.append(least, 0 * others), np.append(most, np.inf * others)
        integrality = np.arange(len(costs)) < (count if whole else 0)
        seconds = min(max(pool.deadline.seconds_left, 0), _MOST_SECONDS)
        found = optimize.milp(
            costs,
            constraints=constraints,
            bounds=bounds,
            integrality=integrality,
            options={"time_limit": seconds},
        )
        pool.pause()  # it is no failure if the user's own time limit stopped it
        if found.x is None:
            raise RunError(
                f"The solver that picks the changes failed: {found.message} "
                "Try another seed, or fewer holds."
            )
        amounts: Floats = found.x[:count].round(0 if whole else 6) + 0.0
        return amounts.reshape(now.shape)

    amounts = solve(0 * now, space.most, whole=False)
    if not space.is_whole:
        return amounts
    # Whole numbers everywhere would take a hundred times as long as only where fractions moved.
    return solve(np.minimum(now, np.floor(amounts)), np.maximum(now, np.ceil(amounts)), whole=True)
