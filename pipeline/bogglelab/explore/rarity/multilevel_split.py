"""Multilevel splitting: follows a population of boards into the tail, one level at a time.

The best boards of a population each start a Metropolis chain that stays at or above their level.
The boards that the chains pass through are the next population. The probability of a level is the
product of the shares that were kept on the way to it.

A population keeps to one stratum of the boards, as `key_words.py` describes them.
"""

import math
from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple

import numpy as np

from bogglelab.explore.odds.paths import PathFinder
from bogglelab.explore.rarity.metropolis import (
    Chains,
    PairModel,
    Proposals,
    accept_trials,
    advance_chains,
)
from bogglelab.explore.sampler.draws import Floats, Ints, RandomState
from bogglelab.explore.sampler.supply import Rolls, Supply
from bogglelab.game.topology import Topology

_KEPT = 0.4
_MOST_CHAINS, _MOST_CHAIN_CELLS = 512, 1 << 16
_SAMPLES_PER_CHAIN = 8  # at each level
# What a chain should do at each level, for each cell of the board, and the most that it may.
_CHANGES, _MOST_TRIALS, _MOST_STEPS = 0.25, 2.0, 40
_MOST_DEGREE = 8


class Measures(NamedTuple):
    """What solving some boards showed. Each array has an entry for each board."""

    levels: Floats
    strata: Ints
    key_words: Ints  # how many words of its stratum the board holds

    def take(self, which: slice) -> "Measures":
        return Measures(self.levels[which], self.strata[which], self.key_words[which])

    def within(self, stratum: int) -> Floats:
        """Return the levels, with -inf for a board of another stratum."""
        return np.where(self.strata == stratum, self.levels, -np.inf)


Planted = tuple[Rolls, Floats]  # boards and their weights
Population = Generator[Rolls, Measures, None]  # yields boards, and is sent their measures
_Start = Generator[Rolls, Measures, tuple[Rolls, Floats, float]]  # boards, levels and their chance


class Splitter:
    """Populations that move together, since the solver is quickest with many boards."""

    def __init__(
        self, supply: Supply, topology: Topology, grid: Floats, random: RandomState
    ) -> None:
        self._supply, self._grid, self._random = supply, grid, random
        self._picker = np.random.default_rng(int(random[0]))
        self._size = min(_MOST_CHAINS, _MOST_CHAIN_CELLS // len(supply.layout))
        self._population = self._size * _SAMPLES_PER_CHAIN
        bonuses, left = sum(supply.source.random_bonuses or ()), np.empty(len(supply.dice))
        self._proposals = Proposals(supply.kinds, supply.shows, supply.open_cells, bonuses, left)
        relations = PathFinder.on(topology).touching().astype(np.int8)
        np.fill_diagonal(relations, 2 + np.minimum(relations.sum(axis=0), _MOST_DEGREE))
        weights = np.zeros((3 + _MOST_DEGREE, len(supply.tiles), len(supply.tiles)))
        self._model = PairModel(relations, weights, np.zeros(1))
        self.measured = 0  # boards

    def fill(
        self,
        curves: Floats,
        measure: Callable[[Rolls], Measures],
        first_rolls: float,
        planted: Sequence[Sequence[Planted]],
    ) -> None:
        """Estimate the chance of reaching each level, in `curves[estimate, stratum, level]`.

        A curve is a fair estimate at any moment, although it is 0 beyond what has been reached.
        Stratum 0 begins with at least `first_rolls` plain rolls, unless that is 0. Each other
        begins with its boards in `planted[estimate]`.
        """
        populations = []
        for own_curves, own_planted in zip(curves, planted, strict=True):
            if first_rolls:
                populations.append(self._follow(own_curves[0], 0, self._begin_rolled(first_rolls)))
            for stratum, (rolls, weights) in enumerate(own_planted, 1):
                if len(weights):
                    start = self._begin_planted(stratum, rolls, weights)
                    populations.append(self._follow(own_curves[stratum], stratum, start))
        asked = {population: next(population) for population in populations}
        while asked:
            measures, start_at = measure(Rolls.joined(list(asked.values()))), 0
            self.measured += len(measures.levels)
            for population, rolls in list(asked.items()):
                own = slice(start_at, start_at + len(rolls.codes))
                start_at = own.stop
                try:
                    asked[population] = population.send(measures.take(own))
                except StopIteration:
                    del asked[population]

    def _begin_rolled(self, count: float) -> _Start:
        """Plain rolls, and the share that was kept. After the first batch, the lowest are not."""
        size = self._population
        kept = [self._supply.roll(size, self._random)]
        first = yield kept[0]
        values, lowest = [first.within(0)], first.levels.min()
        while len(kept) * size < count:
            rolls = self._supply.roll(size, self._random)
            more = (yield rolls).within(0)
            kept.append(rolls.take(np.flatnonzero(more > lowest)))
            values.append(more[more > lowest])
        return Rolls.joined(kept), np.concatenate(values), sum(map(len, values)) / len(kept) / size

    def _begin_planted(self, stratum: int, rolls: Rolls, weights: Floats) -> _Start:
        """An even sample of a stratum's boards, and the chance of that stratum."""
        measures = yield rolls
        weights = np.where(measures.strata == stratum, weights, 0)
        ends = np.cumsum(weights / np.maximum(measures.key_words, 1))
        points = (np.arange(self._population) + self._picker.random()) / self._population
        chosen = np.searchsorted(ends[:-1], points * ends[-1], "right")
        return rolls.take(chosen), measures.within(stratum)[chosen], float(ends[-1])

    def _follow(self, curve: Floats, stratum: int, start: _Start) -> Population:
        rolls, values, chance = yield from start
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
            interval = yield from self._run_chains(chains, stratum, level, interval)

    def _run_chains(
        self, chains: Chains, stratum: int, level: float, interval: int
    ) -> Generator[Rolls, Measures, int]:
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
            measures = yield Rolls._make(array[:count] for array in chains.trials)
            tried = measures.within(stratum)
            trials, changes = (
                trials + count,
                changes + accept_trials(self._model, chains, tried, level),
            )
        cells = max(len(self._supply.open_cells) + self._proposals.bonuses, 8)
        factor = self._size * cells * min(_CHANGES / changes, _MOST_TRIALS / trials)
        return min(math.ceil(factor * interval), _MOST_STEPS * cells // _SAMPLES_PER_CHAIN)
