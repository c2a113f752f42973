"""Exact statistics of a column, from its histogram."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from bogglelab.game.arrays import Integers
from bogglelab.results.estimates import (
    TAIL,
    Estimate,
    mean_interval,
    moments_from_sums,
    share_interval,
    variance,
)
from bogglelab.results.moments import Moments
from bogglelab.results.tally import Histogram

QUANTILES = (0.01, 0.05, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 0.999)  # that a summary gives

_MOST_SUMMED_EXACTLY = 50_000  # distinct values, in Python's integers


@dataclass(frozen=True, eq=False)
class Distribution(Histogram):
    """A histogram, with the mean, spread and quantiles that follow from it."""

    repeats: float = 1  # how often each board is counted, which the intervals allow for
    # Of too many different values, most are rounded. Then these are their moments before that, and
    # the extremes and `QUANTILES` are still exact.
    unrounded: Moments | None = None

    @property
    def is_whole(self) -> bool:
        """Whether it lists whole numbers, each with its exact count."""
        return self.values.dtype.kind == "i"

    @cached_property
    def moments(self) -> Moments:
        if self.unrounded:
            return self.unrounded
        nonzero = int(self.counts[self.values != 0].sum())
        if self.is_whole and len(self.values) <= _MOST_SUMMED_EXACTLY:
            sums = self.sums()
            return moments_from_sums(self.boards, sums.total, sums.squares, nonzero)
        total = float((self.values * self.counts.astype(np.float64)).sum())
        squares = np.square(self.values - total / max(self.boards, 1))
        return Moments(self.boards, total, float((squares * self.counts).sum()), nonzero)

    @property
    def mean(self) -> Estimate:
        """The mean, whose interval stops at zero unless some value is below that."""
        mean = mean_interval(self.moments.discounted(self.repeats))
        return mean if (self.values < 0).any() else mean.clipped(0.0)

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

    def share_at_least(self, value: int) -> Estimate:
        return share_interval(self.at_least(value) / self.repeats, self.boards / self.repeats)

    def quantile(self, share: float) -> Estimate:
        """The quantile as pandas interpolates it, with an interval between two order statistics.

        An end of the interval is NaN when there are too few boards to bound that side.
        """
        if not self.boards:
            return Estimate(math.nan)
        below, above, low, high = map(
            self._ranked, quantile_ranks(share, self.boards, self.repeats)
        )
        return Estimate(below + (above - below) * (share * (self.boards - 1) % 1), low, high)

    def _ranked(self, rank: int) -> float:
        """The value at a position, from 0, in the sorted column."""
        if not 0 <= rank < self.boards:
            return math.nan
        return float(self.values[np.searchsorted(self.up_to, rank, side="right")])


@lru_cache(maxsize=1024)
def quantile_ranks(share: float, boards: int, repeats: float) -> tuple[int, int, int, int]:
    """Return the ranks on each side of a quantile, and then those of its interval's ends."""
    position = share * (boards - 1)
    independent = max(round(boards / repeats), 1)
    low = _binomial_quantile(TAIL, independent, share) * boards // independent - 1
    high = _binomial_quantile(1 - TAIL, independent, share) * boards // independent
    return math.floor(position), math.ceil(position), low, high


def _binomial_quantile(probability: float, trials: int, chance: float) -> int:
    """Equals `scipy.stats.binom.ppf`, whose import would take a third of `summary`'s time."""
    from scipy.special import betaincc

    def at_most(hits: int) -> float:
        return float(betaincc(hits + 1, trials - hits, chance))

    return bisect_left(range(trials), probability, key=at_most)
