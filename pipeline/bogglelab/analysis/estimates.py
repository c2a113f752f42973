"""Means, shares, quantiles and differences, each with its 95% interval. NaN means undefined."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bogglelab.results.tally import Histogram

TAIL = 0.025  # the chance of a miss on each side of an interval
Z = NormalDist().inv_cdf(1 - TAIL)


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


@dataclass(frozen=True)
class Moments:
    """The sums from which a sample's mean and variance follow. Those of two samples add."""

    count: int = 0
    total: float = 0
    scatter: float = 0  # the sum of squared distances from the mean

    @classmethod
    def of(cls, values: NDArray[np.number[Any]]) -> "Moments":
        if not len(values):
            return cls()
        total = float(values.sum(dtype=np.float64))
        return cls(len(values), total, float(np.square(values - total / len(values)).sum()))

    @classmethod
    def from_sums(cls, count: int, total: int, squares: int) -> "Moments":
        """Build from the sums of the values and of their squares, with no rounding error."""
        return cls(count, total, (count * squares - total**2) / count) if count else cls()

    def __add__(self, other: "Moments") -> "Moments":
        if not (self.count and other.count):
            return self if self.count else other
        count = self.count + other.count
        between = (self.mean - other.mean) ** 2 * self.count * other.count / count
        return Moments(count, self.total + other.total, self.scatter + other.scatter + between)

    @property
    def mean(self) -> float:
        return self.total / self.count if self.count else math.nan

    @property
    def variance(self) -> float:
        return self.scatter / (self.count - 1) if self.count > 1 else math.nan

    @property
    def std(self) -> float:
        return math.sqrt(self.variance)

    def estimate(self) -> Estimate:
        """The mean, with Student's interval."""
        if self.count < 2:
            return Estimate(self.mean)
        return _student(self.mean, self.variance / self.count, self.count - 1)


def welch(baseline: Moments, other: Moments) -> Estimate:
    """The difference of the means of two independent samples, `other` − `baseline`."""
    difference = other.mean - baseline.mean
    if min(baseline.count, other.count) < 2:
        return Estimate(difference)
    a, b = baseline.variance / baseline.count, other.variance / other.count
    if a + b == 0:
        return Estimate(difference, difference, difference)
    freedom = (a + b) ** 2 / (a**2 / (baseline.count - 1) + b**2 / (other.count - 1))
    return _student(difference, a + b, freedom)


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


def _student(value: float, variance: float, freedom: float) -> Estimate:
    from scipy.special import stdtrit  # slow to import, and `solve --against` needs only shares

    margin = float(stdtrit(freedom, 1 - TAIL)) * math.sqrt(variance)
    return Estimate(value, value - margin, value + margin)


class Distribution(Histogram):
    """Exact statistics of an integer column, from its histogram alone."""

    @cached_property
    def moments(self) -> Moments:
        values, counts = self.values.astype(object), self.counts.astype(object)
        return Moments.from_sums(self.boards, values @ counts, values**2 @ counts)

    @cached_property
    def boards(self) -> int:
        return int(self.counts.sum())

    @property
    def min(self) -> int | None:
        return int(self.values[0]) if self.boards else None

    @property
    def max(self) -> int | None:
        return int(self.values[-1]) if self.boards else None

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
        return float(self.values[np.searchsorted(self.counts.cumsum(), rank, side="right")])


def _binomial_quantile(probability: float, trials: int, chance: float) -> int:
    """Equals `scipy.stats.binom.ppf`, whose import would take a third of `summary`'s time."""
    from scipy.special import betaincc

    def at_most(hits: int) -> float:
        return float(betaincc(hits + 1, trials - hits, chance))

    return bisect_left(range(trials), probability, key=at_most)
