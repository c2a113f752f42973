"""`Estimate`, and one function for each kind of 95% interval. NaN means undefined.

Where a function takes `tail`, a smaller one gives the wider interval that many comparisons need.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bogglelab.results.moments import Moments

TAIL = 0.025  # the chance of a miss on each side of an interval
Z = NormalDist().inv_cdf(1 - TAIL)

ENOUGH_ESTIMATES = 16  # independent ones, for their spread to be trusted

_FEW_NONZERO = 100  # with more values that are not zero, the normal approximation holds
_POISSON_BOUNDS = (0, 0.0513, 0.3554, 0.8177)  # means that reach 0 to 3 hits 5% of the time


class Estimate(NamedTuple):
    """A value, and the two ends of its 95% interval."""

    value: float
    low: float = math.nan
    high: float = math.nan

    @property
    def mean(self) -> float:
        """The value, under the name that an estimate of a mean has in JSON."""
        return self.value

    @property
    def ci95(self) -> tuple[float, float]:
        return self.low, self.high

    @property
    def margin(self) -> float:
        """Half the width of the interval."""
        return (self.high - self.low) / 2

    def to_columns(self, name: str) -> dict[str, float]:
        """Return it as a table has it: `name`, `name_low` and `name_high`."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def to_json(self, name: str) -> dict[str, object]:
        """Return it as JSON has it: `name` and `ci95`."""
        return {name: self.value, "ci95": [self.low, self.high]}

    def scaled(self, factor: float) -> "Estimate":
        return Estimate(factor * self.value, factor * self.low, factor * self.high)

    def widened(self, factor: float) -> "Estimate":
        """Move both ends so many times as far from the value."""
        low, high = (self.value + factor * (end - self.value) for end in self.ci95)
        return Estimate(self.value, low, high)

    def clipped(self, least: float, most: float = math.inf) -> "Estimate":
        """Cut it off at the ends of the range that the true value must lie in."""
        return Estimate(*(min(max(part, least), most) for part in self))


def shared_tail(claims: float) -> float:
    """Share a 5% chance of error among so many one-sided claims, by Bonferroni's rule."""
    return 2 * TAIL / max(claims, 1)


def moments_from_sums(count: int, total: int, squares: int, nonzero: int | None = None) -> Moments:
    """Build moments from exact sums of whole numbers and of their squares.

    Where `nonzero` was not counted, its lower bound stands in, which errs towards wide intervals.
    """
    if nonzero is None:
        nonzero = -(-(total**2) // squares) if squares else 0
    return Moments(count, total, (count * squares - total**2) / max(count, 1), nonzero)


def variance(sample: Moments) -> float:
    """Return the unbiased variance of a sample."""
    return sample.scatter / (sample.count - 1) if sample.count > 1 else math.nan


def normal_interval(value: float, error_variance: float) -> Estimate:
    """Return the interval of an estimate whose error is normal, with a known variance."""
    margin = Z * math.sqrt(error_variance)
    return Estimate(value, value - margin, value + margin)


def mean_interval(sample: Moments, tail: float = TAIL) -> Estimate:
    """Estimate a mean with Student's interval, widened if nearly all the values are zero."""
    return _sparse_mean(sample, tail) if _is_sparse(sample) else _student_mean(sample, tail)


def share_interval(hits: float, trials: float, tail: float = TAIL) -> Estimate:
    """Estimate a share. See `share_intervals` for the method."""
    return Estimate(*share_intervals([hits], trials, tail)[:, 0].tolist())


def share_intervals(hits: ArrayLike, trials: ArrayLike, tail: float = TAIL) -> NDArray[np.float64]:
    """Estimate many shares, as three rows: the values, the low ends and the high ends.

    The interval is Wilson's, which has a width even at zero hits. At one to three hits or misses it
    covers as little as 84%, so there the near end is Poisson's, as Brown, Cai and DasGupta propose.
    """
    k, n = np.asarray(hits, np.float64), np.asarray(trials, np.float64)
    z = NormalDist().inv_cdf(1 - tail)
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = k / n
        centre = (k + z**2 / 2) / (n + z**2)
        margin = z * np.sqrt(shares * (n - k) + z**2 / 4) / (n + z**2)
        most = len(_POISSON_BOUNDS) - 1
        low = np.where(k <= most, _poisson_bound(k, tail) / n, centre - margin)
        high = np.where(n - k <= most, 1 - _poisson_bound(n - k, tail) / n, centre + margin)
    return np.array([shares, low, high])


def log_mean_intervals(estimates: NDArray[np.float64]) -> NDArray[np.float64]:
    """Average each column of independent estimates of a tiny probability, as three rows.

    Such estimates lean to the right, so the interval is Student's on a log scale, with as many
    degrees of freedom as they are worth. Each column needs an estimate above zero.
    """
    from scipy.special import stdtrit

    mean = estimates.mean(axis=0)
    error = (estimates / mean).std(axis=0, ddof=1) / math.sqrt(len(estimates))
    factor = np.exp(stdtrit(np.maximum(effective_count(estimates) - 1, 1), 1 - TAIL) * error)
    if len(estimates) < ENOUGH_ESTIMATES:  # a few can agree by luck, and all be too low
        factor = np.maximum(factor**2, 2)
    return np.array([mean, mean / factor, mean * factor])


def effective_count(estimates: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each column, how many equal estimates it is worth: 1, if one outweighs the rest."""
    scaled = estimates / np.maximum(estimates.max(axis=0), 1e-300)
    return np.asarray(scaled.sum(axis=0) ** 2 / np.maximum(np.square(scaled).sum(axis=0), 1))


def paired_difference(
    differences: Moments, *, is_share: bool, unseen_size: float = 1, tail: float = TAIL
) -> Estimate:
    """Estimate the mean of the differences between paired boards.

    If no pair differs, `unseen_size` is how large a difference that was not seen is taken to be.
    """
    if is_share and differences.nonzero < _FEW_NONZERO:
        return _sparse_mean(differences, tail).clipped(-1.0, 1.0)
    if _is_sparse(differences):
        return _sparse_mean(differences, tail, unseen_size)
    return _student_mean(differences, tail)


def unpaired_difference(
    baseline: Moments, other: Moments, *, is_share: bool, tail: float = TAIL
) -> Estimate:
    """Estimate `other`'s mean less the baseline's, from independent samples.

    The interval is Welch's, or Newcombe's for shares and for values that are nearly all zero.
    """
    if is_share:
        a, b = (share_interval(each.nonzero, each.count, tail) for each in (baseline, other))
        return _newcombe(a, b)
    if _is_sparse(baseline) or _is_sparse(other):
        return _newcombe(mean_interval(baseline, tail), mean_interval(other, tail))
    return _welch(baseline, other, tail)


def usual_size(sample: Moments, otherwise: float = 1) -> float:
    """Return the root mean square of the values that are not zero, if there are any."""
    if not sample.nonzero:
        return otherwise
    return math.sqrt((sample.scatter + sample.total * sample.mean) / sample.nonzero)


def effect_size(difference: float, baseline: Moments, other: Moments) -> float:
    """Express a difference in pooled standard deviations (Cohen's d)."""
    if difference == 0:
        return 0.0
    scatter = baseline.scatter + other.scatter
    freedom = baseline.count + other.count - 2
    return difference / math.sqrt(scatter / freedom) if scatter else math.nan


def _is_sparse(sample: Moments) -> bool:
    return sample.nonzero < min(_FEW_NONZERO, sample.count / 2)


def _poisson_bound(hits: NDArray[np.float64], tail: float) -> NDArray[np.float64]:
    """The mean that reaches so few hits with a chance of twice `tail`. Hits need not be whole."""
    counts = np.arange(len(_POISSON_BOUNDS))
    bounds = np.array(_POISSON_BOUNDS)
    if tail != TAIL:
        from scipy.special import gammaincinv

        bounds[1:] = gammaincinv(counts[1:], 2 * tail)
    return np.asarray(np.interp(hits, counts, bounds))


def _student_mean(sample: Moments, tail: float) -> Estimate:
    if sample.count < 2:
        return Estimate(sample.mean)
    return _t_interval(sample.mean, variance(sample) / sample.count, sample.count - 1, tail)


def _sparse_mean(sample: Moments, tail: float, unseen_size: float = 1) -> Estimate:
    """Estimate the mean of values that are nearly all zero, allowing for some that were not seen.

    The variance gains two more values of the usual size, one of each sign, as Bonett and Price
    add them to a paired difference of shares. If all are zero, that size is `unseen_size`.
    """
    if sample.count < 2:
        return Estimate(sample.mean)
    scatter = sample.scatter + 2 * usual_size(sample, unseen_size) ** 2
    freedom = sample.count - 1
    return _t_interval(sample.mean, scatter / sample.count / freedom, freedom, tail)


def _newcombe(baseline: Estimate, other: Estimate) -> Estimate:
    value = other.value - baseline.value
    below = math.hypot(other.value - other.low, baseline.high - baseline.value)
    above = math.hypot(other.high - other.value, baseline.value - baseline.low)
    return Estimate(value, value - below, value + above)


def _welch(baseline: Moments, other: Moments, tail: float) -> Estimate:
    difference = other.mean - baseline.mean
    if min(baseline.count, other.count) < 2:
        return Estimate(difference)
    a, b = variance(baseline) / baseline.count, variance(other) / other.count
    if a + b == 0:
        return Estimate(difference, difference, difference)
    freedom = (a + b) ** 2 / (a**2 / (baseline.count - 1) + b**2 / (other.count - 1))
    return _t_interval(difference, a + b, freedom, tail)


def _t_interval(value: float, error_variance: float, freedom: float, tail: float) -> Estimate:
    from scipy.special import stdtrit  # slow to import, and `solve --against` needs only shares

    margin = float(stdtrit(freedom, 1 - tail)) * math.sqrt(error_variance)
    return Estimate(value, value - margin, value + margin)
