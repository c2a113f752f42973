"""`StoppingRule`: the question that ends a run as soon as it is answered."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from bogglelab.errors import InputError, error_context
from bogglelab.messages import quote_value
from bogglelab.results.metrics import Metric, Metrics
from bogglelab.values import one_or_many, share


@dataclass(frozen=True)
class StoppingRule:
    """Run until a metric's mean is known to some precision, or else until one variant is best."""

    metric: Metric
    precision: float | None = None  # half the interval's width, as a share of the mean

    @property
    def seeks_best(self) -> bool:
        return self.precision is None

    @property
    def option(self) -> str:
        return "--until-best" if self.seeks_best else "--until-precise"

    def asks_same_as(self, other: "StoppingRule") -> bool:
        """Whether the two differ only in what they call their metrics."""
        if (self.metric.expression, self.precision) != (other.metric.expression, other.precision):
            return False
        return not self.seeks_best or self.metric.better == other.metric.better


@dataclass(frozen=True)
class GivenUntil:
    """`--until-best` and `--until-precise`, as the user wrote them."""

    best: object = None
    precise: object = None

    def rule(
        self, numeric: Collection[str], metrics: Metrics, variants: int
    ) -> StoppingRule | None:
        """Check the request against a run's settings. Return None if there is none."""
        best, precise = one_or_many(self.best), one_or_many(self.precise)
        if isinstance(self.precise, Mapping):
            precise = [f"{metric}={amount}" for metric, amount in self.precise.items()]
        if len(best) + len(precise) > 1:
            raise InputError("A run stops by one rule. Give --until-best or --until-precise, once.")
        if best:
            with error_context("--until-best"):
                return _until_best(_metric(best[0], numeric, metrics), variants)
        if precise:
            with error_context("--until-precise"):
                text, precision = _split_precision(precise[0])
                return StoppingRule(_metric(text, numeric, metrics), precision)
        return None


def _metric(text: object, numeric: Collection[str], metrics: Metrics) -> Metric:
    metric = Metric.parse(text, numeric, metrics)
    if metric.name in metrics and metric.expression != metrics[metric.name].expression:
        raise InputError(
            f"the run already has a metric {metric.name}. Change it there, or use another name."
        )
    return metric


def _until_best(metric: Metric, variants: int) -> StoppingRule:
    if variants < 2:
        raise InputError(
            "there is only one variant, so none can be best. "
            "Add [variants] or a [sweep], or use --until-precise."
        )
    if not metric.better:
        raise InputError(
            f"{metric.name} has no `better`, to say which way is best. Name a metric that has, "
            f'as in NAME = {{value = "{metric.definition}", better = "higher"}} under [metrics], '
            'or "lower".'
        )
    return StoppingRule(metric)


def _split_precision(given: object) -> tuple[str, float]:
    metric, _, amount = str(given).rpartition("=")
    if not metric.strip() or metric.endswith(("<", ">", "=", "!")):
        raise InputError(f"{quote_value(given)} is not METRIC=SHARE, such as dud=1%.")
    refusal = InputError(
        f"{quote_value(amount.strip())} is not a share above 0 and under 100%, such as 1% or 0.01."
    )
    try:
        precision = share(amount.strip().removeprefix("±"))
    except InputError:
        raise refusal from None
    if not 0 < precision < 1:
        raise refusal
    return metric, precision
