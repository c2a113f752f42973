"""Exact statistics of an integer column, from its histogram alone."""

import math
from bisect import bisect_left
from functools import cached_property

import numpy as np

from bogglelab.analysis.estimates import TAIL, Estimate, Moments
from bogglelab.results.tally import Histogram


class Distribution(Histogram):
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
        """Interpolated as pandas does it, with an interval between two order statistics.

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
    """As `scipy.stats.binom.ppf`, whose import alone would take a third of `summary`'s time."""
    from scipy.special import betaincc

    def at_most(hits: int) -> float:
        return float(betaincc(hits + 1, trials - hits, chance))

    return bisect_left(range(trials), probability, key=at_most)
