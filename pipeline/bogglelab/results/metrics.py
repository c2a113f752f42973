"""A metric is a named number for each board. Every command reads one in the same forms."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from graphlib import CycleError, TopologicalSorter
from types import MappingProxyType
from typing import Literal, TypedDict, cast

from bogglelab.errors import InputError, error_context
from bogglelab.messages import quote_value
from bogglelab.results.estimates import TAIL, Estimate, mean_interval, share_interval
from bogglelab.results.expressions import Expression, Numbers, Values, find_column
from bogglelab.results.moments import Moments
from bogglelab.values import choice, one_or_many, plain_text

MAX_METRICS = 100
MAX_METRIC_NAME = 60

STANDARD = {"score": "score", "word_count": "word count"}  # in every answer, with their nouns

# What `summary` calls its own columns, beside those that begin with a numeric column's name.
_SUMMARY_COLUMNS = {"variant", "boards", "boards_planned", "best_board", "settings"}
_SUMMARY_ENDINGS = ("_mean", "_std", "_min", "_max")
_TABLE_ADVICE = 'Write {value = "word_count < 30", better = "lower"}.'
_NAMED = re.compile(r"\s*([^=<>!]+?)\s*=(?!=)(.*)", re.DOTALL)

Better = Literal["lower", "higher"]


class MetricTable(TypedDict, total=False):
    """A metric's expression, and which way is better."""

    value: str
    better: Better


# The metrics that a user adds to an answer: a dict like [metrics], or texts to parse.
GivenMetrics = Mapping[str, str | MetricTable] | str | Sequence[str] | None

Metrics = Mapping[str, "Metric"]  # by name, as `define_metrics` returns them
NO_METRICS: Metrics = MappingProxyType({})


@dataclass(frozen=True)
class Metric:
    """An expression with a name. The mean of one that is a condition is a share."""

    name: str
    expression: Expression  # over columns alone
    better: Better | None = None
    unexpanded: Expression | None = field(default=None, repr=False)  # if it names other metrics

    @staticmethod
    @cache
    def of_column(column: str) -> "Metric":
        return Metric(column, Expression.of_column(column))

    @classmethod
    def parse(cls, text: object, numeric: Collection[str], configured: Metrics) -> "Metric":
        """Parse `NAME=EXPRESSION`, a bare expression, or the name of a configured metric.

        A bare expression is its own name, and a lone column may be written in any case.
        """
        change = parse_change(text, numeric, configured)
        metric = define_metrics([change], configured).get(change.name)
        if metric is None:
            return cls.of_column(change.name)
        metric.check_columns(numeric, configured)
        return metric

    @property
    def definition(self) -> Expression:
        """Its expression as the user wrote it, which may name other metrics."""
        return self.unexpanded or self.expression

    @property
    def is_share(self) -> bool:
        return self.expression.is_condition

    @property
    def has_own_name(self) -> bool:
        """Whether its name is more than its expression."""
        return self.name != self.definition.written

    def check_columns(self, numeric: Collection[str], metrics: Collection[str] = ()) -> None:
        """Raise InputError if it uses a name that is neither a numeric column nor a metric."""
        if metrics:
            self.definition.check_columns([*numeric, *metrics])
        self.expression.check_columns(numeric)

    def values(self, numbers: Numbers, count: int) -> Values:
        """Return its value on each of `count` boards, or NaN where it has none."""
        return self.expression.evaluate(numbers, count)

    def mean(self, sample: Moments, tail: float = TAIL) -> Estimate:
        """Estimate its mean from its moments."""
        if self.is_share:
            return share_interval(sample.nonzero, sample.count, tail)
        return mean_interval(sample, tail)

    def to_config(self) -> str | MetricTable:
        """Return it as [metrics] and a manifest have it."""
        if self.better:
            return {"value": self.definition.written, "better": self.better}
        return self.definition.written


@dataclass(frozen=True)
class MetricChange:
    """What a user said of a metric. What they left out stays as it was."""

    name: str
    value: Expression | None = None
    better: Better | None = None

    @classmethod
    def parse(cls, name: object, given: object) -> "MetricChange":
        """Parse an entry of [metrics]: an expression, or a table with `value` and `better`."""
        if not isinstance(given, Mapping):
            return cls(metric_name(name), Expression.parse(given))
        if not given:
            raise InputError(f"the table is empty. {_TABLE_ADVICE}")
        change = cls(metric_name(name))
        for key, value in given.items():
            if key == "value":
                change = replace(change, value=Expression.parse(value))
            elif key == "better":
                change = replace(change, better=cast(Better, choice(value, ("lower", "higher"))))
            else:
                raise InputError(f"{quote_value(key)} is not a key of a metric. {_TABLE_ADVICE}")
        return change


def metric_name(value: object) -> str:
    """Check the name that a user gave a metric."""
    name = plain_text(value)
    if not 0 < len(name) <= MAX_METRIC_NAME:
        raise InputError(f"a metric's name has 1 to {MAX_METRIC_NAME} characters.")
    return name


def parse_change(text: object, numeric: Collection[str], metrics: Collection[str]) -> MetricChange:
    """Parse one text. The name of a metric or of a column gives a change with no value."""
    if isinstance(text, str) and text.strip() in metrics:
        return MetricChange(text.strip())
    if isinstance(text, str) and (named := _NAMED.fullmatch(text)):
        name = metric_name(named[1])
        if name in numeric:
            raise InputError(
                f"there is already a column {name}. Choose another name, or write == to compare."
            )
        return MetricChange(name, Expression.parse(named[2]))
    expression = Expression.parse(text)
    if expression.bare_name:
        return MetricChange(find_column(text, [*metrics, *numeric]))
    return MetricChange(expression.written, expression)


def parse_changes(
    given: GivenMetrics, numeric: Collection[str], configured: Collection[str]
) -> list[MetricChange]:
    """Parse a dict like [metrics], or one or more texts as `Metric.parse` takes them."""
    changes: dict[str, MetricChange] = {}
    if isinstance(given, Mapping):
        for name, entry in given.items():
            with error_context(f"metrics.{name}"):
                changes[name] = MetricChange.parse(name, entry)
                if changes[name].value is None and name not in configured:
                    raise InputError(f"it has no value. {_TABLE_ADVICE}")
        return list(changes.values())
    for item in one_or_many(given):
        with error_context("metric"):
            change = parse_change(item, numeric, [*configured, *changes])
        if change.name in changes:
            raise InputError(f"The metric {change.name} is given twice. Rename one.")
        changes[change.name] = change
    return list(changes.values())


def define_metrics(
    changes: Iterable[MetricChange], earlier: Metrics = NO_METRICS
) -> dict[str, Metric]:
    """Apply changes to some metrics, and write each one out in terms of columns."""
    values = {name: metric.definition for name, metric in earlier.items()}
    better = {name: metric.better for name, metric in earlier.items()}
    for change in changes:
        if change.value:
            values[change.name] = change.value
        if change.better:
            better[change.name] = change.better
    if lacking := [name for name in better if name not in values]:
        raise InputError(f"metrics.{lacking[0]}: it has no value. {_TABLE_ADVICE}")
    expanded: dict[str, Expression] = {}
    for name in _in_order_of_use(values):
        with error_context(f"metrics.{name}"):
            expanded[name] = values[name].substituted(expanded)
    return {
        name: Metric(name, expanded[name], better.get(name), None if expanded[name] == own else own)
        for name, own in values.items()
    }


def _in_order_of_use(values: Mapping[str, Expression]) -> list[str]:
    """Order metrics so that each comes after those that it names. Refuse a circle."""
    uses = {name: [n for n in value.columns if n in values] for name, value in values.items()}
    try:
        return list(TopologicalSorter(uses).static_order())
    except CycleError as error:
        first, *others = reversed(error.args[1])
        raise InputError(
            f"The metrics go round in a circle: {first} uses {', which uses '.join(others)}. "
            "Write one of them from columns alone."
        ) from None


def check_names(names: Collection[str], numeric: Collection[str], taken: Collection[str]) -> None:
    """Refuse too many metrics, and a name that is a column's or would clash in a summary."""
    if len(names) > MAX_METRICS:
        raise InputError(f"There are {len(names):,} metrics; the limit is {MAX_METRICS}.")
    used = {name.lower() for name in (*taken, *numeric, *_SUMMARY_COLUMNS)}
    used |= {column + ending for column in numeric for ending in _SUMMARY_ENDINGS}
    for name in names:
        own = [name + ending for ending in ("", "_low", "_high")]
        if clashes := [each for each in own if each.lower() in used]:
            raise InputError(
                f"metrics.{name}: there is already a column {clashes[0]}. Choose another name."
            )
        used |= {each.lower() for each in own}


def checked_metrics(
    changes: Sequence[MetricChange],
    earlier: Metrics,
    numeric: Collection[str],
    taken: Collection[str],
) -> dict[str, Metric]:
    """Define the metrics of a config. Refuse a name that is taken, and an unknown column."""
    check_names(dict.fromkeys([*earlier, *(change.name for change in changes)]), numeric, taken)
    metrics = define_metrics(changes, earlier)
    for metric in metrics.values():
        with error_context(f"metrics.{metric.name}"):
            metric.definition.check_columns([*numeric, *metrics])
    return metrics


def columns_of(metrics: Iterable[Metric]) -> list[str]:
    """List the columns that these metrics use."""
    return list(dict.fromkeys(name for metric in metrics for name in metric.expression.columns))


def require_stored(metric: Metric, stored: Collection[str]) -> None:
    """Refuse a metric that cannot be computed from rows with these columns."""
    if lacking := [name for name in metric.expression.columns if name not in stored]:
        raise InputError(
            f"{metric.name} needs the column {lacking[0]}, which the rows do not hold. "
            "An optional column is stored only if it is in output.columns."
        )
