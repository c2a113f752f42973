"""`rarity`: the chance that a board reaches a value, and each value on the way."""

import ast
import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bogglelab.chance.work import Work, as_precision
from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.errors import InputError
from bogglelab.explore.rarity.best_words import DECIDED_BY, BestWords
from bogglelab.explore.rarity.multilevel_split import Splitter
from bogglelab.explore.sampler.draws import Floats, random_state
from bogglelab.explore.sampler.evaluator import (
    MetricEvaluator,
    batch_size,
    described,
    metric_of,
    named_or_parsed,
    playable,
)
from bogglelab.explore.sampler.supply import Rolls, Supply
from bogglelab.messages import counted
from bogglelab.results.estimates import TAIL, Estimate, wilson
from bogglelab.results.expressions import Expression

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

_MOST_POINTS = 200
_PATIENCE = 1 << 23  # boards to solve before giving up on what was never seen
_COMMON = 16  # hits in a first batch, from which on plain rolls are quicker
_WELL_SEEN = 400  # hits in a first batch, which then gives that point of the curve
_POPULATIONS_IN_A_TASK = 8
_FEWEST_ESTIMATES, _FEWEST_EFFECTIVE = 16, 8
_MOST_ESTIMATES = 512  # at a precision of 20%, unless there is a time limit


class Goal(NamedTuple):
    metric: Expression
    upwards: bool
    value: float

    @classmethod
    def parse(cls, written: object, setup: ResolvedConfig) -> "Goal":
        match named_or_parsed(setup, written).tree:
            case ast.Compare(left, [ast.GtE() | ast.LtE() | ast.Gt() | ast.Lt() as op], [right]):
                metric, bound = (
                    metric_of(setup, ast.unparse(left)),
                    Expression.parse(ast.unparse(right)),
                )
                upwards = isinstance(op, ast.GtE | ast.Gt)
                value = math.nan if bound.columns else float(bound.evaluate(np.array, 1)[0])
                if math.isfinite(value) and isinstance(op, ast.GtE | ast.LtE):
                    return cls(metric, upwards, value)
                if math.isfinite(value) and isinstance(metric.tree, ast.Name):  # whole numbers
                    return cls(
                        metric, upwards, math.floor(value) + 1 if upwards else math.ceil(value) - 1
                    )
        raise InputError(
            f"`{written}` is not a value to reach. Give a column, then >= or <=, and then a "
            'number, as in "score >= 2500".'
        )

    @property
    def sign(self) -> int:
        return 1 if self.upwards else -1

    def __str__(self) -> str:
        return f"{self.metric} {'≥' if self.upwards else '≤'} {self.value:,.12g}"


class Point(NamedTuple):
    value: float
    chance: Estimate


@dataclass(frozen=True)
class Rarity:
    goal: Goal
    curve: list[Point]  # it ends at the goal
    boards_solved: int
    settled: bool

    @property
    def chance(self) -> Estimate:
        return self.curve[-1].chance

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(
            {"value": v, **chance.columns("probability")} for v, chance in self.curve
        )
        frame.attrs.update(column=str(self.goal.metric), upwards=self.goal.upwards)
        frame.attrs.update(boards_solved=self.boards_solved, settled=self.settled)
        return frame


def rarity_of(setup: ResolvedConfig, condition: object, precision: object, work: Work) -> Rarity:
    supply, goal = Supply(playable(setup)), Goal.parse(condition, setup)
    evaluator = MetricEvaluator(setup.rules, [goal.metric], work)
    job = _Job(supply, evaluator, goal, as_precision(precision), setup.seed, work)
    with work:
        job.run()
    found = job.result()
    if not found.chance.value and work.is_cut_short:
        log.warning("Stopped before any board with %s was found. Allow it more time.", goal)
    elif not found.chance.value:
        log.warning(
            "No board with %s was found. It is impossible, or rarer than could be seen.", goal
        )
    elif not found.settled:
        log.warning("The estimate has not settled, so its interval is wide. Allow it more time.")
    return found


class _Job:
    """Values are multiplied by the goal's sign, so that the way is always up."""

    def __init__(
        self,
        supply: Supply,
        evaluator: MetricEvaluator,
        goal: Goal,
        precision: float,
        seed: int,
        work: Work,
    ) -> None:
        self._supply, self._evaluator, self._goal = supply, evaluator, goal
        self._precision, self._seed, self._work = precision, seed, work
        self._batch = batch_size(len(supply.layout))
        self._grid = np.array([goal.sign * goal.value], np.float64)
        self._rolled, self._hits = 0, np.zeros(1)  # of plain rolls
        self._least, self._risen = 0.0, 0  # the least value rolled, and how many rolls beat it
        self._is_one_word = goal.upwards and goal.metric.text in DECIDED_BY
        self._solved = 0
        self._curves: list[Floats] = []  # independent estimates
        self._first: Floats | None = None  # the first task's, which grow while it runs

    def run(self) -> None:
        [first] = self._work.map(self._roll, [0])
        self._work.start_clock()
        # Downwards, the long tail on the far side of the median would take most of the points.
        shown = first if self._goal.upwards else first[first >= np.sort(first)[len(first) // 2]]
        self._grid, self._least = _grid(shown, self._grid[-1]), first.min()
        self._hits = np.zeros(len(self._grid))
        self._count(first)
        self._work.status = self._status
        if self._wants_rolls():
            for values in self._work.map(self._roll, count(1)):
                self._count(values)
                if not self._wants_rolls():
                    break
        if self._hits[-1] >= _COMMON or not (self._risen or self._is_one_word):
            return
        for curves, solved in self._work.map(self._estimator(), count()):
            self._curves += list(curves)
            self._solved += solved
            if self._is_settled() or self._is_hopeless():
                return

    def _wants_rolls(self) -> bool:
        """Plain rolls give a common value, or a first step if nearly all boards have the least."""
        if self._hits[-1] >= _COMMON:
            return not self._is_settled()
        return not self._is_one_word and self._risen < _COMMON and self._rolled < _PATIENCE

    def _is_hopeless(self) -> bool:
        if self._work.time_limit < math.inf:
            return False
        if self._curve()[0, -1]:
            return len(self._curves) >= _MOST_ESTIMATES * max(0.2 / self._precision, 1) ** 2
        has_tried = self._is_one_word or self._solved >= _PATIENCE
        return has_tried and len(self._curves) >= _FEWEST_ESTIMATES

    def result(self) -> Rarity:
        values = self._goal.sign * self._grid + 0.0
        values = values.astype(np.int64) if _are_whole(values) else values
        chances = map(Estimate._make, self._curve().T.tolist())
        curve = list(map(Point, values.tolist(), chances))
        return Rarity(self._goal, curve, self._solved, self._is_settled())

    def _measure(self, rolls: Rolls) -> Floats:
        values = self._goal.sign * self._evaluator(self._supply.boards(rolls))[0]
        return np.where(np.isnan(values), -np.inf, values)

    def _roll(self, number: int) -> Floats:
        return self._measure(
            self._supply.roll(self._batch, random_state(self._seed, "roll", number))
        )

    def _count(self, values: Floats) -> None:
        self._hits += len(values) - np.searchsorted(np.sort(values), self._grid)
        self._risen += int(np.count_nonzero(values > self._least))
        self._rolled, self._solved = self._rolled + len(values), self._solved + len(values)

    def _estimator(self) -> Callable[[int], tuple[Floats, int]]:
        """From a task's number to its independent curves, and the boards that it solved."""
        column, best_words = self._goal.metric.text, None
        if self._is_one_word:
            best_words = BestWords(self._supply, self._evaluator, column, self._grid)

        def estimate(number: int) -> tuple[Floats, int]:
            curves = np.zeros((1 if best_words else _POPULATIONS_IN_A_TASK, len(self._grid)))
            if best_words:
                return curves, best_words.estimate(
                    (self._seed, number), self._work.pause, curves[0]
                )
            if number == 0:
                self._first = curves
            random = random_state(self._seed, "split", number)
            topology = self._evaluator.rules.topology(self._supply.source.shape)
            splitter = Splitter(self._supply, topology, self._grid, random)
            splitter.fill(curves, self._measure, 8 * self._rolled / self._risen)
            return curves, splitter.measured

        return estimate

    def _curve(self) -> Floats:
        """[chance, low, high] at each point of the grid."""
        curve = (
            np.array(wilson(self._hits, self._rolled))
            if self._rolled
            else np.array([[0.0], [0], [1]])
        )
        curves = (
            np.array(self._curves) if self._curves or self._first is None else self._first.copy()
        )
        if len(curves) > 1:
            far = (self._hits < _WELL_SEEN) & curves.any(axis=0)
            curve[:, far] = _mean_of(curves[:, far])
        return np.minimum.accumulate(np.minimum(curve, 1), axis=1)

    def _is_settled(self) -> bool:
        chance, low, high = self._curve()[:, -1]
        is_enough = self._hits[-1] >= _COMMON or (
            len(self._curves) >= _FEWEST_ESTIMATES
            and _effective(np.array(self._curves)[:, -1]) >= _FEWEST_EFFECTIVE
        )
        return bool(is_enough and high - low <= 2 * self._precision * chance)

    def _status(self) -> str:
        curve = self._curve()
        at = max(int(np.count_nonzero(curve[0])) - 1, 0)
        reached, (chance, low, high) = (
            self._goal._replace(value=self._goal.sign * self._grid[at]),
            curve[:, at],
        )
        done = (
            f", from {counted(self._solved, 'board')}"
            if self._curves or self._first is None
            else ""
        )
        return f"{reached}: {chance:.2g} ({low:.2g} to {high:.2g}){done}"


def _grid(values: Floats, goal: float) -> Floats:
    """Values from the least seen to the goal: close together at first, and then further apart."""
    seen = values[np.isfinite(values)]
    if not len(seen) or goal <= seen.min():
        return np.array([goal])
    scale = min(4 * seen.std() or 1, goal - seen.min())
    grid = seen.min() - scale + np.geomspace(scale, goal - seen.min() + scale, _MOST_POINTS)
    grid = np.round(grid) if _are_whole(seen) else grid[:-1]
    return np.unique([*grid[grid < goal], goal])


def _are_whole(values: Floats) -> bool:
    return bool(np.all((values == np.round(values)) & (np.abs(values) < 2**53)))


def _effective(estimates: Floats) -> Any:
    """How many equal estimates these are worth: 1, if one of them outweighs the rest."""
    scaled = estimates / np.maximum(estimates.max(axis=0), 1e-300)
    return scaled.sum(axis=0) ** 2 / np.maximum(np.square(scaled).sum(axis=0), 1)


def _mean_of(estimates: Floats) -> Floats:
    """Means, with Student's interval on a log scale, since such estimates lean to the right."""
    from scipy.special import stdtrit

    mean = estimates.mean(axis=0)
    error = (estimates / mean).std(axis=0, ddof=1) / math.sqrt(len(estimates))
    factor = np.exp(stdtrit(np.maximum(_effective(estimates) - 1, 1), 1 - TAIL) * error)
    if len(estimates) < _FEWEST_ESTIMATES:  # a few can agree by luck, and all be too low
        factor = np.maximum(factor**2, 2)
    return np.array([mean, mean / factor, mean * factor])


def rarity(
    condition: str,
    *,
    precision: float | str = "20%",
    time_limit: float | str | None = None,
    workers: int | None = None,
    config: Any = None,
    variant: str | None = None,
    **settings: Any,
) -> "pd.DataFrame":
    """The chance of reaching each value, up to the last row's: that of, say, `"score >= 2500"`.

    `attrs["settled"]` says whether the precision was met. `settings` are keys of a config.
    """
    setup = ResolvedConfig.from_keywords(config, settings, variant)
    frame = rarity_of(setup, condition, precision, Work(workers, time_limit)).frame()
    frame.attrs.update(described(setup))
    return frame
