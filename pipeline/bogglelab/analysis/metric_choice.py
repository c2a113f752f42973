"""Chooses the metrics of an answer, and checks that every variant can give them."""

import logging
from collections.abc import Mapping, Sequence

from bogglelab.analysis.variant_data import VariantData
from bogglelab.errors import InputError, error_context
from bogglelab.results.columns import every_column
from bogglelab.results.expressions import Expression
from bogglelab.results.metrics import (
    STANDARD,
    GivenMetrics,
    Metric,
    check_metrics,
    defined_names,
    parse_metrics,
)

log = logging.getLogger(__name__)


def standard_metrics(variants: Sequence[VariantData]) -> list[Metric]:
    """Return the score and the word count, unless a DataFrame lacks them."""
    shared = [name for name in STANDARD if all(name in data.columns for data in variants)]
    return [Metric.of_column(name) for name in shared]


def own_metrics(variants: Sequence[VariantData], given: GivenMetrics = None) -> list[Metric]:
    """Return the metrics of the runs' configs, and then those given, which replace namesakes.

    One that cannot be answered is refused if it was given, and otherwise left out with a warning.
    """
    asked = _given_metrics(variants, given)
    for name in _configured(variants):
        if name not in defined_names(given):
            _require_one_definition(name, variants)
    metrics = []
    for name, expression in (_configured(variants) | asked).items():
        metric = Metric(name, expression)
        try:
            _require_answerable(metric, variants)
        except InputError as refusal:
            if name in asked:
                raise
            log.warning("%s So it is left out.", refusal)
        else:
            metrics.append(metric)
    return metrics


def one_metric(variants: Sequence[VariantData], text: str, given: GivenMetrics = None) -> Metric:
    """Parse one metric, which may name one of those given or of the runs' configs."""
    known = _configured(variants) | _given_metrics(variants, given)
    with error_context("metric"):
        metric = Metric.parse(text, _numeric(variants), known)
    if metric.name not in defined_names(given) | defined_names(text):
        _require_one_definition(metric.name, variants)
    _require_answerable(metric, variants)
    return metric


def _configured(variants: Sequence[VariantData]) -> dict[str, Expression]:
    configured: dict[str, Expression] = {}
    for data in variants:
        for name, expression in data.metrics.items():
            configured.setdefault(name, expression)
    return configured


def _require_one_definition(name: str, variants: Sequence[VariantData]) -> None:
    """Refuse a metric that two of the runs define differently."""
    runs = {data.metrics[name]: data.run for data in variants if name in data.metrics}
    if len(runs) > 1:
        (first, first_run), (second, second_run), *_ = runs.items()
        raise InputError(
            f"The metric {name} is `{first}` in {first_run}, but `{second}` in {second_run}. "
            f'Say which to use for both, as in --metric "{name}={first}".'
        )


def _numeric(variants: Sequence[VariantData]) -> list[str]:
    """List the stored numeric columns, and any that a run tallied a metric over."""
    stored = [name for data in variants for name in data.columns]
    tallied = [name for data in variants for m in data.metrics.values() for name in m.columns]
    return list(dict.fromkeys(stored + tallied))


def _given_metrics(variants: Sequence[VariantData], given: GivenMetrics) -> dict[str, Expression]:
    numeric = _numeric(variants)
    metrics = parse_metrics(given, numeric, _configured(variants))
    is_dict = isinstance(given, Mapping)
    taken = {*every_column(), *(name for data in variants for name in data.labels)}
    check_metrics([each for each in metrics if is_dict or each.has_own_name], numeric, taken)
    return {each.name: each.expression for each in metrics if each.name not in STANDARD}


def _require_answerable(metric: Metric, variants: Sequence[VariantData]) -> None:
    """Refuse a metric unless each variant has tallied it, or has the rows to compute it."""
    for data in variants:
        if data.tallied_moments(metric) is None:
            with error_context(f"The metric {metric.name}, on {data.run}"):
                metric.expression.check_columns(data.columns)
            data.require_every_row(f"The metric {metric.name}")
