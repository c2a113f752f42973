"""Means, shares and differences, each with its 95% interval. What is undefined is NaN."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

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
        """For the mean of a rare count, whose interval would otherwise reach below zero."""
        return self._replace(low=0.0) if self.low < 0 else self


@dataclass(frozen=True)
class Moments:
    """Enough of a sample for its mean and variance. Samples add."""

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
        """Python's integers keep the subtraction exact, however large the sums."""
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
