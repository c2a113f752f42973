"""One look at a run with a stopping rule: which variants must go on?

`--until-best` is successive elimination (Even-Dar, Mannor and Mansour, 2006), with the 5% chance of
error spent over the looks (Lan and DeMets, 1983). `--until-precise` is the fixed-width rule of Chow
and Robbins (1965).
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from bogglelab.analysis.contenders import Contest, contest_tail
from bogglelab.analysis.variant_data import VariantData
from bogglelab.results.estimates import TAIL, Estimate
from bogglelab.results.moments import Moments
from bogglelab.results.stopping_rule import StoppingRule

FIRST_LOOK = 10_000  # boards of each variant; each later look has up to twice the last's
FEWEST_VALUES = 100  # below which a spread says too little to stop on

_EARLY_LOOKS = 5  # which get half of the error between them
# An interval narrows by 29% from look to look, so chance can move a stop only between two looks.
# They share the error.
_PRECISION_TAIL = TAIL / 2


class Look(NamedTuple):
    """The variants that go on, and the interval that is furthest from settling the question."""

    contenders: list[VariantData]  # the leader first, or in their own order for a precision
    subject: VariantData | None = None  # the runner-up, or the variant that is least precise
    interval: Estimate = Estimate(math.nan)  # its mean less the leader's, or its mean


def error_share(look: int) -> float:
    """Return the share of the error that a look, from 0, may spend. All the shares add up to 1."""
    return _EARLY_LOOKS / ((look + _EARLY_LOOKS) * (look + _EARLY_LOOKS + 1))


def take_look(rule: StoppingRule, running: Sequence[VariantData], entered: int, look: int) -> Look:
    """Judge the variants that are still running, of so many that entered, at a look from 0."""
    if rule.precision is None:
        return _rule_out(running, rule, contest_tail(entered, error_share(look)))
    return _find_imprecise(running, rule, rule.precision)


def shortfall(rule: StoppingRule, sample: Moments) -> str | None:
    """Say why a variant has too few values to be judged, or return None if it has enough."""
    if rule.seeks_best:
        has, boards = "has a value", sample.count
    else:
        has, boards = "has a value other than 0", sample.nonzero
    if boards >= FEWEST_VALUES:
        return None
    return f"{has} on {boards:,.0f} of the {FEWEST_VALUES} boards that are needed"


def _rule_out(running: Sequence[VariantData], rule: StoppingRule, tail: float) -> Look:
    metric = rule.metric
    judged = [data for data in running if not shortfall(rule, data.moments(metric))]
    waiting = [data for data in running if data not in judged]
    contest = Contest(judged, metric)
    left = contest.contenders(tail, highest=metric.better == "higher")
    if len(left) < 2:
        return Look(left + waiting)
    return Look(left + waiting, left[1], contest.gap(left[0], left[1], tail))


def _find_imprecise(running: Sequence[VariantData], rule: StoppingRule, precision: float) -> Look:
    metric, intervals, widths = rule.metric, {}, {}
    for data in running:
        sample = data.moments(metric)
        intervals[data] = metric.mean(sample, _PRECISION_TAIL)
        widths[data] = math.inf
        if sample.mean and not shortfall(rule, sample):
            widths[data] = intervals[data].margin / abs(sample.mean)
    left = [data for data in running if widths[data] > precision]
    if not left:
        return Look([])
    widest = max(left, key=widths.__getitem__)
    return Look(left, widest, intervals[widest])
