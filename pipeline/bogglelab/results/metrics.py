"""A metric is a named number for each board. Every command reads one in the same forms."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from bogglelab.errors import InputError, error_context
from bogglelab.results.estimates import Estimate, mean_interval, share_interval
from bogglelab.results.expressions import Expression, Numbers, Values, find_column
from bogglelab.results.moments import Moments
from bogglelab.values import one_or_many, plain_text

MAX_METRICS = 100
MAX_METRIC_NAME = 60

STANDARD = {"score": "score", "word_count": "word count"}  # in every answer, with their nouns

# What `summary` calls its own columns, beside those that begin with a numeric column's name.
_SUMMARY_COLUMNS = {"variant", "boards", "boards_planned", "best_board", "settings"}
_SUMMARY_ENDINGS = ("_mean", "_std", "_min", "_max")
_NAMED = re.compile(r"\s*([^=<>!]+?)\s*=(?!=)(.*)", re.DOTALL)

# The metrics that a user adds to an answer: a dict of expressions by name, or texts to parse.
GivenMetrics = Mapping[str, str] | str | Sequence[str] | None


@dataclass(frozen=True)
class Metric:
    """An expression with a name. The mean of one that is a condition is a share."""

    name: str
    expression: Expression

    @staticmethod
    @cache
    def of_column(column: str) -> "Metric":
        return Metric(column, Expression.parse(column))

    @classmethod
    def parse(
        cls, text: object, numeric: Collection[str], configured: Mapping[str, Expression]
    ) -> "Metric":
        """Parse `NAME=EXPRESSION`, a bare expression, or the name of a configured metric.

        A bare expression is its own name, and a lone column may be written in any case.
        """
        if isinstance(text, str) and text.strip() in configured:
            metric = cls(text.strip(), configured[text.strip()])
        elif isinstance(text, str) and (named := _NAMED.fullmatch(text)):
            metric = cls(metric_name(named[1]), Expression.parse(named[2]))
            if metric.name in numeric:
                raise InputError(
                    f"there is already a column {metric.name}. "
                    "Choose another name, or write == to compare."
                )
        elif (expression := Expression.parse(text)).bare_name:
            metric = cls.of_column(find_column(text, [*configured, *numeric]))
            metric = cls(metric.name, configured.get(metric.name, metric.expression))
        else:
            metric = cls(expression.written, expression)
        metric.expression.check_columns(numeric)
        return metric

    @property
    def is_share(self) -> bool:
        return self.expression.is_condition

    @property
    def has_own_name(self) -> bool:
        """Whether its name is more than its expression."""
        return self.name != self.expression.written

    def values(self, numbers: Numbers, count: int) -> Values:
        """Return its value on each of `count` boards, or NaN where it has none."""
        return self.expression.evaluate(numbers, count)

    def mean(self, sample: Moments) -> Estimate:
        """Estimate its mean from its moments."""
        if self.is_share:
            return share_interval(sample.nonzero, sample.count)
        return mean_interval(sample)


def metric_name(value: object) -> str:
    """Check the name that a user gave a metric."""
    name = plain_text(value)
    if not 0 < len(name) <= MAX_METRIC_NAME:
        raise InputError(f"a metric's name has 1 to {MAX_METRIC_NAME} characters.")
    return name


def parse_metrics(
    given: GivenMetrics, numeric: Collection[str], configured: Mapping[str, Expression]
) -> list[Metric]:
    """Parse a dict of expressions by name, or one or more texts as `Metric.parse` takes them."""
    metrics: dict[str, Metric] = {}
    if isinstance(given, Mapping):
        for name, text in given.items():
            with error_context(f"metrics.{name}"):
                metrics[name] = Metric(metric_name(name), Expression.parse(text))
        return list(metrics.values())
    for item in one_or_many(given):
        with error_context("metric"):
            metric = Metric.parse(item, numeric, configured)
        if metric.name in metrics:
            raise InputError(f"The metric {metric.name} is given twice. Rename one.")
        metrics[metric.name] = metric
    return list(metrics.values())


def defined_names(given: GivenMetrics) -> set[str]:
    """Return the names that these metrics give an expression of their own."""
    if isinstance(given, Mapping):
        return set(given)
    matches = (_NAMED.fullmatch(item) for item in one_or_many(given) if isinstance(item, str))
    return {named[1] for named in matches if named}


def check_metrics(
    metrics: Sequence[Metric], numeric: Collection[str], taken: Collection[str]
) -> None:
    """Refuse too many metrics, an unknown column, or a name that would clash in a summary."""
    if len(metrics) > MAX_METRICS:
        raise InputError(f"There are {len(metrics):,} metrics; the limit is {MAX_METRICS}.")
    used = {name.lower() for name in (*taken, *numeric, *_SUMMARY_COLUMNS)}
    used |= {column + ending for column in numeric for ending in _SUMMARY_ENDINGS}
    for metric in metrics:
        with error_context(f"metrics.{metric.name}"):
            own = [metric.name + ending for ending in ("", "_low", "_high")]
            if clashes := [name for name in own if name.lower() in used]:
                raise InputError(f"there is already a column {clashes[0]}. Choose another name.")
            used |= {name.lower() for name in own}
            metric.expression.check_columns(numeric)
