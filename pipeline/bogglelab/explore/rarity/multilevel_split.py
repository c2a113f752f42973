"""Multilevel splitting: follows a population of boards into the tail, one level at a time.

The best boards of a population each start a Metropolis chain that stays at or above their level.
The boards that the chains pass through are the next population. The probability of a level is the
product of the shares that were kept on the way to it.
"""

import math
from collections.abc import Callable, Generator

import numpy as np

from bogglelab.explore.odds.paths import PathFinder
from bogglelab.explore.rarity.metropolis import (
    Chains,
    PairModel,
    Proposals,
    accept_trials,
    advance_chains,
)
from bogglelab.explore.sampler.draws import Floats, RandomState
from bogglelab.explore.sampler.supply import Rolls, Supply
from bogglelab.game.topology import Topology

_KEPT = 0.4
_MOST_CHAINS, _MOST_CHAIN_CELLS = 512, 1 << 16
_SAMPLES_PER_CHAIN = 8  # at each level
# What a chain should do at each level, for each cell of the board, and the most that it may.
_CHANGES, _MOST_TRIALS, _MOST_STEPS = 0.25, 2.0, 40
_MOST_DEGREE = 8

Population = Generator[Rolls, Floats, None]  # yields boards, and is sent their values


class Splitter:
    """Populations that move together, since the solver is quickest with many boards."""

    def __init__(
        self, supply: Supply, topology: Topology, grid: Floats, random: RandomState
    ) -> None:
        self._supply, self._grid, self._random = supply, grid, random
        self._picker = np.random.default_rng(int(random[0]))
        self._size = min(_MOST_CHAINS, _MOST_CHAIN_CELLS // len(supply.layout))
        bonuses, left = sum(supply.source.random_bonuses or ()), np.empty(len(supply.dice))
        self._proposals = Proposals(supply.kinds, supply.shows, supply.open_cells, bonuses, left)
        relations = PathFinder.on(topology).touching().astype(np.int8)
        np.fill_diagonal(relations, 2 + np.minimum(relations.sum(axis=0), _MOST_DEGREE))
        weights = np.zeros((3 + _MOST_DEGREE, len(supply.tiles), len(supply.tiles)))
        self._model = PairModel(relations, weights, np.zeros(1))
        self.measured = 0  # boards

    def fill(self, curves: Floats, measure: Callable[[Rolls], Floats], first_rolls: float) -> None:
        """Make each row one population's estimate of the chance of reaching each value of the grid.

        A row is a fair estimate at any moment, although it is 0 beyond what has been reached.
        Each population begins with at least `first_rolls` plain rolls.
        """
        populations = [self._follow(curve, first_rolls) for curve in curves]
        asked = {population: next(population) for population in populations}
        while asked:
            values = measure(Rolls.joined(list(asked.values())))
            self.measured += len(values)
            ends = np.cumsum([len(rolls.codes) for rolls in asked.values()])
            for population, own in zip(list(asked), np.split(values, ends[:-1]), strict=True):
                try:
                    asked[population] = population.send(own)
                except StopIteration:
                    del asked[population]

    def _begin(self, count: float) -> Generator[Rolls, Floats, tuple[Rolls, Floats, float]]:
        """Plain rolls, and the share that was kept. After the first batch, the lowest are not."""
        size = self._size * _SAMPLES_PER_CHAIN
        kept = [self._supply.roll(size, self._random)]
        values = [(yield kept[0])]
        while len(kept) * size < count:
            rolls = self._supply.roll(size, self._random)
            more = yield rolls
            kept.append(rolls.take(np.flatnonzero(more > values[0].min())))
            values.append(more[more > values[0].min()])
        return Rolls.joined(kept), np.concatenate(values), sum(map(len, values)) / len(kept) / size

    def _follow(self, curve: Floats, first_rolls: float) -> Population:
        rolls, values, chance = yield from self._begin(first_rolls)
        level, interval = -math.inf, len(self._supply.layout) // _SAMPLES_PER_CHAIN + 1
        while True:
            ordered, ahead = np.sort(values), self._grid > level
            curve[ahead] = chance * (1 - np.searchsorted(ordered, self._grid[ahead]) / len(values))
            above_lowest = int(np.searchsorted(ordered, ordered[0], "right"))
            if above_lowest == len(values):
                return
            level = float(ordered[max(int((1 - _KEPT) * len(values)), above_lowest)])
            if level >= self._grid[-1]:
                return
            kept = np.flatnonzero(values >= level)
            chance *= len(kept) / len(values)
            starts = self._picker.choice(kept, self._size, replace=len(kept) < self._size)
            steps_done, owners = np.zeros((2, self._size), np.int64)
            current, trials = (rolls.take(starts), values[starts]), rolls.take(starts)
            places = np.tile(starts, _SAMPLES_PER_CHAIN)  # which the samples will overwrite
            rolls, values = rolls.take(places), values[places]
            chains = Chains(*current, steps_done, trials, owners, rolls, values)
            interval = yield from self._run_chains(chains, level, interval)

    def _run_chains(
        self, chains: Chains, level: float, interval: int
    ) -> Generator[Rolls, Floats, int]:
        """Fill `chains.samples`, and return the interval between samples for the next level."""
        # Steps must not change on the way, so they follow a copy of the model.
        model = self._model._replace(weights=self._model.weights.copy())
        width = (
            math.hypot(math.sqrt(model.error[0]), 2 * np.mean(chains.values - level)) or math.inf
        )
        trials = changes = 1
        while count := advance_chains(
            self._proposals, model, width, chains, interval, self._random
        ):
            tried = yield Rolls._make(array[:count] for array in chains.trials)
            trials, changes = (
                trials + count,
                changes + accept_trials(self._model, chains, tried, level),
            )
        cells = max(len(self._supply.open_cells) + self._proposals.bonuses, 8)
        factor = self._size * cells * min(_CHANGES / changes, _MOST_TRIALS / trials)
        return min(math.ceil(factor * interval), _MOST_STEPS * cells // _SAMPLES_PER_CHAIN)
