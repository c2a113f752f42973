"""The report's answer: the variants in the order of a metric, and what can be said of its ends."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from statistics import NormalDist
from typing import Generic, NamedTuple, TypeVar

from bogglelab.analysis.compare import Comparison, compare_with
from bogglelab.analysis.variant_data import VariantData
from bogglelab.render.figures import value_and_interval
from bogglelab.render.names import readable_settings, variant_title
from bogglelab.results.estimates import TAIL, Estimate, Z, unpaired_difference
from bogglelab.results.metrics import Metric

T = TypeVar("T")


class Bar(NamedTuple, Generic[T]):
    """An estimate, and the CSS that places it on a scale that it shares with others."""

    subject: T
    estimate: Estimate
    style: str


def bars(estimates: Mapping[T, Estimate], origin: float = 0) -> list[Bar[T]]:
    """Lay out bars that start from `origin`, the highest first and any without a value last."""
    known = [origin, *(end for each in estimates.values() for end in each if not math.isnan(end))]
    start, width = min(known), (max(known) - min(known)) or 1

    def style(estimate: Estimate) -> str:
        value = origin if math.isnan(estimate.value) else estimate.value
        low, high = (value if math.isnan(end) else end for end in estimate.ci95)
        places = {"origin": origin, "value": value, "low": low, "high": high}
        return ";".join(f"--{name}:{(x - start) / width:.2%}" for name, x in places.items())

    found = [Bar(subject, estimate, style(estimate)) for subject, estimate in estimates.items()]
    return sorted(found, key=lambda bar: (math.isnan(bar.estimate.value), -bar.estimate.value))


class RankingEnd(NamedTuple):
    """The highest or the lowest variant, as the answer names it."""

    data: VariantData
    name: str
    rivals: list[str]  # those that are level with it, or a runner-up too close to call


@dataclass(frozen=True, eq=False)
class Ranking:
    """The variants in the order of one metric's mean."""

    metric: Metric
    variants: Sequence[VariantData]
    comparisons: Sequence[Comparison]  # with the baseline

    @cached_property
    def bars(self) -> list[Bar[VariantData]]:
        return bars(self._means)

    @cached_property
    def differences(self) -> list[Bar[VariantData]]:
        return bars(self._differences)

    @cached_property
    def ranked(self) -> list[VariantData]:
        """Those that have a mean, the highest first."""
        return [bar.subject for bar in self.bars if not math.isnan(bar.estimate.value)]

    @cached_property
    def is_level(self) -> bool:
        return len({self._means[data].value for data in self.ranked}) == 1

    @cached_property
    def is_spread(self) -> bool:
        """Whether the two ends truly differ, allowing for their being the extremes of many."""
        pairs = math.comb(len(self.ranked), 2)
        strictness = NormalDist().inv_cdf(1 - TAIL / pairs) / Z
        return self._exceeds(self.ranked[0], self.ranked[-1], strictness)

    def value_and_interval(self, data: VariantData, *, signed: bool = False) -> tuple[str, str]:
        """Its mean, or its difference from the baseline, with as many decimals as the others."""
        estimates = self._differences if signed else self._means
        among = self._widest_difference if signed else self._widest_mean
        return value_and_interval(
            estimates[data], is_share=self.metric.is_share, signed=signed, among=among
        )

    def end(self, at: int) -> RankingEnd:
        """The highest (0) or the lowest (-1)."""
        first, *rest = self.ranked if at == 0 else reversed(self.ranked)
        level = [o for o in rest if self._means[o].value == self._means[first].value]
        # If one setting decides it, name just that: "french dice", whatever the minimum length.
        shared = dict(
            pair for pair in first.factors.items() if all(pair in o.factors.items() for o in level)
        )
        alike = [o for o in rest if shared.items() <= o.factors.items()]
        if level and level != alike:
            return RankingEnd(
                first, variant_title(first), [_contrast(other, first) for other in level]
            )
        runner_up = rest[len(level)]
        higher, lower = (first, runner_up) if at == 0 else (runner_up, first)
        rivals = [] if self._exceeds(higher, lower) else [_contrast(runner_up, first)]
        return RankingEnd(first, readable_settings(shared) or variant_title(first), rivals)

    @cached_property
    def _means(self) -> dict[VariantData, Estimate]:
        return {data: data.mean(self.metric) for data in self.variants}

    @cached_property
    def _differences(self) -> dict[VariantData, Estimate]:
        return {each.variant: each.difference(self.metric) for each in self.comparisons}

    @cached_property
    def _widest_mean(self) -> list[Estimate]:
        return _widest(self._means.values())

    @cached_property
    def _widest_difference(self) -> list[Estimate]:
        return _widest(self._differences.values())

    def _exceeds(self, higher: VariantData, lower: VariantData, strictness: float = 1) -> bool:
        """Whether one mean is clearly above another. Boards are paired only if it takes that."""

        def is_clear(difference: Estimate) -> bool:
            near_end = difference.low if difference.value > 0 else difference.high
            return abs(difference.value) > strictness * abs(difference.value - near_end)

        for each in self.comparisons:
            if {each.baseline, each.variant} == {higher, lower}:
                return is_clear(each.difference(self.metric))
        samples = lower.moments(self.metric), higher.moments(self.metric)
        if is_clear(unpaired_difference(*samples, is_share=self.metric.is_share)):
            return True
        return is_clear(compare_with(lower, [higher], [self.metric])[0].difference(self.metric))


def _widest(estimates: Iterable[Estimate]) -> list[Estimate]:
    """Return the estimate with the widest interval, in a list that is empty if none has one."""
    return nlargest(1, (each for each in estimates if each.margin > 0), lambda each: each.margin)


def _contrast(data: VariantData, other: VariantData) -> str:
    """Name a variant by just the settings in which it differs from another."""
    own = {key: value for key, value in data.factors.items() if other.factors.get(key) != value}
    return readable_settings(own) or variant_title(data)


def extremes(rankings: Iterable[Ranking]) -> list[VariantData]:
    """List the highest and the lowest variant of each ranking."""
    return [each.ranked[end] for each in rankings if each.ranked for end in (0, -1)]
