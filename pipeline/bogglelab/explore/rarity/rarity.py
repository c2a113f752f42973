"""`rarity`: the probability that a board meets a condition, and each value on the way to it."""

import itertools
import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bogglelab.config.output_keys import METRICS
from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.config.settings import Settings
from bogglelab.errors import Ending
from bogglelab.explore.odds.karp_luby import KarpLubySampler
from bogglelab.explore.rarity.best_words import BestWords
from bogglelab.explore.rarity.key_words import (
    Stratum,
    find_strata,
    strata_of,
    unseen_chances,
    with_strata,
)
from bogglelab.explore.rarity.multilevel_split import Measures, Planted, Splitter
from bogglelab.explore.rarity.target import Target
from bogglelab.explore.sampler.draws import Floats, random_state
from bogglelab.explore.sampler.evaluator import batch_size, game_attrs
from bogglelab.explore.sampler.supply import Rolls, Supply
from bogglelab.game.board import BoardBatch, Boards
from bogglelab.game.rules import Rules
from bogglelab.messages import counted
from bogglelab.parallel import ThreadPool
from bogglelab.progress import Progress
from bogglelab.results.columns import weighted_columns
from bogglelab.results.conditions import Threshold
from bogglelab.results.estimates import (
    ENOUGH_ESTIMATES,
    Estimate,
    effective_count,
    log_mean_intervals,
    share_intervals,
)
from bogglelab.results.scored_batch import ScoredBatch
from bogglelab.results.scorer import Scorer
from bogglelab.store.open_settings import open_settings
from bogglelab.values import precision_share

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

_MOST_POINTS = 200
_PATIENCE = 1 << 23  # boards to solve before giving up on what was never seen
_COMMON = 16  # hits in a first batch, from which on plain rolls are quicker
_WELL_SEEN = 400  # hits in plain rolls, which then give that point of the curve
_ESTIMATES_IN_A_TASK = 8
_FEWEST_EFFECTIVE = 8
_LEAST_MARGIN = 1e-3  # of one estimate: equal ones may all have missed a rare kind of board
_MOST_ESTIMATES = 512  # at a precision of 20%, unless there is a time limit


class CurvePoint(NamedTuple):
    """The probability that a board reaches one value. It is NaN if none was found that does."""

    value: float
    probability: Estimate


@dataclass(frozen=True)
class RarityResult:
    """The answer, and for a single threshold the curve that ends at it."""

    config: ResolvedConfig
    target: Target
    probability: Estimate
    curve: list[CurvePoint]
    boards_solved: int
    settled: bool
    ending: Ending

    def rows(self) -> list[dict[str, object]]:
        """Return the curve, or else the answer alone, with no value."""
        points = self.curve or [CurvePoint(math.nan, self.probability)]
        return [{"value": value, **each.to_columns("probability")} for value, each in points]

    def to_json(self) -> dict[str, object]:
        return {
            **self.probability.to_json("probability"),
            "settled": self.settled,
            "boards_solved": self.boards_solved,
            "curve": [
                {"value": value, **each.to_json("probability")} for value, each in self.curve
            ],
        }

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        frame, threshold = pd.DataFrame(self.rows()), self.target.threshold
        frame.attrs = {
            "column": str(threshold.expression) if threshold else None,
            "upwards": self.target.sign > 0,
            "boards_solved": self.boards_solved,
            "settled": self.settled,
            **game_attrs(self.config),
        }
        return frame


def find_rarity(
    settings: Settings, condition: object, *, precision: object, time_limit: object, workers: object
) -> RarityResult:
    """Estimate the probability of a condition, until it is settled, hopeless or out of time."""
    config = open_settings(settings, "rarity", [METRICS])
    pool = ThreadPool(workers, time_limit, keep_partial=True)
    supply, target = (
        Supply(config.playable(config.random_source)),
        Target.of(config.condition(condition), weighted_columns(config.rules.tags)),
    )
    estimator = _TailEstimator(
        supply, config.rules, target, precision_share(precision), config.seed, pool
    )
    with pool.running(estimator.progress):
        estimator.run()

    curve, is_settled = estimator.points(), estimator.is_settled()
    probability = curve[-1].probability
    if math.isnan(probability.value) and pool.is_cut_short:
        log.warning("Stopped before any board with %s was found. Allow it more time.", target)
    elif math.isnan(probability.value):
        log.warning(
            "No board with %s was found. It is impossible, or rarer than could be seen.", target
        )
    elif not is_settled and estimator.misses_pairs():
        log.warning(
            "The estimate has not settled: two very rare words could reach %s together, and only "
            "the upper end of the interval allows for that.",
            target,
        )
    elif not is_settled:
        log.warning("The estimate has not settled, so its interval is wide. Allow it more time.")
    shown = curve if target.threshold else []
    return RarityResult(
        config,
        target,
        probability,
        shown,
        estimator.boards_solved,
        is_settled,
        Ending(pool.interrupt),
    )


class _TailEstimator:
    """Estimates the probability of each level on a grid that ends at the target's.

    A common level is counted on plain rolls. A rare one is reached by multilevel splitting or, if
    one word decides it, by planting words. Splitting also starts from the key words of short lists.
    """

    def __init__(
        self,
        supply: Supply,
        rules: Rules,
        target: Target,
        precision: float,
        seed: int,
        pool: ThreadPool,
    ) -> None:
        self._supply, self._target, self._precision = supply, target, precision
        self._scorer, self._seed, self._pool = Scorer(rules, target.condition.columns), seed, pool
        self._grid = np.array([target.level])
        self._rolled, self._hits = 0, np.zeros(1)  # of plain rolls
        self._least, self._risen = 0.0, 0  # the least level rolled, and how many rolls beat it
        self._word_bound: Threshold | None = None  # set if words are to be planted
        self._strata: list[Stratum] = []
        self._stratum_columns: list[str] = []
        self._curves: list[Floats] = []  # independent estimates
        self._sums = np.zeros((1, 1))  # of those estimates: [stratum, level]
        self._first: Floats | None = None  # the first task's curves, which grow while it runs
        self.boards_solved = 0

    def run(self) -> None:
        [first] = self._pool.map(self._roll, [0])
        self._pool.start_clock()
        self._choose_method(first)
        self._count(first)
        if self._hits[-1] < _COMMON and not self._word_bound:
            self._pool.call(partial(self._find_key_words, first))
        if self._wants_rolls():
            for scored in self._pool.map(self._roll, itertools.count(1)):
                self._count(scored)
                if not self._wants_rolls():
                    break
        if self._hits[-1] >= _COMMON or not (self._risen or self._word_bound or self._strata):
            return
        estimate = self._planting(self._word_bound) if self._word_bound else self._split
        for curves, solved in self._pool.map(estimate, itertools.count()):
            self._curves += list(curves.sum(axis=1))
            self._sums = self._sums + curves.sum(axis=0)
            self.boards_solved += solved
            if self.is_settled() or self._is_hopeless():
                return

    def points(self) -> list[CurvePoint]:
        values = self._target.sign * self._grid + 0.0  # which turns -0 into 0
        if self._target.threshold:
            values[-1] = self._target.threshold.value
        listed = (values.astype(np.int64) if _are_whole(values) else values).tolist()
        curve = self._curve()
        curve[0, curve[0] == 0] = math.nan  # to find no board is not to show that there is none
        return list(map(CurvePoint, listed, map(Estimate._make, curve.T.tolist())))

    def is_settled(self) -> bool:
        answer = Estimate(*self._curve()[:, -1])
        is_enough = self._hits[-1] >= _COMMON or (
            len(self._curves) >= ENOUGH_ESTIMATES
            and effective_count(np.array(self._curves)[:, -1]) >= _FEWEST_EFFECTIVE
        )
        return bool(is_enough and answer.margin <= self._precision * answer.value)

    def misses_pairs(self) -> bool:
        """Say whether boards with two rare words matter, which more estimates would not find."""
        return bool(self._unseen()[-1] > self._precision * self._curve()[0, -1])

    def progress(self) -> Progress | None:
        """Report the furthest point that has been reached."""
        if not self._rolled:
            return None
        points, threshold = self.points(), self._target.threshold
        found = [point for point in points if point.probability.value > 0]
        if not found:
            return Progress(f"{self._target}: none in {counted(self.boards_solved, 'board')}")
        value, probability = found[-1]
        reached = threshold._replace(value=value) if threshold else self._target
        percent, low, high = probability.scaled(100)
        text = f"{reached}: {percent:.2g}% ({low:.2g} to {high:.2g})"
        if self._curves or self._first is None:
            text += f", from {counted(self.boards_solved, 'board')}"
        return Progress(text)

    def _choose_method(self, first: ScoredBatch) -> None:
        """Lay out the grid, and decide whether to plant words, from the first plain rolls."""
        levels, bound = self._target.levels(first), self._target.best_word_bound()
        self._least = levels.min()
        if self._target.threshold:
            if self._target.sign < 0:  # or the long tail on the far side would take most points
                levels = levels[levels >= np.sort(levels)[len(levels) // 2]]
            self._grid, self._word_bound = _grid(levels, self._target.level), bound
        elif bound and (first.numbers(bound.expression.text) >= bound.value).sum() < _COMMON:
            self._word_bound = bound  # the word is a rare part of the condition
        self._hits = np.zeros(len(self._grid))

    def _find_key_words(self, first: ScoredBatch) -> None:
        """Divide the boards into strata, if some rare words go far towards the target alone."""
        supply, rules, target = self._supply, self._scorer.rules, self._target
        strata = find_strata(
            supply, rules, target, first, self._score, self._seed, self._pool.pause
        )
        if not strata:
            return
        rules, self._stratum_columns = with_strata(rules, strata)
        self._scorer = Scorer(rules, [*target.condition.columns, *self._stratum_columns])
        self._strata = strata
        risen = first.boards.take(np.flatnonzero(target.levels(first) > self._least))
        if len(risen):  # only those with no key word are a first step for stratum 0
            stratum, _ = strata_of(self._score(risen), self._stratum_columns)
            self._risen = int(np.count_nonzero(stratum == 0))

    def _wants_rolls(self) -> bool:
        """Say whether to roll on: to settle a common level, or to find a first step up."""
        if self._hits[-1] >= _COMMON:
            return not self.is_settled()
        if self._word_bound or self._strata:
            return False
        return self._risen < _COMMON and self._rolled < _PATIENCE

    def _is_hopeless(self) -> bool:
        if self._pool.time_limit < math.inf:
            return False
        if len(self._curves) < ENOUGH_ESTIMATES:
            return False
        if self._curve()[0, -1]:
            if self.misses_pairs():
                return True
            return len(self._curves) >= _MOST_ESTIMATES * max(0.2 / self._precision, 1) ** 2
        has_tried = self.boards_solved >= _PATIENCE or len(self._curves) >= _MOST_ESTIMATES
        return has_tried or bool(self._word_bound)

    def _unseen(self) -> Floats:
        return unseen_chances(self._strata, self._sums / max(len(self._curves), 1), self._grid)

    def _score(self, boards: Boards) -> ScoredBatch:
        return self._scorer.score(BoardBatch.numbered(boards), self._pool.pause)

    def _measure(self, rolls: Rolls) -> Measures:
        scored = self._score(self._supply.boards(rolls))
        return Measures(self._target.levels(scored), *strata_of(scored, self._stratum_columns))

    def _roll(self, number: int) -> ScoredBatch:
        size, random = (
            batch_size(len(self._supply.layout)),
            random_state(self._seed, "roll", number),
        )
        return self._score(self._supply.boards(self._supply.roll(size, random)))

    def _count(self, scored: ScoredBatch) -> None:
        levels = self._target.levels(scored)
        self._hits += len(levels) - np.searchsorted(np.sort(levels), self._grid)
        self._risen += int(np.count_nonzero(levels > self._least))
        self._rolled += len(levels)
        self.boards_solved += len(levels)

    def _split(self, number: int) -> tuple[Floats, int]:
        """Make one task's curves, as [estimate, stratum, level]. Also count the boards solved."""
        curves = np.zeros((_ESTIMATES_IN_A_TASK, len(self._strata) + 1, len(self._grid)))
        if number == 0:
            self._first = curves
        topology = self._scorer.rules.topology(self._supply.source.shape)
        splitter = Splitter(
            self._supply, topology, self._grid, random_state(self._seed, "split", number)
        )
        planted = [
            self._plant_key_words((self._seed, "plant", number, row)) for row in range(len(curves))
        ]
        first_rolls = 8 * self._rolled / self._risen if self._risen else 0
        splitter.fill(curves, self._measure, first_rolls, planted)
        return curves, splitter.measured

    def _plant_key_words(self, key: object) -> list[Planted]:
        """Draw boards for each stratum. Paths are counted anew, so that their error shows."""
        if not self._strata:
            return []
        sampler = KarpLubySampler(self._supply, self._scorer.rules, key, {}, self._pool.pause)
        random = random_state(key)
        return [stratum.plant(self._supply, sampler, random) for stratum in self._strata]

    def _planting(self, bound: Threshold) -> Callable[[int], tuple[Floats, int]]:
        """Build what `_split` is for splitting: it makes one curve by planting words."""
        best_words = BestWords(self._supply, self._scorer.rules, bound.expression.text, bound.value)

        def estimate(number: int) -> tuple[Floats, int]:
            scored, weights = best_words.sample((self._seed, number), self._score, self._pool.pause)
            curve = (self._target.levels(scored) >= self._grid[:, None]) @ weights
            return curve[None, None], len(scored)

        return estimate

    def _curve(self) -> Floats:
        """Return the probabilities at the points of the grid, and their low and high ends."""
        if not self._rolled:
            return np.array([[0.0], [0.0], [1.0]]).repeat(len(self._grid), axis=1)
        curve, curves = share_intervals(self._hits, self._rolled), np.array(self._curves)
        if not self._curves and self._first is not None:
            curves = self._first.sum(axis=1)
        if len(curves) > 1:
            far = (self._hits < _WELL_SEEN) & curves.any(axis=0)
            mean, low, high = log_mean_intervals(curves[:, far])
            margin = mean * _LEAST_MARGIN / len(curves)
            curve[:, far] = mean, np.minimum(low, mean - margin), np.maximum(high, mean + margin)
            curve[2] += self._unseen()
        return np.minimum.accumulate(np.minimum(curve, 1), axis=1)


def _grid(levels: Floats, target: float) -> Floats:
    """Space levels from the least seen to the target: closely at first, and then further apart."""
    seen = levels[np.isfinite(levels)]
    if not len(seen) or target <= seen.min():
        return np.array([target])
    scale = min(4 * seen.std() or 1, target - seen.min())
    grid = seen.min() - scale + np.geomspace(scale, target - seen.min() + scale, _MOST_POINTS)
    grid = np.round(grid) if _are_whole(seen) else grid[:-1]
    return np.unique([*grid[grid < target], target])


def _are_whole(values: Floats) -> bool:
    return bool(np.all((values == np.round(values)) & (np.abs(values) < 2**53)))
