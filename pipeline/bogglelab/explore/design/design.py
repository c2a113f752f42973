"""`design`: dice, weights or a bag that make a metric's mean best."""

import logging
import math
import os
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bogglelab.analysis.metric_choice import Metric
from bogglelab.chance.work import Work
from bogglelab.config.output_keys import METRICS
from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.errors import InputError, error_context
from bogglelab.explore.design.amounts import Change, TileAmounts
from bogglelab.explore.design.design_files import destination, save_supply
from bogglelab.explore.design.local_search import FRESH_BOARDS, Constraints, LocalSearch
from bogglelab.explore.sampler.draws import random_state
from bogglelab.explore.sampler.evaluator import MetricEvaluator, batch_size, metric_of, playable
from bogglelab.explore.sampler.supply import Supply
from bogglelab.messages import counted, quote_value
from bogglelab.results.expressions import Expression
from bogglelab.results.tally import Moments
from bogglelab.values import MAX_INT64, number, whole_number

log = logging.getLogger(__name__)

_SHARE_FOR_JUDGING = 0.15  # of a time limit, at most, for each of `before` and `after`


class Mean(NamedTuple):
    """A metric's mean over fresh boards. `before.mean` and `before["mean"]` are the same."""

    mean: float
    ci95: tuple[float, float]

    def __getitem__(self, key: Any) -> Any:
        return getattr(self, key) if isinstance(key, str) else tuple(self)[key]


class Held(NamedTuple):
    metric: str
    low: float
    high: float
    before: Mean
    after: Mean

    @property
    def met(self) -> bool:
        return self.low <= self.after.mean <= self.high


@dataclass(frozen=True, repr=False)
class Design:
    """Of `dice`, `letters` and `bag`, one is set, in the form that the key of that name takes."""

    metric: str
    changes: list[Change]
    before: Mean
    after: Mean
    holds: list[Held]
    dice: list[str] | None = None
    letters: dict[str, float] | None = None
    bag: dict[str, int] | None = None

    def __repr__(self) -> str:
        means = f"from {self.before.mean:.4g} to {self.after.mean:.4g}"
        return f"<Design: with {counted(len(self.changes), 'change')}, {self.metric} goes {means}>"


class _Hold(NamedTuple):
    metric: Expression
    low: float
    high: float

    @classmethod
    def parse(cls, text: object, setup: ResolvedConfig) -> "_Hold":
        written, colon, ends = str(text).rpartition(":")
        low, dots, high = (part.strip() for part in ends.partition(".."))
        with error_context("hold"):
            if not (colon and dots and (low or high)):
                raise InputError(
                    f'{quote_value(text)} is not a metric and a range, as in "score: 150..220".'
                )
            hold = cls(metric_of(setup, written), _end(low or -math.inf), _end(high or math.inf))
            if not hold.low < hold.high:
                raise InputError(f"{ends.strip()} is no range for a mean. Put the lower end first.")
        return hold


def _end(text: str | float) -> float:
    if isinstance(text, float):
        return text
    return float(number(text.removesuffix("%"))) / (100 if text.endswith("%") else 1)


class Request(NamedTuple):
    metric: Expression
    sign: int
    changes: float
    holds: list[_Hold]
    every_letter: bool
    out: Path | None

    @classmethod
    def of(
        cls,
        setup: ResolvedConfig,
        *,
        minimize: str | None,
        maximize: str | None,
        changes: object,
        hold: str | Iterable[str] | Mapping[str, object] | None,
        every_letter: bool,
        out: object,
    ) -> "Request":
        if (minimize is None) == (maximize is None):
            raise InputError(
                'Give one metric to minimize or to maximize, such as "word_count < 30".'
            )
        metric = metric_of(setup, maximize if minimize is None else minimize)
        with error_context("changes"):
            most = math.inf if changes is None else whole_number(changes, 0, MAX_INT64)
        if isinstance(hold, Mapping):
            hold = [f"{name}: {_range_text(ends)}" for name, ends in hold.items()]
        holds = [
            _Hold.parse(text, setup) for text in ([hold] if isinstance(hold, str) else hold or ())
        ]
        path = None
        if out is not None:
            path = destination(out, *[] if Supply(setup.source).is_dice else [".toml"])
            if setup.draft.origin and path.resolve() == Path(setup.draft.origin).resolve():
                raise InputError(f"out: {out} is the config that is being read. Name another file.")
        return cls(metric, -1 if minimize is None else 1, most, holds, every_letter, path)

    def save(self, supply: Supply, setup: ResolvedConfig) -> None:
        if self.out:
            metrics = dict(setup.draft.edits_of(METRICS)) or {"designed_for": self.metric}
            save_supply(supply, setup.rules, metrics, self.out)


def _range_text(ends: object) -> object:
    if isinstance(ends, tuple | list):
        return "..".join("" if end is None else str(end) for end in ends)
    return ends


def design_of(setup: ResolvedConfig, request: Request, work: Work) -> tuple[Design, Supply]:
    space = TileAmounts(playable(setup), setup.rules, every_letter=request.every_letter)
    evaluator = MetricEvaluator(
        setup.rules, [request.metric, *(hold.metric for hold in request.holds)], work
    )
    lows, highs = np.array([hold[1:] for hold in request.holds]).reshape(-1, 2).T
    improver = LocalSearch(
        space, Constraints(request.sign, request.changes, lows, highs), evaluator, setup.seed, work
    )

    before = after = _fresh_means(space.supply, evaluator, setup.seed, work)
    if not work.interrupt and request.changes:
        work.status = lambda: (
            f"{counted(len(space.changes(improver.best)), 'change')}: "
            f"`{request.metric}` averages {improver.mean:.4g}"
        )
        if work.time_limit < math.inf:  # leave as long to judge the result as `before` took
            began = work.deadline - _SHARE_FOR_JUDGING * work.time_limit
            work.deadline = began + work.time_limit - 1.2 * (time.monotonic() - began)
        with work:
            improver.run()
    supply, changes = space.made(improver.best), space.changes(improver.best)
    if changes:
        work.status = lambda: "Judging the result on fresh boards"
        after = _fresh_means(supply, evaluator, setup.seed, work)
    elif request.changes and work.is_cut_short:
        log.warning("Stopped before any change was found. Allow it more time.")
    elif request.changes:
        log.warning("No change was found that clearly helps.")
    means = zip(request.holds, before[1:], after[1:], strict=True)
    holds = [Held(str(hold.metric), hold.low, hold.high, *both) for hold, *both in means]
    for held in holds:
        if not held.met:
            log.warning(
                "`%s` could not be held in range: its mean is %.4g.", held.metric, held.after.mean
            )
    found = Design(str(request.metric), changes, before[0], after[0], holds, **supply.setting)
    return found, supply


def _fresh_means(supply: Supply, evaluator: MetricEvaluator, seed: int, work: Work) -> list[Mean]:
    """Each metric's mean, over boards that the search never sees."""
    size = batch_size(len(supply.layout))

    def roll(batch: int) -> list[Moments]:
        rolls = supply.roll(size, random_state(seed, "fresh", batch))
        return list(map(Moments.of, evaluator(supply.boards(rolls))))

    totals, work.deadline = [Moments()] * len(evaluator.metrics), math.inf
    with work:
        for done, more in enumerate(work.map(roll, range(FRESH_BOARDS // size))):
            totals = [a + b for a, b in zip(totals, more, strict=True)]
            if done == 0:
                allowed = _SHARE_FOR_JUDGING * work.time_limit
                work.deadline = time.monotonic() + min(allowed, 2 if work.interrupt else math.inf)
    if not (totals[0].count or work.interrupt):
        raise InputError(f"`{evaluator.metrics[0]}` divides by zero on every board.")
    estimates = (
        Metric(m.text, m).mean(total) for m, total in zip(evaluator.metrics, totals, strict=True)
    )
    return [Mean(each.value, (each.low, each.high)) for each in estimates]


def design(
    *,
    minimize: str | None = None,
    maximize: str | None = None,
    changes: int | None = None,
    hold: str | Iterable[str] | Mapping[str, object] = (),
    every_letter: bool = False,
    time_limit: float | str | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    config: Any = None,
    variant: str | None = None,
    **settings: Any,
) -> Design:
    """Change the configured dice, weights or bag so that a metric's mean is least or greatest.

    `hold` keeps other means in range: `"score: 150..220"`. `settings` are keys of a config.
    """
    setup, work = ResolvedConfig.from_keywords(config, settings, variant), Work(workers, time_limit)
    wishes: dict[str, Any] = {"changes": changes, "hold": hold, "every_letter": every_letter}
    request = Request.of(setup, minimize=minimize, maximize=maximize, out=out, **wishes)
    found, supply = design_of(setup, request, work)
    request.save(supply, setup)
    return found
