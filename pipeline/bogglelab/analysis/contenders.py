"""Conclusions from many comparisons, which are all right together at least 95% of the time.

The 5% is shared out among the comparisons, by Bonferroni's rule. So a difference is clear only if
an interval that is wider than the usual one excludes zero.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

from bogglelab.analysis.compare import Comparison, compare_with
from bogglelab.analysis.variant_data import VariantData
from bogglelab.results.estimates import TAIL, Estimate, shared_tail
from bogglelab.results.metrics import Metric

# A paired interval is mostly the narrower one, but opposite results make it up to this much wider.
_WIDEST_PAIRING = math.sqrt(2)


def contest_tail(variants: int, share: float = 1) -> float:
    """Return each comparison's chance of error, in a contest that may use `share` of the 5%.

    It allows for every ordered pair of variants, since the data choose which pairs are tested.
    """
    return shared_tail(variants * (variants - 1)) * share


class Contest:
    """Ranks variants by a metric's mean. `known` comparisons save reading their rows again."""

    def __init__(
        self, variants: Sequence[VariantData], metric: Metric, known: Iterable[Comparison] = ()
    ) -> None:
        self._variants = [data for data in variants if not math.isnan(data.mean(metric).value)]
        self._metric = metric
        self._made = {frozenset((each.baseline, each.variant)): each for each in known}

    def ranked(self, *, highest: bool) -> list[VariantData]:
        """List the variants that have a mean, from that end."""
        return sorted(self._variants, key=self._levels.__getitem__, reverse=highest)

    def contenders(self, tail: float, *, highest: bool) -> list[VariantData]:
        """List the variants whose true mean may be the highest, or the lowest, the leader first.

        A variant is ruled out if another beats it, with a chance `tail` of error.
        """
        ranked, metric = self.ranked(highest=highest), self._metric

        # Tallies alone rule out most.
        left = ranked[:1]
        for data in ranked[1:]:
            gap = Comparison(ranked[0], data, [metric]).difference(metric, tail)
            if data.pairs_with(ranked[0]):
                gap = gap.widened(_WIDEST_PAIRING)
            is_beaten = gap.high < 0 if highest else gap.low > 0
            if not is_beaten:
                left.append(data)

        # Variants that share their boards are then paired with the best among them.
        ruled_out = set()
        for leader, *others in _paired_groups(left):
            for other, comparison in zip(others, self._compared(leader, others), strict=True):
                if comparison.is_clearly_higher(leader if highest else other, metric, tail):
                    ruled_out.add(other)
        return [data for data in left if data not in ruled_out]

    def gap(self, first: VariantData, second: VariantData, tail: float = TAIL) -> Estimate:
        """Estimate the second's mean less the first's, in pairs if that is possible."""
        (comparison,) = self._compared(first, [second])
        value, low, high = comparison.difference(self._metric, tail)
        if comparison.baseline is first:
            return Estimate(value, low, high)
        return Estimate(-value, -high, -low)

    @cached_property
    def _levels(self) -> dict[VariantData, float]:
        """The means by which to rank. One from fewer boards is freed of those boards' luck.

        That takes its paired difference from the variant that has the most of the same boards.
        """
        levels = {data: data.mean(self._metric).value for data in self._variants}
        for group in _paired_groups(self._variants):
            fullest = max(group, key=lambda data: data.boards)
            shorter = [data for data in group if data.boards < fullest.boards]
            self._compared(fullest, shorter)  # in one pass
            for data in shorter:
                if not math.isnan(gap := self.gap(fullest, data).value):
                    levels[data] = levels[fullest] + gap
        return levels

    def _compared(self, first: VariantData, others: Sequence[VariantData]) -> list[Comparison]:
        if missing := [data for data in others if frozenset((first, data)) not in self._made]:
            for each in compare_with(first, missing, [self._metric]):
                self._made[frozenset((first, each.variant))] = each
        return [self._made[frozenset((first, data))] for data in others]


def _paired_groups(variants: Sequence[VariantData]) -> list[list[VariantData]]:
    """Group the variants whose boards pair off, keeping their order."""
    groups: list[list[VariantData]] = []
    for data in variants:
        group = next((group for group in groups if group[0].pairs_with(data)), None)
        if group is None:
            groups.append([data])
        else:
            group.append(data)
    return groups
