"""The search behind `design`.

Each round measures what one more of each tile on each die would do to the metrics, on common
rolls. An integer programme picks the best few changes by those slopes, in several sizes of step.
The steps are then raced on common rolls. When none wins, the samples grow.

A ratio has no value on some boards. No step may improve its mean by making more such boards.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bogglelab.explore.design.amounts import TileAmounts
from bogglelab.explore.design.linear_model import LinearModel, best_step
from bogglelab.explore.sampler.draws import Floats, Ints, random_state
from bogglelab.explore.sampler.evaluator import MetricEvaluator, batch_size
from bogglelab.explore.sampler.supply import Supply
from bogglelab.explore.sampler.tile_trials import try_tiles
from bogglelab.parallel import ThreadPool

_STEPS = (1, 2, 4, 8, 16)  # faces, or hundredths of a bag or of the weight
_SAMPLES = (1 << 10, 1 << 12, 1 << 14)  # boards from which slopes are measured
_SAMPLE_IF_RARE, _RARE = 1 << 16, 0.02
_RACED_PER_SAMPLED = 48
_MOST_ROUNDS = 200
_CLEAR_GAIN, _CLEARLY_WITHIN = 1.5, 3.5  # in standard errors
_MORE_LEFT_OUT = 0.001  # of all boards; with no leeway, chance would bar harmless steps
FRESH_BOARDS = 1 << 20  # that judge the result


class Constraints(NamedTuple):
    """Which way the first metric should go, and the limits on changes and on the other means."""

    sign: int  # 1 to minimize the first metric, and -1 to maximize it
    changes: float
    lows: Floats  # for the means of the other metrics
    highs: Floats


class _Slopes(NamedTuple):
    """What one more of a tile in a group does."""

    means: Floats  # [metric, group, tile]
    left_out: Floats  # [group, tile]: to the share of boards where the first metric has no value


class _RaceResult(NamedTuple):
    """Each array is [entrant, metric], or just [entrant]. The first entrant is the holder."""

    means: Floats
    errors: Floats
    errors_of_gain: Floats  # over the holder
    more_left_out: Floats  # than at the start, as a share of the boards
    errors_of_left_out: Floats


class LocalSearch:
    """Improves the amounts round by round. `best` is the best so far, even after an interrupt."""

    def __init__(
        self,
        space: TileAmounts,
        limits: Constraints,
        evaluator: MetricEvaluator,
        seed: int,
        pool: ThreadPool,
    ) -> None:
        self._space, self._limits, self._evaluator = space, limits, evaluator
        self._seed, self._pool = seed, pool
        self._batch = batch_size(len(space.supply.layout))
        self.best, self.mean = space.start, math.nan
        self._can_leave_out = False  # whether a board with no value has been seen
        self._more_left_out = 0.0  # by `best` than at the start

    def run(self) -> None:
        """Go on until no step clearly helps at the largest sample."""
        race, stage = self._race([self.best], _SAMPLES[0] * _RACED_PER_SAMPLED, "start"), 0
        means, errors = race.means[0], race.errors[0]
        for number in range(_MOST_ROUNDS):
            self.mean = means[0]
            is_rare = (
                self._evaluator.metrics[0].is_share and 0 < min(means[0], 1 - means[0]) < _RARE
            )
            samples = [*_SAMPLES, _SAMPLE_IF_RARE] if is_rare else list(_SAMPLES)
            if stage >= len(samples):
                return
            entrants, race = self._round(means, errors, samples[stage], number)
            winner = self._winner(race)
            self.best, means, errors = entrants[winner], race.means[winner], race.errors[winner]
            self._more_left_out = race.more_left_out[winner]
            if winner == 0:  # no step beat the holder, so measure more finely
                stage += 1

    def _round(
        self, means: Floats, errors: Floats, sample: int, key: object
    ) -> tuple[list[Floats], _RaceResult]:
        slopes, raced = self._slopes(sample, key), sample * _RACED_PER_SAMPLED
        self._can_leave_out |= bool(slopes.left_out.any())
        steps = [(0, self.best), *((n, self._step(slopes, means, errors, n)) for n in _STEPS)]
        sizes, entrants = zip(*{step[1].tobytes(): step for step in steps}.values(), strict=True)
        race = self._race(entrants, raced, key)
        winner, boldest = self._winner(race), int(np.argmin(self._limits.sign * race.means[:, 0]))
        if boldest in (0, winner) or len(means) == 1:
            return list(entrants), race
        # It missed a hold. Aim it again, allowing for how far it landed from where it should have.
        expected = (slopes.means * (entrants[boldest] - self.best)).sum(axis=(1, 2))
        again = self._step(slopes, race.means[boldest] - expected, errors, sizes[boldest])
        finalists = [self.best, entrants[winner], again] if winner else [self.best, again]
        return finalists, self._race(finalists, raced, key)

    def _slopes(self, count: int, key: object) -> _Slopes:
        """Try every tile in every group, on the same rolls."""
        space, supply = self._space, self._space.supply_for(self.best)
        cells = len(supply.open_cells)
        if not space.is_dice:
            count *= cells
        rolls = supply.roll(min(count, self._batch * 4), random_state(self._seed, "slopes", key))
        size = self._batch // len(space.tiles) + 1

        def sum_trials(task: tuple[int, Ints, Ints]) -> tuple[int, Floats]:
            group, boards, cell = task
            codes = np.arange(len(space.tiles))
            values = try_tiles(supply, self._evaluator, rolls.take(boards), cell, codes)
            is_left_out = np.isnan(values)
            return group, np.array([np.nan_to_num(values), ~is_left_out, is_left_out]).sum(axis=2)

        tasks = []
        for group in range(len(space.start)):
            if space.is_dice:
                boards, cell = np.nonzero(rolls.kinds == group)
            else:
                boards = np.arange(len(rolls.codes))
                cell = supply.open_cells[boards % cells]
            tasks += [
                (group, boards[n : n + size], cell[n : n + size]) for n in range(0, len(cell), size)
            ]
        sums = np.zeros((3, len(self._evaluator.metrics), *space.start.shape))
        for group, more in self._pool.map(sum_trials, tasks):
            sums[:, :, group] += more
        totals, counts, missing = sums
        means = totals / np.maximum(counts, 1)
        left_out = missing[0] / np.maximum(counts[0] + missing[0], 1)
        # How many cells of a board one face, one tile or one hundredth is expected to fill.
        filled = cells / len(space.start) / space.start.sum(axis=1, keepdims=True)
        return _Slopes(
            (means - means.mean(axis=2, keepdims=True)) * filled,
            (left_out - left_out.mean(axis=1, keepdims=True)) * filled,
        )

    def _step(self, slopes: _Slopes, means: Floats, errors: Floats, size: int) -> Floats:
        """Pick a step of `size` changes. A longer one aims further inside the holds, as it is less
        exact.
        """
        lows, highs = self._within(errors, _CLEARLY_WITHIN + 1 + size / 2)
        held, lows, highs = slopes.means[1:], lows - means[1:], highs - means[1:]
        if slopes.left_out.any():
            held = np.concatenate([held, slopes.left_out[None]])
            lows, highs = np.append(lows, -np.inf), np.append(highs, -self._more_left_out)
        model = LinearModel(self._limits.sign * slopes.means[0], held, lows, highs)
        return best_step(self._space, self.best, model, size, self._limits.changes, self._pool)

    def _race(self, entrants: Sequence[Floats], count: int, key: object) -> _RaceResult:
        supplies, size = list(map(self._space.supply_for, entrants)), min(self._batch, count // 2)

        def values_of(supply: Supply, number: int) -> Floats:
            rolls = supply.roll(size, random_state(self._seed, key, number))
            return self._evaluator(supply.boards(rolls))

        def roll(number: int) -> tuple[Floats, Floats]:
            values = np.array([values_of(supply, number) for supply in supplies])
            both = np.array([values, values - values[0]])
            sums = [(~np.isnan(both)).sum(axis=3), np.nansum(both, 3), np.nansum(both**2, 3)]
            # Against the start and not the holder, so that the errors of rounds cannot add up.
            start = values_of(self._space.supply, number) if self._can_leave_out else values[0]
            more = np.isnan(values[:, 0]).astype(np.float64) - np.isnan(start[0])
            return np.array(sums), np.array([more, more**2]).sum(axis=2)

        batches = math.ceil(count / size)
        sums, left_out = zip(*self._pool.map(roll, range(batches)), strict=True)
        counts, totals, squares = np.sum(sums, axis=0)
        more, differing = np.sum(left_out, axis=0)
        more_left_out = more / (batches * size)
        errors_of_left_out = np.sqrt(differing) / (batches * size)
        counts = np.maximum(counts, 1)
        spreads = np.sqrt(np.maximum(squares / counts - (totals / counts) ** 2, 0))
        errors = spreads[0] / np.sqrt(np.minimum(counts[0], FRESH_BOARDS))
        return _RaceResult(
            totals[0] / counts[0],
            errors,
            spreads[1] / np.sqrt(counts[1]),
            more_left_out,
            errors_of_left_out,
        )

    def _within(self, errors: Floats, margin: float) -> tuple[Floats, Floats]:
        """The ranges of the holds, narrowed so that fresh boards should be within them too."""
        lows, highs = self._limits.lows, self._limits.highs
        narrowing = np.minimum(margin * errors[..., 1:], (highs - lows) / 3)
        return lows + narrowing, highs - narrowing

    def _winner(self, race: _RaceResult) -> int:
        """Pick the winner: of those that leave no more boards out, first by keeping the holds, and
        then only if it clearly beats the holder.
        """
        lows, highs = self._within(race.errors, _CLEARLY_WITHIN)
        outside = np.maximum(np.maximum(lows - race.means[:, 1:], race.means[:, 1:] - highs), 0)
        misses = (outside / np.maximum(race.errors[:, 1:].max(axis=0), 1e-9)).sum(axis=1)
        costs = self._limits.sign * race.means[:, 0] + _CLEAR_GAIN * race.errors_of_gain[:, 0]
        doubts = _CLEAR_GAIN * race.errors_of_left_out
        left_out = race.more_left_out + doubts
        left_out[0] -= 2 * doubts[0]  # only the holder has the benefit of the doubt
        return int(np.lexsort((costs, misses, left_out > _MORE_LEFT_OUT))[0])
