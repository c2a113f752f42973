"""One climb: from random boards, keep a pool of the best and try random changes to them."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from bogglelab.generate.rolling import Roller
from bogglelab.optimize.goal import Goal
from bogglelab.optimize.judge import Judge, Judged
from bogglelab.optimize.planting import Planter
from bogglelab.optimize.symmetry import Codes, Symmetry

# Chosen by how soon climbs reached the 4×4 and 5×5 records.
_POOL_SIZE = 50
_BOARDS_PER_STEP = 3000
_PATIENCE = 6  # steps without a better board before the climb ends
_SWAP_CHANCE = 0.5  # a change is a swap of two cells, or else a new tile
_AGAIN_CHANCE = 0.2  # of one more change to the same board


class Climber:
    """Makes climbs, on one thread. Climb n depends only on the goal, the seed and n."""

    def __init__(self, goal: Goal, seed: int) -> None:
        self._goal, self._seed = goal, seed
        self._judge = Judge(goal, "sieve")
        self._symmetry = Symmetry(goal.shape, goal.rules.adjacency)
        self._chances = _tile_chances(goal)
        # Large boards are slow to score, and a step should be over in about a second.
        self._step_size = min(max(2_000_000 // goal.shape.cells**2, 4), _BOARDS_PER_STEP)

    def climb(self, number: int) -> Iterator[Judged]:
        """For each step, the new boards that meet the goal."""
        rng = np.random.default_rng([self._seed, number])
        seen = _Seen(self._symmetry)
        new = pool = self._judge(*seen.fresh(self._starts(rng)))
        best, stalled = None, 0
        while stalled < _PATIENCE:
            valid = new.valid()
            yield valid
            if self._goal.keep and valid:
                return  # to go on would only find boards like these
            merit = -pool.distance if self._goal.keep else pool.value
            order = np.lexsort((pool.keys, -merit, pool.faults))[:_POOL_SIZE]
            leader = pool.faults[order[0]], merit[order[0]]
            best, stalled = leader, stalled + 1 if leader == best else 0
            pool = pool.take(order)
            new = self._judge(*seen.fresh(self._changed(pool.codes, rng)), pool.faults[-1])
            pool = pool.joined(new)
        yield new.valid()

    def _starts(self, rng: np.random.Generator) -> Codes:
        goal = self._goal
        if goal.dice:
            codes = Roller(goal.dice, int(rng.integers(1 << 63))).boards(0, self._step_size).codes
        else:
            codes = self._tiles((self._step_size, goal.shape.cells), rng)
        for cell, tile in (Planter(goal, rng).plant() or {}).items():
            codes[:, cell] = goal.tiles.index(tile)
        return codes

    def _changed(self, pool: Codes, rng: np.random.Generator) -> Codes:
        codes = pool[rng.integers(len(pool), size=self._step_size)]
        boards = np.arange(len(codes))
        while len(boards):
            here, there = rng.integers(codes.shape[1], size=(2, len(boards)))
            swap, old = rng.random(len(boards)) < _SWAP_CHANCE, codes[boards, here]
            codes[boards, here] = np.where(
                swap, codes[boards, there], self._tiles(len(boards), rng)
            )
            codes[boards[swap], there[swap]] = old[swap]
            boards = boards[rng.random(len(boards)) < _AGAIN_CHANCE]
        return codes

    def _tiles(self, size: int | tuple[int, int], rng: np.random.Generator) -> Codes:
        return rng.choice(len(self._chances), size, p=self._chances).astype(np.uint8)


def _tile_chances(goal: Goal) -> NDArray[np.float64]:
    """How often a change draws each tile: mostly by its use in the word list."""
    text, fold = goal.rules.words.text, goal.rules.alphabet.fold
    weights = np.array([text.count(fold(tile)) + 1 for tile in goal.tiles]) ** 1.5
    chances: NDArray[np.float64] = 0.95 * weights / weights.sum() + 0.05 / len(weights)
    return chances


class _Seen:
    def __init__(self, symmetry: Symmetry) -> None:
        self._symmetry = symmetry
        self._keys = np.array([np.iinfo(np.uint64).max], np.uint64)  # sorted, with a stop

    def fresh(self, codes: Codes) -> tuple[Codes, NDArray[np.uint64]]:
        """The boards that this climb has not met in any form, once each, and their keys."""
        keys, firsts = np.unique(self._symmetry.keys(codes), return_index=True)
        places = np.searchsorted(self._keys, keys)
        is_new = self._keys[places] != keys
        self._keys = np.insert(self._keys, places[is_new], keys[is_new])
        return codes[firsts[is_new]], keys[is_new]
