"""Means, shares, quantiles and differences, each with its 95% interval. NaN means undefined."""

import math
from bisect import bisect_left
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bogglelab.game.arrow_arrays import Integers
from bogglelab.results.tally import Histogram, Moments

TAIL = 0.025  # the chance of a miss on each side of an interval
Z = NormalDist().inv_cdf(1 - TAIL)
FEW = 100  # values that are not zero; with more, the normal approximation holds

_POISSON_BOUNDS = {1: 0.0513, 2: 0.3554, 3: 0.8177}  # means that reach so many 5% of the time
_MOST_SUMMED_EXACTLY = 50_000  # distinct values, in Python's integers


class Estimate(NamedTuple):
    value: float
    low: float = math.nan
    high: float = math.nan

    @property
    def ci95(self) -> list[float]:
        return [self.low, self.high]

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def at_least_zero(self) -> "Estimate":
        """Cut the interval off at zero, which the mean of a count cannot be below."""
        return self._replace(low=0.0) if self.low < 0 else self


def moments_from_sums(count: int, total: int, squares: int, nonzero: int = 0) -> Moments:
    """Build from the sums of the values and of their squares, with no rounding error."""
    return Moments(count, total, (count * squares - total**2) / max(count, 1), nonzero)


def variance(sample: Moments) -> float:
    return sample.scatter / (sample.count - 1) if sample.count > 1 else math.nan


def student(sample: Moments) -> Estimate:
    """The mean, with Student's interval."""
    if sample.count < 2:
        return Estimate(sample.mean)
    return _t_interval(sample.mean, variance(sample) / sample.count, sample.count - 1)


def is_sparse(sample: Moments) -> bool:
    """Whether so few values are not zero that Student's interval would be too narrow."""
    return sample.nonzero < min(FEW, sample.count / 2)


def sparse_mean(sample: Moments) -> Estimate:
    """The mean of values that are nearly all zero, with an interval that allows for unseen ones.

    The variance gains two more values of the usual size, one of each sign, as Bonett and Price
    add them to a paired difference of shares. If all are zero, the usual size is taken to be 1.
    """
    if sample.count < 2:
        return Estimate(sample.mean)
    squares = sample.scatter + sample.total * sample.mean
    usual_square = squares / sample.nonzero if sample.nonzero else 1
    scatter = sample.scatter + 2 * usual_square
    return _t_interval(sample.mean, scatter / sample.count / (sample.count - 1), sample.count - 1)


def difference_of(baseline: Estimate, other: Estimate) -> Estimate:
    """`other` − `baseline` for independent estimates with lopsided intervals, after Newcombe."""
    value = other.value - baseline.value
    below = math.hypot(other.value - other.low, baseline.high - baseline.value)
    above = math.hypot(other.high - other.value, baseline.value - baseline.low)
    return Estimate(value, value - below, value + above)


def welch(baseline: Moments, other: Moments) -> Estimate:
    """The difference of the means of two independent samples, `other` − `baseline`."""
    difference = other.mean - baseline.mean
    if min(baseline.count, other.count) < 2:
        return Estimate(difference)
    a, b = variance(baseline) / baseline.count, variance(other) / other.count
    if a + b == 0:
        return Estimate(difference, difference, difference)
    freedom = (a + b) ** 2 / (a**2 / (baseline.count - 1) + b**2 / (other.count - 1))
    return _t_interval(difference, a + b, freedom)


def effect_size(difference: float, baseline: Moments, other: Moments) -> float:
    """The difference in pooled standard deviations (Cohen's d)."""
    if difference == 0:
        return 0.0
    scatter = baseline.scatter + other.scatter
    freedom = baseline.count + other.count - 2
    return difference / math.sqrt(scatter / freedom) if scatter else math.nan


def wilson(hits: ArrayLike, trials: ArrayLike) -> tuple[NDArray[np.float64], ...]:
    """Shares, and the two ends of Wilson's interval, which still has a width at zero hits."""
    k, n = np.asarray(hits, np.float64), np.asarray(trials, np.float64)
    with np.errstate(invalid="ignore"):
        shares = k / n
        centre = (k + Z**2 / 2) / (n + Z**2)
        margin = Z * np.sqrt(shares * (n - k) + Z**2 / 4) / (n + Z**2)
    # At either extreme the end is the share itself, which rounding would miss.
    low = np.where(k == 0, shares, centre - margin)
    return shares, low, np.where(k == n, shares, centre + margin)


def share(hits: int, trials: int) -> Estimate:
    return Estimate(*map(float, wilson(hits, trials)))


def rare_share(hits: int, trials: int) -> Estimate:
    """As `share`, but safe at one to three hits or misses, where Wilson's covers as little as 84%.

    There the near end is Poisson's, as Brown, Cai and DasGupta propose.
    """
    value, low, high = share(hits, trials)
    if hits in _POISSON_BOUNDS:
        low = _POISSON_BOUNDS[hits] / trials
    if trials - hits in _POISSON_BOUNDS:
        high = 1 - _POISSON_BOUNDS[trials - hits] / trials
    return Estimate(value, low, high)


def _t_interval(value: float, error_variance: float, freedom: float) -> Estimate:
    from scipy.special import stdtrit  # slow to import, and `solve --against` needs only shares

    margin = float(stdtrit(freedom, 1 - TAIL)) * math.sqrt(error_variance)
    return Estimate(value, value - margin, value + margin)


class Distribution(Histogram):
    """Exact statistics of a column, from its histogram alone."""

    @cached_property
    def moments(self) -> Moments:
        nonzero = int(self.counts[self.values != 0].sum())
        if self.values.dtype.kind == "i" and len(self.values) <= _MOST_SUMMED_EXACTLY:
            sums = self.sums()
            return moments_from_sums(self.boards, sums.total, sums.squares, nonzero)
        total = float((self.values * self.counts.astype(np.float64)).sum())
        squares = np.square(self.values - total / max(self.boards, 1))
        return Moments(self.boards, total, float((squares * self.counts).sum()), nonzero)

    @property
    def std(self) -> float:
        return math.sqrt(variance(self.moments))

    @cached_property
    def up_to(self) -> Integers:
        """For each value, how many boards have it or less."""
        return self.counts.cumsum()

    @cached_property
    def boards(self) -> int:
        return int(self.counts.sum())

    @property
    def min(self) -> float | None:
        return self.values[0].item() if self.boards else None

    @property
    def max(self) -> float | None:
        return self.values[-1].item() if self.boards else None

    def at_least(self, value: int) -> int:
        return int(self.counts[self.values >= value].sum())

    def quantile(self, share: float) -> Estimate:
        """The quantile as pandas interpolates it, with an interval between two order statistics.

        An end of the interval is NaN when there are too few boards to bound that side.
        """
        if not self.boards:
            return Estimate(math.nan)
        position = share * (self.boards - 1)
        below, above = self._ranked(math.floor(position)), self._ranked(math.ceil(position))
        return Estimate(
            below + (above - below) * (position % 1),
            self._ranked(_binomial_quantile(TAIL, self.boards, share) - 1),
            self._ranked(_binomial_quantile(1 - TAIL, self.boards, share)),
        )

    def _ranked(self, rank: int) -> float:
        """The value at a position, from 0, in the sorted column."""
        if not 0 <= rank < self.boards:
            return math.nan
        return float(self.values[np.searchsorted(self.up_to, rank, side="right")])


def _binomial_quantile(probability: float, trials: int, chance: float) -> int:
    """Equals `scipy.stats.binom.ppf`, whose import would take a third of `summary`'s time."""
    from scipy.special import betaincc

    def at_most(hits: int) -> float:
        return float(betaincc(hits + 1, trials - hits, chance))

    return bisect_left(range(trials), probability, key=at_most)
