"""The report's answer: the variants in the order of a metric, and what can be said of its ends."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from typing import Generic, NamedTuple, TypeVar

from bogglelab.analysis.compare import Comparison
from bogglelab.analysis.contenders import Contest, contest_tail
from bogglelab.analysis.variant_data import VariantData
from bogglelab.render.figures import value_and_interval
from bogglelab.render.names import readable_settings, value_text, variant_title
from bogglelab.results.estimates import Estimate
from bogglelab.results.metrics import Metric

T = TypeVar("T")

_MOST_ALTERNATIVES = 3  # values of one setting in a name


class Bar(NamedTuple, Generic[T]):
    """An estimate, and the CSS that places it on a scale that it shares with others."""

    subject: T
    estimate: Estimate
    style: str


def bars(estimates: Mapping[T, Estimate], origin: float = 0) -> list[Bar[T]]:
    """Lay out bars that start from `origin`, in the order given."""
    known = [origin, *(end for each in estimates.values() for end in each if not math.isnan(end))]
    start, width = min(known), (max(known) - min(known)) or 1

    def style(estimate: Estimate) -> str:
        value = origin if math.isnan(estimate.value) else estimate.value
        low, high = (value if math.isnan(end) else end for end in estimate.ci95)
        places = {"origin": origin, "value": value, "low": low, "high": high}
        return ";".join(f"--{name}:{(x - start) / width:.2%}" for name, x in places.items())

    return [Bar(subject, estimate, style(estimate)) for subject, estimate in estimates.items()]


class RankingEnd(NamedTuple):
    """The variants that may be the highest, or the lowest."""

    contenders: list[VariantData]  # the leader first
    name: str | None  # of the one contender, or of settings that they all have and no other has


@dataclass(frozen=True, eq=False)
class Ranking:
    """The variants in the order of one metric's mean."""

    metric: Metric
    variants: Sequence[VariantData]
    comparisons: Sequence[Comparison]  # with the baseline
    metrics_judged: int  # how many rankings the page draws a conclusion from
    # If the run raced on this metric, those that it did not rule out. A fresh test would not allow
    # for the run's many looks.
    survivors: Sequence[VariantData] | None = None

    @cached_property
    def bars(self) -> list[Bar[VariantData]]:
        return bars(self._in_order(self._means))

    @cached_property
    def best(self) -> RankingEnd:
        """The variants that may be the best on a metric that has `better`."""
        if self.survivors is None:
            return self.highest if self.metric.better == "higher" else self.lowest
        found = [data for data in self.ranked if data in self.survivors] or self.ranked
        return RankingEnd(found, _joint_name(found, self.ranked))

    @cached_property
    def unmeasured(self) -> list[VariantData]:
        """The variants that a race has not ruled out, because they have no value yet."""
        return [data for data in self.survivors or () if data not in self.ranked]

    @cached_property
    def lead(self) -> Estimate:
        """By how much the first beats the second."""
        first, second = self.ranked[:2]
        if self.metric.better == "lower":
            return self._contest.gap(first, second)
        return self._contest.gap(second, first)

    @cached_property
    def differences(self) -> list[Bar[VariantData]]:
        return bars(self._in_order(self._differences))

    @cached_property
    def ranked(self) -> list[VariantData]:
        """Those that have a mean: the best first, or without `better` the highest."""
        ranked = self._contest.ranked(highest=self.metric.better != "lower")
        return sorted(ranked, key=lambda data: data not in (self.survivors or ranked))

    @cached_property
    def is_level(self) -> bool:
        return len({self._means[data].value for data in self.ranked}) == 1

    @cached_property
    def is_spread(self) -> bool:
        """Whether some variant is ruled out at each end."""
        if len(self.ranked) < 2:
            return False
        return all(len(end.contenders) < len(self.ranked) for end in (self.highest, self.lowest))

    @cached_property
    def highest(self) -> RankingEnd:
        return self._end(highest=True)

    @cached_property
    def lowest(self) -> RankingEnd:
        return self._end(highest=False)

    def value_and_interval(self, data: VariantData, *, signed: bool = False) -> tuple[str, str]:
        """Its mean, or its difference from the baseline, with as many decimals as the others."""
        estimates = self._differences if signed else self._means
        among = self._widest_difference if signed else self._widest_mean
        return value_and_interval(
            estimates[data], is_share=self.metric.is_share, signed=signed, among=among
        )

    def _end(self, *, highest: bool) -> RankingEnd:
        tail = contest_tail(len(self.ranked), 1 / self.metrics_judged)
        found = self._contest.contenders(tail, highest=highest)
        return RankingEnd(found, _joint_name(found, self.ranked))

    def _in_order(self, estimates: Mapping[VariantData, Estimate]) -> dict[VariantData, Estimate]:
        """Order them as they are ranked, with any that have no mean last."""
        return {data: estimates[data] for data in [*self.ranked, *estimates] if data in estimates}

    @cached_property
    def _contest(self) -> Contest:
        return Contest(self.variants, self.metric, self.comparisons)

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


def _widest(estimates: Iterable[Estimate]) -> list[Estimate]:
    """Return the estimate with the widest interval, in a list that is empty if none has one."""
    return nlargest(1, (each for each in estimates if each.margin > 0), lambda each: each.margin)


def _joint_name(chosen: Sequence[VariantData], variants: Sequence[VariantData]) -> str | None:
    """Name just these variants by the settings that pick them out, or return None if none do.

    That gives "french or new dice", whatever the minimum length.
    """
    if len(chosen) == 1:
        return variant_title(chosen[0])
    deciding = {}
    for key in chosen[0].factors:
        values = list(dict.fromkeys(data.factors.get(key) for data in chosen))
        if any(data.factors.get(key) not in values for data in variants):
            deciding[key] = values
    picked = [o for o in variants if all(o.factors.get(k) in v for k, v in deciding.items())]
    most = min(_MOST_ALTERNATIVES, len(chosen) - 1)
    is_brief = all(len(values) <= most and None not in values for values in deciding.values())
    if len(picked) > len(chosen) or not is_brief:
        return None
    return readable_settings({k: " or ".join(map(value_text, v)) for k, v in deciding.items()})


def extremes(rankings: Iterable[Ranking]) -> list[VariantData]:
    """List the first and the last variant of each ranking."""
    return [each.ranked[end] for each in rankings if each.ranked for end in (0, -1)]
