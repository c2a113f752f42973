"""`design`: the dice, weights or bag that make a metric's mean best."""

import logging
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from bogglelab.config.output_keys import METRICS
from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.config.settings import Settings
from bogglelab.errors import Ending, InputError, error_context
from bogglelab.explore.design.amounts import Change, TileAmounts
from bogglelab.explore.design.design_files import DesignFiles
from bogglelab.explore.design.local_search import FRESH_BOARDS, Constraints, LocalSearch
from bogglelab.explore.sampler.draws import random_state
from bogglelab.explore.sampler.evaluator import MetricEvaluator, batch_size
from bogglelab.explore.sampler.supply import Supply
from bogglelab.game.sources import Bag, Dice, Letters, Source
from bogglelab.messages import counted, mean_text, quote_value
from bogglelab.parallel import Deadline, ThreadPool
from bogglelab.progress import Progress
from bogglelab.results.estimates import Estimate, share_interval
from bogglelab.results.metrics import Metric
from bogglelab.results.moments import Moments
from bogglelab.store.open_settings import open_settings
from bogglelab.values import MAX_INT64, one_or_many, share, whole_number

log = logging.getLogger(__name__)

_SHARE_FOR_JUDGING = 0.15  # of a time limit, at most, for each of `before` and `after`

_HOLD_FORM = 'a metric and a range, as in "score: 150..220".'
_JUDGING_AFTER_INTERRUPT_SECONDS = 2


class Hold(NamedTuple):
    """A metric whose mean must stay in a range."""

    metric: Metric
    low: float
    high: float


class BeforeAndAfter(NamedTuple):
    """A mean on fresh boards, before and after the changes."""

    before: Estimate
    after: Estimate


class _FreshMeans(NamedTuple):
    """What fresh boards show of one source."""

    metric: Estimate
    holds: list[Estimate]
    score: Estimate
    left_out: Estimate  # the share of boards on which the metric has no value


class HeldMean(NamedTuple):
    """A held metric's range, and its mean before and after the changes."""

    metric: str
    low: float
    high: float
    before: Estimate
    after: Estimate
    is_share: bool

    @property
    def met(self) -> bool:
        return self.low <= self.after.value <= self.high


@dataclass(frozen=True, repr=False)
class Design:
    """A designed source, with the metric's mean on fresh boards before and after the changes.

    Of `dice`, `letters` and `bag`, one is set, in the form that the key of that name takes.
    """

    metric: str
    is_share: bool
    changes: list[Change]
    before: Estimate
    after: Estimate
    holds: list[HeldMean]
    score: BeforeAndAfter
    left_out: BeforeAndAfter  # the share of boards on which the metric has no value
    vanished: list[str]  # the tiles that the source had, and no longer has
    timed_out: bool  # whether the time limit ended the search
    source: Source
    settings: str  # the boards and the rules that it started from, in words
    ending: Ending = field(compare=False)

    @property
    def dice(self) -> list[str] | None:
        return ["".join(die) for die in self.source.dice] if isinstance(self.source, Dice) else None

    @property
    def letters(self) -> dict[str, float] | None:
        return self.source.config_value() if isinstance(self.source, Letters) else None

    @property
    def bag(self) -> dict[str, int] | None:
        return self.source.config_value() if isinstance(self.source, Bag) else None

    @property
    def columns(self) -> list[str]:
        """The keys that describe a change."""
        return ["die", "from", "to"] if self.dice else ["from", "to", "amount"]

    def rows(self) -> list[dict[str, object]]:
        return [{name: change[name] for name in self.columns} for change in self.changes]

    def to_json(self) -> dict[str, object]:
        def means(of: "Design | HeldMean | BeforeAndAfter") -> dict[str, object]:
            return {"before": of.before.to_json("mean"), "after": of.after.to_json("mean")}

        holds = [
            {
                "metric": held.metric,
                "low": held.low,
                "high": held.high,
                **means(held),
                "met": held.met,
            }
            for held in self.holds
        ]
        supply = self.dice or self.letters or self.bag
        return {
            self.source.key: supply,
            "changes": self.changes,
            **means(self),
            "holds": holds,
            "score": means(self.score),
            "left_out": means(self.left_out),
            "vanished": self.vanished,
            "timed_out": self.timed_out,
        }

    def __repr__(self) -> str:
        before, after = (
            mean_text(each.value, is_share=self.is_share) for each in (self.before, self.after)
        )
        changes = counted(len(self.changes), "change")
        score = " to ".join(mean_text(each.value, is_share=False) for each in self.score)
        left_out = " to ".join(mean_text(each.value, is_share=True) for each in self.left_out)
        return (
            f"<Design: with {changes}, {self.metric} goes from {before} to {after}; "
            f"mean score {score}; boards left out {left_out}; "
            f"vanished: {' '.join(self.vanished) or 'none'}; timed out: {self.timed_out}>"
        )


def design_source(
    settings: Settings,
    *,
    minimize: object,
    maximize: object,
    changes: object,
    hold: object,
    every_letter: bool,
    time_limit: object,
    out: object,
    workers: object,
) -> Design:
    """Change the configured source to improve one metric, while others are held in their ranges."""
    config = open_settings(settings, "design", [METRICS])
    pool = ThreadPool(workers, time_limit, keep_partial=True)
    if (minimize is None) == (maximize is None):
        raise InputError('Give one metric to minimize or to maximize, such as "word_count < 30".')
    metric, holds = (
        config.metric(maximize if minimize is None else minimize),
        _parse_holds(hold, config),
    )
    most_changes = _parse_changes(changes)
    space = TileAmounts(
        config.playable(config.random_source), config.rules, every_letter=every_letter
    )
    files = None if out is None else DesignFiles(out, config, metric)

    metrics = [metric, *(each.metric for each in holds)]
    judge = MetricEvaluator(config.rules, [*metrics, Metric.of_column("score")], pool)
    lows, highs = np.array([(each.low, each.high) for each in holds]).reshape(-1, 2).T
    constraints = Constraints(-1 if minimize is None else 1, most_changes, lows, highs)
    before = after = _fresh_means(space.supply, judge, config.seed, pool)
    best, timed_out = space.start, False
    if most_changes and not pool.interrupt:
        evaluator = MetricEvaluator(config.rules, metrics, pool)
        search = LocalSearch(space, constraints, evaluator, config.seed, pool)
        has_finished = _improve(search, space, metric, pool)
        best, timed_out = search.best, not (has_finished or pool.interrupt)
    supply, made = space.supply_for(best), space.changes(best)
    if made:
        after = _fresh_means(supply, judge, config.seed, pool)
    elif most_changes and (timed_out or pool.interrupt):
        log.warning("Stopped before any change was found. Allow it more time.")
    elif most_changes:
        log.warning("No change was found that clearly helps.")

    ending = Ending(pool.interrupt)
    if files:
        ending = Ending.after_saving(partial(files.save, supply.source), pool.interrupt)
    return Design(
        str(metric.expression),
        metric.is_share,
        made,
        before.metric,
        after.metric,
        _held_means(holds, before.holds, after.holds),
        BeforeAndAfter(before.score, after.score),
        BeforeAndAfter(before.left_out, after.left_out),
        sorted(set(space.supply.source.supply()) - set(supply.source.supply())),
        timed_out,
        supply.source,
        f"{config.source}; {config.rules}",
        ending,
    )


def _improve(search: LocalSearch, space: TileAmounts, metric: Metric, pool: ThreadPool) -> bool:
    """Run the search in the time that judging leaves, and say whether it reached its end."""

    def progress() -> Progress | None:
        if math.isnan(search.mean):
            return None
        changes = counted(len(space.changes(search.best)), "change")
        mean = mean_text(search.mean, is_share=metric.is_share)
        return Progress(f"{changes}: `{metric.expression}` averages {mean}")

    if pool.time_limit < math.inf:
        # `before` has used this much of its share, and `after` will need as long again.
        spent = _SHARE_FOR_JUDGING * pool.time_limit - pool.deadline.seconds_left
        pool.deadline = Deadline(pool.time_limit - 2.2 * spent)
    with pool.running(progress):
        search.run()
        return True
    return False


def _fresh_means(
    supply: Supply, evaluator: MetricEvaluator, seed: int, pool: ThreadPool
) -> _FreshMeans:
    """Estimate the metrics, of which the last is the score, on boards that no search sees."""
    size, done = batch_size(len(supply.layout)), 0

    def roll(batch: int) -> list[Moments]:
        rolls = supply.roll(size, random_state(seed, "fresh", batch))
        return list(map(Moments.of, evaluator(supply.boards(rolls))))

    allowed = _SHARE_FOR_JUDGING * pool.time_limit
    if pool.interrupt:
        allowed = min(allowed, _JUDGING_AFTER_INTERRUPT_SECONDS)
    totals, pool.deadline = [Moments()] * len(evaluator.metrics), Deadline()
    with pool.running(lambda: Progress("Measuring fresh boards", done * size, FRESH_BOARDS)):
        for more in pool.map(roll, range(FRESH_BOARDS // size)):
            totals = [a + b for a, b in zip(totals, more, strict=True)]
            if done == 0:  # only now, so that compiling does not count
                pool.deadline = Deadline(allowed)
            done += 1
    if not (totals[0].count or pool.interrupt):
        raise InputError(f"`{evaluator.metrics[0].expression}` divides by zero on every board.")
    first, *holds, score = map(Metric.mean, evaluator.metrics, totals)
    boards = totals[-1].count
    return _FreshMeans(first, holds, score, share_interval(boards - totals[0].count, boards))


def _held_means(holds: list[Hold], before: list[Estimate], after: list[Estimate]) -> list[HeldMean]:
    means = []
    for (metric, low, high), old, new in zip(holds, before, after, strict=True):
        means.append(HeldMean(str(metric.expression), low, high, old, new, metric.is_share))
        if not means[-1].met:
            mean = mean_text(new.value, is_share=metric.is_share)
            log.warning("`%s` could not be held in range: its mean is %s.", metric.expression, mean)
    return means


def _parse_changes(given: object) -> float:
    if isinstance(given, str) and given.strip().lower() == "all":
        return math.inf
    with error_context("changes"):
        try:
            return whole_number(given, 0, MAX_INT64)
        except InputError:
            raise InputError(
                f'{quote_value(given)} is neither a whole number, such as 4, nor "all".'
            ) from None


def _parse_holds(given: object, config: ResolvedConfig) -> list[Hold]:
    """Parse texts such as "score: 150..220", or a dict of ranges by metric."""
    with error_context("hold"):
        if isinstance(given, Mapping):
            return [_hold(config.metric(metric), ends) for metric, ends in given.items()]
        holds = []
        for text in one_or_many(given):
            metric, colon, ends = str(text).rpartition(":")
            if not colon:
                raise InputError(f"{quote_value(text)} is not {_HOLD_FORM}")
            holds.append(_hold(config.metric(metric), ends.strip()))
        return holds


def _hold(metric: Metric, ends: object) -> Hold:
    pair = ends if isinstance(ends, tuple | list) else str(ends).split("..", 1)
    texts = ["" if end is None else str(end).strip() for end in pair]
    if len(texts) != 2 or not any(texts):
        raise InputError(f'"{metric.name}: {ends}" is not {_HOLD_FORM}')
    low = share(texts[0]) if texts[0] else -math.inf
    high = share(texts[1]) if texts[1] else math.inf
    if not low < high:
        raise InputError(f"{'..'.join(texts)} is no range for a mean. Put the lower end first.")
    return Hold(metric, low, high)
