"""The statistics of some solved boards: a whole variant's, or one group's within it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from bogglelab.results.columns import LENGTH_COLUMNS
from bogglelab.results.distribution import Distribution
from bogglelab.results.estimates import Estimate
from bogglelab.results.expressions import Expression
from bogglelab.results.metrics import Metric
from bogglelab.results.moments import Moments
from bogglelab.results.tally import Histogram

LENGTHS = {name: name.removeprefix("words_").replace("_plus", "+") for name in LENGTH_COLUMNS}


class MeasuredBoards(ABC):
    """Gives the mean and the distribution of any metric or column. Each is found only once."""

    boards: int  # finished
    columns: Sequence[str]  # the numeric ones
    always_zero: Sequence[str] = ()  # the columns of word lengths that the rules do not allow

    def __init__(self) -> None:
        self._distributions: dict[Metric, Distribution] = {}
        self._moments: dict[Metric, Moments] = {}

    @abstractmethod
    def _find_moments(self, metrics: Sequence[Metric]) -> list[Moments]:
        """Find the moments of these metrics, in one pass over the rows at most."""

    @abstractmethod
    def _find_histogram(self, metric: Metric) -> tuple[Histogram, bool]:
        """Count the boards with each value, and say whether the values had to be rounded."""

    @abstractmethod
    def _count_repeats(self) -> float:
        """Find `repeats`, which is 1 for boards that were rolled."""

    @cached_property
    def repeats(self) -> float:
        """How many rows hold a typical row's board. Intervals count those rows as one."""
        return self._count_repeats()

    def distribution(self, measured: Metric | str) -> Distribution:
        """Return the distribution of a metric or a column, over the boards that have a value."""
        metric = _as_metric(measured)
        if metric not in self._distributions:
            histogram, is_rounded = self._find_histogram(metric)
            found = Distribution(histogram.values, histogram.counts, self.repeats)
            if is_rounded:
                found = replace(found, unrounded=self.moments(metric))
            self._distributions[metric] = found
        return self._distributions[metric]

    def measure(self, metrics: Iterable[Metric]) -> None:
        """Find the moments of several metrics together, which saves passes over the rows."""
        if missing := [metric for metric in metrics if metric not in self._moments]:
            self._moments |= dict(zip(missing, self._find_moments(missing), strict=True))

    def moments(self, metric: Metric) -> Moments:
        self.measure([metric])
        return self._moments[metric]

    def mean(self, measured: Metric | str) -> Estimate:
        """The mean of a metric or of a column, with its interval."""
        metric = _as_metric(measured)
        if self.boards and metric.expression.text in self.always_zero:
            return Estimate(0.0, 0.0, 0.0)
        sample = self.moments(metric)
        return metric.mean(sample.discounted(self.repeats))._replace(value=sample.mean)

    @cached_property
    def by_length(self) -> dict[str, Estimate]:
        """The mean number of words on a board, by the name of each length's column."""
        names = [name for name in LENGTHS if name in self.columns]
        self.measure(map(Metric.of_column, names))
        return {name: self.mean(name).clipped(0.0) for name in names}

    def reaching(self, score: int) -> tuple[int, Estimate]:
        """Count the boards that score so much or more, and estimate their share."""
        scores = self.distribution("score")
        if scores.unrounded is None:
            return scores.at_least(score), scores.share_at_least(score)
        metric = Metric("at least", Expression.parse(f"score >= {score}"))
        return int(self.moments(metric).nonzero), self.mean(metric)


def _as_metric(measured: Metric | str) -> Metric:
    return Metric.of_column(measured) if isinstance(measured, str) else measured
